"""Join the lines of prose that was wrapped, so that a window does not stop where a line happened to be full.

Wrapped prose shows itself in three ways. Its lines fill one width. They end in the middle of a clause, and the next
goes on with a small letter. And it has punctuation. Verse, posts and a sentence to a line each fail one of these.
"""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np

from hyperwords.errors import InputError
from hyperwords.formats.text import Block, count_line_ends

WRAP = b"\v"  # Stands for a line end that is only a wrap. It is white space, and it still counts the lines.

_STRETCH = 2**18  # A long file is judged this many bytes at a time, as it may be several files that were joined.
_NARROWEST, _WIDEST = 28, 200  # In characters
_WIDEST_VERSE = 55  # Up to here, a metre could be what makes the lines alike.
_FEW_LINES = 8  # Fewer may fill one width by chance.
_SLACK = 0.15  # How far a typeset line may be from the width, as a share of it

_GOES_ON = re.compile(rb"\n[ \t>]*[a-z\x80-\xff]")
_LINE_END = re.compile(rb"\n(?<=[\w,.]\n)|\n(?<=[\w,. ][\r ]\n)")  # Not one that may break a word
_LAST_STOP = re.compile(rb"[.!?:]\W*\Z")
_SPACE = re.compile(rb"[ \t\n]")
_HYPHENATED = re.compile(rb"-([ \t]*\v[ \t]*)([\w\x80-\xff]+)(\S*)")
_IS_CAPITAL = np.array([chr(code).isupper() for code in range(0x800)])  # Those of one or two bytes
_IS_CLOSING, _IS_STOP, _IS_PAUSE = (np.isin(np.arange(256), list(signs)) for signs in (b"\"')]_", b".!?:", b",;"))


class _Breaks(NamedTuple):
    """The line ends that have text on both sides, one to an index."""

    place: np.ndarray
    length: np.ndarray  # Of the line, in characters
    reach: np.ndarray  # What that would be with the next line's first word
    hyphen: np.ndarray  # Whether the line ends in a broken word,
    stop: np.ndarray  # or in what may end a sentence,
    pause: np.ndarray  # or in any punctuation
    capital: np.ndarray  # Whether the next line starts with one,
    indented: np.ndarray  # and further in than others


class _Unwrapped(Block):
    def error(self, offset: int, problem: str) -> InputError:
        return Block(self.data.replace(WRAP, b"\n"), self.path, self.line).error(offset, problem)


def unwrapped(blocks: Iterable[Block]) -> Iterator[Block]:
    """`unwrap` for the blocks of one file. The text is the same wherever they were cut."""
    held, line = b"", 1
    for block in blocks:
        held, done = held + block.data, 0
        while len(held) - done >= 2 * _STRETCH:
            found = _LINE_END.search(held, done + _STRETCH, done + 2 * _STRETCH - _WIDEST)
            found = found or _SPACE.search(held, done + _STRETCH)
            cut = found.end() if found else len(held)
            # The next line's first word tells whether the last line is full.
            yield _Unwrapped(unwrap(held[done : cut + _WIDEST], cut - done), block.path, line)
            line, done = line + count_line_ends(held[done:cut]), cut
        held = held[done:]
    if held:
        yield _Unwrapped(unwrap(held), block.path, line)


def unwrap(text: bytes, stop: int | None = None) -> bytes:
    """A document, up to `stop`, with WRAP for each line end that only wraps its prose. Its length is the same."""
    lines = text if b"\n" in text else text.replace(b"\r", b"\n")
    if not _may_be_wrapped(lines):
        return text[:stop]
    codes = np.frombuffer(lines, np.uint8).copy()
    breaks = _breaks(codes)
    joined, is_typeset = _wraps(breaks, bool(_LAST_STOP.search(lines[-20:])))
    places = breaks.place[joined]
    codes[places] = ord(WRAP)
    codes[places[codes[places - 1] == ord("\r")] - 1] = ord(" ")
    text = codes.tobytes()
    return (text if is_typeset or not breaks.hyphen[joined].any() else _with_own_hyphens(text))[:stop]


