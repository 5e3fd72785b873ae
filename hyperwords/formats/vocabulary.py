"""Vocabularies: `token` lines that name the rows of a matrix, and `token count` lines."""

import codecs
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path

import numpy as np

from hyperwords.errors import InputError
from hyperwords.formats.artefact import PathLike, beside
from hyperwords.formats.text import Block, always_utf8, read_lines

WORDS = ".words.vocab"
CONTEXTS = ".contexts.vocab"
FREQUENCIES = ".words.freq"

_FIELD = re.compile(r"\S+", re.ASCII)
_LAST_FIELD = re.compile(r" [0-9]+(?=\n)")


def write_tokens(path: Path, tokens: Iterable[str]) -> None:
    text = "\n".join([*tokens, ""])
    path.write_bytes(text.encode("utf-8-sig" if text.startswith("\ufeff") else "utf-8"))  # The reader drops one mark.


def read_tokens(path: PathLike, rows: int | None = None) -> list[str]:
    """The names of a matrix's rows, in order. Given `rows`, insist on that many."""
    # Not read as text is: a word from a file of vectors may be a byte-order mark, or start as a compressed file does.
    data = Path(path).read_bytes().removeprefix(codecs.BOM_UTF8)
    with always_utf8():
        Block(data, path, 1).check()
    tokens = list(map(bytes.decode, filter(None, map(bytes.strip, data.splitlines()))))
    if rows is not None and len(tokens) != rows:
        raise InputError(path, f"{len(tokens):,} tokens for {rows:,} rows; use the vocabulary written with the matrix")
    return tokens


def write_token_counts(path: Path, tokens: Iterable[str], counts: np.ndarray) -> None:
    shown = map(show_count if counts.dtype.kind == "f" else str, counts.tolist())
    write_tokens(path, map(" ".join, zip(tokens, shown, strict=True)))


def read_token_counts(path: PathLike) -> dict[str, int | float]:
    """Each token's count, in the file's order. Repeats add up."""
    counts: dict[str, int | float] = {}
    for number, fields in _rows(path):
        try:
            token, text = fields
            count = int(text) if text.isdigit() else float(text)
            if not 0 <= count < 2**63:
                raise ValueError
        except ValueError:
            raise InputError(path, "expected `token count`; counts2vocab writes such a file", number) from None
        counts[token] = counts.get(token, 0) + count
    return counts


def read_frequencies(stem: PathLike, words: Sequence[str]) -> np.ndarray | None:
    """How often each word of an artefact occurs, or None for one that does not say, such as the original's."""
    path = beside(stem, FREQUENCIES)
    if not path.exists():
        return None
    text = path.read_bytes().decode(errors="replace")
    if _LAST_FIELD.sub("", text) == "\n".join([*words, ""]):  # As we write them. A word may then hold spaces.
        with suppress(ValueError, OverflowError):
            if len(numbers := _LAST_FIELD.findall(text)) == len(words):
                return np.array(numbers, np.int64)
    counts = read_token_counts(path)
    return np.array([counts.get(word, 0) for word in words])


def show_count(count: float) -> str:
    """A whole count has no decimal point; any other reads back exactly."""
    return str(int(count)) if count == int(count) else repr(count)


def most_frequent_first(tokens: Sequence[str], counts: np.ndarray) -> np.ndarray:
    """The order of our rows. Ties are in byte order, which for UTF-8 is the order of Python's strings."""
    alphabetical = np.array(sorted(range(len(tokens)), key=tokens.__getitem__), np.int64)
    return alphabetical[np.argsort(-counts[alphabetical], kind="stable")]


def _rows(path: PathLike) -> Iterator[tuple[int, list[str]]]:
    """The number and the fields of each line that has any."""
    with always_utf8():
        lines = read_lines(path)
    return ((number, fields) for number, fields in enumerate(map(_FIELD.findall, lines), 1) if fields)
