"""A corpus's text as it is printed, with its capitals and punctuation, and the way back to it from a token's place.

The text is kept in a file, with two bytes that UTF-8 never uses round each token. Every 64th token has an anchor, so a
passage costs one short read, and nothing is cleaned again. A corpus that is made from another, by choosing documents or
by joining phrases, shares its text, and records only how the places have moved.
"""

import re
from bisect import bisect_right
from collections import deque
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np

from hyperwords.corpus.characters import DIVISIONS
from hyperwords.corpus.wrapping import WRAP
from hyperwords.errors import HyperwordsError
from hyperwords.formats.arrays import ArrayFile
from hyperwords.formats.text import PAGE_BREAK
from hyperwords.native.jit import kernel

_OPEN, _CLOSE, _END = b"\xfe", b"\xff", b"\xfd"  # Round a token, and after a document
_OPEN_CODE, _CLOSE_CODE = _OPEN[0], _CLOSE[0]
_LINES_AFTER_END = 2
_ANCHOR_EVERY = 64
_BYTES_AT_ONCE = 2**22
_SPACES = bytes.maketrans(b"\t\n\v\f", b"    ")
_BROKEN_WORD = re.compile(rb"\xfe[^\xff\s]*+\s[^\xff]*+")
_RUN_OF_SPACES = re.compile(rb"  +")
_BLANKED = bytes(code if code in _OPEN + _CLOSE + WRAP + b"\n" else ord(" ") for code in range(256))


class Quotation(NamedTuple):
    """Some words in their passage, which is `left + match + right`."""

    left: str
    match: str
    right: str
    line: int | None  # Within its document, or within the file where each line is a document
    paragraph: int | None  # In place of the line, in TEI and HTML. In CoNLL-U it is the sentence.
    page: str | None
    document: int
    about: dict[str, str]  # The document's columns

    @property
    def text(self) -> str:
        return self.left + self.match + self.right

    @property
    def place(self) -> str:
        """Where to find it, as in "p. 12, paragraph 40"."""
        places = {"p.": self.page, "paragraph": self.paragraph, "line": self.line}
        return ", ".join(f"{name} {value}" for name, value in places.items() if value)


class Excerpt(NamedTuple):
    """What the text alone can say of a quotation."""

    left: str
    match: str
    right: str
    line: int | None = None
    paragraph: int | None = None
    page: str | None = None


@dataclass(frozen=True, eq=False)
class PrintedText:
    """The text of a corpus as it was read. The last anchor is at its end, and the first page is no page."""

    text: ArrayFile  # uint8
    anchors: np.ndarray  # For some tokens: the place, the offset in `text`, and the number of line ends before it
    documents: np.ndarray  # For each: its offset, the line ends before it, and whether it is in paragraphs
    pages: np.ndarray  # For each: its offset, and where its label starts and stops in `labels`
    labels: np.ndarray  # uint8

    def excerpts(self, places: np.ndarray) -> list[Excerpt]:
        """Each row of `places` has the first token of a passage, the first and last of its match, and its own last."""
        before = np.searchsorted(self.anchors[:, 0], places[:, 0] - 1, "right").clip(1) - 1
        after = np.searchsorted(self.anchors[:, 0], places[:, 3], "right")
        anchors, ends = self.anchors[before], self.anchors[after, 1]
        found, offsets, lines = [], [], []
        rows = zip(anchors.tolist(), ends.tolist(), (places - anchors[:, :1]).tolist(), strict=True)
        for (_, offset, line), end, (first, start, stop, last) in rows:
            pieces = self.text.read_bytes(offset, end).split(_OPEN)  # Token `i` is in piece `i + 1`.
            if len(pieces) < last + 2 or _CLOSE not in pieces[stop + 1]:
                raise HyperwordsError(
                    "the printed text of this index is damaged; make it again with `hyperwords index`"
                )
            skipped = _OPEN.join(pieces[: start + 1])
            found.append(_passage(pieces[first : last + 2], start - first + 1, stop - first + 1))
            offsets.append(offset + len(skipped))
            lines.append(line + skipped.count(b"\n") + skipped.count(WRAP))
        return [Excerpt(*text, *place) for text, place in zip(found, self._located(offsets, lines), strict=True)]

    def only(self, runs: np.ndarray) -> Iterator[bytes]:
        """The text, with all but the lines of these runs of tokens blanked out. A row has a first and a last token."""
        order = np.argsort(runs[:, 0])
        firsts, lasts, place = runs[order, 0], runs[order, 1], 0
        for text in self._lines():
            tokens = np.cumsum([place, *(line.count(_OPEN) for line in text)])
            run = np.searchsorted(firsts, tokens[:-1], "right") - 1
            kept = (run >= 0) & (tokens[:-1] <= lasts[run]) & (tokens[1:] > firsts[run])
            yield b"".join(line if keep else line.translate(_BLANKED) for line, keep in zip(text, kept, strict=True))
            place = tokens[-1]

    def _lines(self) -> Iterator[list[bytes]]:
        rest = b""
        for start in range(0, len(self.text), _BYTES_AT_ONCE):
            data = rest + self.text.read_bytes(start, min(start + _BYTES_AT_ONCE, len(self.text)))
            *lines, rest = data.splitlines(keepends=True)
            yield lines
        yield [rest]

    def _located(self, offsets: list[int], lines: list[int]) -> Iterator[tuple[int | None, int | None, str | None]]:
        documents = self.documents[np.searchsorted(self.documents[:, 0], offsets, "right") - 1].tolist()
        pages = self.pages[np.searchsorted(self.pages[:, 0], offsets, "right") - 1].tolist()
        for line, (begins, lines_before, in_paragraphs), (turns, start, stop) in zip(
            lines, documents, pages, strict=True
        ):
            page = self.labels[start:stop].tobytes().decode(errors="replace") if turns >= begins else ""
            if in_paragraphs:  # A blank line follows each.
                yield None, (line - lines_before) // 2 + 1, page or None
            else:
                yield line - lines_before + 1, None, page or None