def _may_be_wrapped(text: bytes) -> bool:
    """A quick test, which spares most other text the measuring."""
    if b"\n" not in text:
        return False
    if len(text) > _STRETCH // 4:
        text = b"".join(text[at : at + 1024] for at in range(0, len(text), len(text) // 8))
    lines = text.count(b"\n")
    if not _NARROWEST / 2 * lines < len(text) < 3 * _WIDEST * (lines + 1):
        return False
    return len(_GOES_ON.findall(text)) > lines / 8 and sum(map(text.count, (b".", b","))) > lines / 8


def _breaks(codes: np.ndarray) -> _Breaks:
    solid = np.concatenate([[False], codes > ord(" "), [False]])
    edges = np.flatnonzero(solid[1:] != solid[:-1])
    starts, stops = edges[::2], edges[1::2]  # Of words
    ends = np.flatnonzero(codes == ord("\n"))
    openings = np.append(0, ends + 1)
    firsts = np.append(np.searchsorted(starts, openings), len(starts))  # Each line's first word, if it has one
    has_words = firsts[1:] > firsts[:-1]
    line = np.flatnonzero(has_words[:-1] & has_words[1:])
    last, following = stops[firsts[line + 1] - 1] - 1, firsts[line + 1]

    continuations = np.flatnonzero(codes & 0xC0 == 0x80)

    def characters(start: np.ndarray, stop: np.ndarray) -> np.ndarray:
        return stop - start - (np.searchsorted(continuations, stop) - np.searchsorted(continuations, start))

    length = characters(openings[line], last + 1)
    lead, second = (codes.take(starts[following] + offset, mode="clip").astype(int) for offset in (0, 1))
    initial = np.where(lead < 0x80, lead, np.where(lead < 0xE0, (lead & 0x1F) << 6 | second & 0x3F, 0))
    # A quote may follow the stop. ” and its kind start with the byte E2, and « and » with C2.
    quote = np.select([codes[last - 2] == 0xE2, codes[last - 1] == 0xC2], [3, 2], _IS_CLOSING[codes[last]])
    ending, indent = codes[last - quote], starts[following] - openings[line + 1]
    return _Breaks(
        place=ends[line],
        length=length,
        reach=length + 1 + characters(starts[following], stops[following]),
        hyphen=(codes[last] == ord("-")) & (codes[last - 1] >= ord("A")),
        stop=_IS_STOP[ending],
        pause=_IS_STOP[ending] | _IS_PAUSE[ending],
        capital=_IS_CAPITAL[initial],
        indented=indent > indent.min(initial=len(codes)),
    )


def _wraps(breaks: _Breaks, ends_in_stop: bool) -> tuple[np.ndarray, bool]:
    """Which of the breaks are wraps, and whether a printer broke the words as well as the lines."""
    length, reach, none = breaks.length, breaks.reach, np.zeros(len(breaks.place), bool)
    if not len(length):
        return none, False
    usual = np.sort(length)[len(length) * 9 // 10]
    fits = length <= (1 + _SLACK) * usual
    width, full = length[fits].max(), fits & (reach > (1 - _SLACK) * usual)
    runs_on = ~breaks.pause & ~breaks.capital
    if not _NARROWEST <= usual <= _WIDEST or full.mean() < 0.4 or breaks.pause[full].mean() > 0.6:
        return none, False
    if runs_on[full].mean() < 0.15 or full[runs_on].mean() < 0.8:
        return none, False
    # A program breaks a line only where the next word will not fit.
    is_exact = (reach >= width)[runs_on].mean() >= 0.95
    is_typeset = not is_exact and breaks.hyphen[full].mean() >= 0.05
    is_long = runs_on.sum() >= _FEW_LINES
    if not (is_long and (is_exact or is_typeset) if usual <= _WIDEST_VERSE else is_long or ends_in_stop):
        return none, False
    ends_paragraph = breaks.stop & (breaks.indented | (is_exact & (reach < width)))
    return (full & ~ends_paragraph) | (runs_on & fits & (reach > usual / 2)), is_typeset


def _with_own_hyphens(text: bytes) -> bytes:
    """Where words are seldom broken, a hyphen at a line's end is the word's own, unless the text has the word whole.

    The wrap is moved to the end of such a word, so that cleaning does not drop its hyphen.
    """
    lower = text.lower()

    def moved(match: re.Match[bytes]) -> bytes:
        before = lower[max(match.start() - 30, 0) : match.start()].split()[-1:]
        is_broken = not before or before[0].endswith(b"-") or before[0] + match[2].lower() in lower
        return match[0] if is_broken else b"-" + match[2] + match[3] + match[1]

    return _HYPHENATED.sub(moved, text)
