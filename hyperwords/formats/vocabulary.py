"""Vocabularies: `token` lines that name the rows of a matrix, and `token count` lines."""

import math
import re
from collections.abc import Iterable, Sequence
from pathlib import Path

import numpy as np

from hyperwords.errors import InputError
from hyperwords.formats.artefact import PathLike, beside
from hyperwords.formats.text import read_text

WORDS = ".words.vocab"
CONTEXTS = ".contexts.vocab"
FREQUENCIES = ".words.freq"

_ASCII_SPACE = " \t\r\v\f"
_FIELD = re.compile(r"\S+", re.ASCII)


def write_tokens(path: Path, tokens: Iterable[str]) -> None:
    path.write_bytes("".join(f"{token}\n" for token in tokens).encode())


def read_tokens(path: PathLike, rows: int | None = None) -> list[str]:
    """The names of a matrix's rows, in order. Given `rows`, insist on that many."""
    tokens = [token for line in _lines(path) if (token := line.strip(_ASCII_SPACE))]
    if rows is not None and len(tokens) != rows:
        raise InputError(path, f"{len(tokens):,} tokens for {rows:,} rows; use the vocabulary written with the matrix")
    return tokens


def read_word_list(path: PathLike, encoding: str = "utf-8") -> set[str]:
    """The first token of each line, so that a plain list and a `token count` vocabulary both serve."""
    return {match[0] for line in _lines(path, encoding) if (match := _FIELD.search(line))}


def write_token_counts(path: Path, tokens: Iterable[str], counts: np.ndarray) -> None:
    write_tokens(path, (f"{token} {show_count(count)}" for token, count in zip(tokens, counts.tolist(), strict=True)))


def read_token_counts(path: PathLike) -> dict[str, int | float]:
    """Each token's count, in the file's order. Repeats add up."""
    counts: dict[str, int | float] = {}
    for number, line in enumerate(_lines(path), 1):
        if fields := _FIELD.findall(line):
            try:
                token, text = fields
                count = int(text) if text.isdigit() else float(text)
                if not 0 <= count < math.inf:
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
    counts = read_token_counts(path)
    return np.array([counts.get(word, 0) for word in words])


def show_count(count: float) -> str:
    """A whole count has no decimal point; any other reads back exactly."""
    return str(int(count)) if count == int(count) else repr(count)


def most_frequent_first(tokens: Sequence[str], counts: np.ndarray) -> np.ndarray:
    """The order of our rows. Ties are in byte order, which for UTF-8 is the order of Python's strings."""
    alphabetical = np.array(sorted(range(len(tokens)), key=tokens.__getitem__), np.int64)
    return alphabetical[np.argsort(-counts[alphabetical], kind="stable")]


def _lines(path: PathLike, encoding: str = "utf-8") -> list[str]:
    return re.split(r"\r\n|\r|\n", read_text(path, encoding))  # Not splitlines(), which also cuts at U+2028.