@dataclass(frozen=True, eq=False)
class MovedText:
    """The text of a corpus whose tokens came from another's.

    A row of `moves` says that the new places from `a` up to `b` stand for the old ones from `c` up to `d`. After that,
    and until the next row, each token stands for one.
    """

    moves: np.ndarray
    source: "Printed"

    def excerpts(self, places: np.ndarray) -> list[Excerpt]:
        return self.source.excerpts(self.earlier(places))

    def earlier(self, places: np.ndarray) -> np.ndarray:
        """The old places. The first half of each row begins something, and the second half ends it."""
        _, new_stop, old_start, old_stop = np.moveaxis(
            self.moves[np.searchsorted(self.moves[:, 0], places, "right") - 1], -1, 0
        )
        begins = np.arange(places.shape[1]) < places.shape[1] // 2
        return np.where(places < new_stop, np.where(begins, old_start, old_stop - 1), old_stop + places - new_stop)


@dataclass(frozen=True, eq=False)
class JoinedText:
    """The texts of several corpora, one after another."""

    starts: Sequence[int]
    parts: Sequence["Printed"]

    def excerpts(self, places: np.ndarray) -> list[Excerpt]:
        owners, found = [bisect_right(self.starts, place) - 1 for place in places[:, 0].tolist()], {}
        for owner in set(owners):
            found[owner] = iter(self.parts[owner].excerpts(places[np.equal(owners, owner)] - self.starts[owner]))
        return [next(found[owner]) for owner in owners]


Printed = PrintedText | MovedText | JoinedText


class PrintedPiece(NamedTuple):
    """A block of the text. Places, offsets and lines are counted from its own start."""

    text: bytes
    anchors: np.ndarray
    ends: np.ndarray  # The offset and the line of each document's end
    pages: np.ndarray  # The offset of each page break
    tokens: int
    lines: int

    @classmethod
    def of(cls, text: bytes, edges: np.ndarray, mark: bytes) -> "PrintedPiece":
        """`edges` are where the tokens start and stop, by turns. The token `mark` ends a document."""
        flags, out = np.zeros(len(text), np.uint8), np.empty(len(text) + len(edges) + 1, np.uint8)
        flags[edges[::2]] = 1
        flags[edges[1::2] - 1] += 2
        _bracket(np.frombuffer(text, np.uint8), flags, out)
        text = out[:-1].tobytes().replace(_OPEN + mark + _CLOSE, _END)
        if b"\r" in text:
            text = text.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
        codes = np.frombuffer(text, np.uint8)
        tokens, ends, pages = (np.flatnonzero(codes == ord(byte)) for byte in (_OPEN, _END, PAGE_BREAK.encode()))
        lines = np.flatnonzero((codes == ord("\n")) | (codes == ord(WRAP)))
        offsets = tokens[::_ANCHOR_EVERY]
        anchors = np.column_stack([np.arange(0, len(tokens), _ANCHOR_EVERY), offsets, np.searchsorted(lines, offsets)])
        return cls(text, anchors, np.column_stack([ends, np.searchsorted(lines, ends)]), pages, len(tokens), len(lines))


class PrintedWriter:
    """Puts the pieces of a text together, in their order. A reader has put the labels of their pages in `labels`."""

    def __init__(self, labels: deque[str], folder: Path | None) -> None:
        self._waiting = labels
        self._text, self._labels = (ArrayFile.scratch(folder, np.uint8) for _ in range(2))
        self._anchors, self._documents, self._pages = (ArrayFile.scratch(folder, np.int64) for _ in range(3))
        self._so_far = np.zeros(3, np.int64)  # Tokens, bytes and lines
        self._anchors.append(self._so_far)
        self._pages.append(self._so_far)
        self._starts = np.zeros((1, 2), np.int64)  # Of the documents whose kind is not yet known

    def add(self, piece: PrintedPiece) -> None:
        self._text.append(np.frombuffer(piece.text, np.uint8))
        anchors = piece.anchors + self._so_far
        self._anchors.append(anchors[anchors[:, 0] > 0].ravel())
        self._starts = np.concatenate([self._starts, piece.ends + self._so_far[1:] + (0, _LINES_AFTER_END)])
        if len(piece.pages):
            labels = [self._waiting.popleft().encode() for _ in piece.pages]
            bounds = np.cumsum([len(self._labels), *map(len, labels)])
            self._labels.append(np.frombuffer(b"".join(labels), np.uint8))
            self._pages.append(np.column_stack([piece.pages + self._so_far[1], bounds[:-1], bounds[1:]]).ravel())
        self._so_far += piece.tokens, len(piece.text), piece.lines

    def settle(self, count: int, in_paragraphs: bool) -> None:
        """Say what kind the next documents are."""
        starts, self._starts = self._starts[:count], self._starts[count:]
        self._documents.append(np.column_stack([starts, np.full(count, in_paragraphs)]).ravel())

    def finish(self) -> PrintedText:
        self.settle(1, False)  # One plain file has no end marked.
        self._anchors.append(self._so_far)
        tables = (each.map().reshape(-1, 3) for each in (self._anchors, self._documents, self._pages))
        anchors, documents, pages = tables
        return PrintedText(self._text, anchors, documents, pages, self._labels.map())


def _passage(pieces: list[bytes], start: int, stop: int) -> tuple[str, str, str]:
    """Each piece is a token and what follows it. The first is before the passage, and is there for its quotes."""
    *middle, last = pieces[start : stop + 1]
    word, _, gap = last.partition(_CLOSE)
    left = _OPEN.join([_opening((b"\n" + pieces[0]).rpartition(_CLOSE)[2]), *pieces[1:start]])
    right, _, ending = _OPEN.join([_CLOSE + gap, *pieces[stop + 1 :]]).rpartition(_CLOSE)
    match = _OPEN.join([b"", *middle, word + _CLOSE])
    return _shown(left).lstrip(), _shown(match), _shown(right + _CLOSE + _closing(ending)).rstrip()


def _opening(gap: bytes) -> bytes:
    """The punctuation before a token: all that is on its line, or else what touches it."""
    return gap.rpartition(b"\n")[2] if b"\n" in gap else gap.translate(_SPACES).rpartition(b" ")[2]


def _closing(gap: bytes) -> bytes:
    return gap.partition(b"\n")[0] if b"\n" in gap else gap.translate(_SPACES).partition(b" ")[0]


def _shown(text: bytes) -> str:
    if b"\n" in text or WRAP in text:
        text = _BROKEN_WORD.sub(lambda word: b"".join(word[0].split()), text)
    text = text.translate(_SPACES, _OPEN + _CLOSE + _END)
    for division in DIVISIONS:
        text = text.replace(division.encode(), b"")
    return (_RUN_OF_SPACES.sub(b" ", text) if b"  " in text else text).decode(errors="replace")


@kernel
def _bracket(text: np.ndarray, flags: np.ndarray, out: np.ndarray) -> None:
    """A byte's flags say whether it begins a token (1) and whether it ends one (2). `out` has a byte to spare."""
    length = np.uint64(0)
    for at in range(len(text)):
        out[length] = _OPEN_CODE  # Written whether or not it stays: no branch on a word's length can be predicted.
        length += np.uint64(flags[at] & 1)
        out[length], out[length + np.uint64(1)] = text[at], _CLOSE_CODE
        length += np.uint64(1 + (flags[at] >> 1))
