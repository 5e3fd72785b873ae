"""Matrices and vocabularies, saved and loaded by the names that the original gave these functions."""

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from hyperwords.formats.artefact import PathLike, beside
from hyperwords.formats.matrix import SparseMatrix, open_matrix, write_matrix
from hyperwords.formats.vocabulary import read_token_counts, read_tokens, show_count, write_tokens
from hyperwords.model.vocabulary import index_of


def save_matrix(path: PathLike, m: Any) -> None:
    """Write a scipy sparse matrix to `<path>.npz`. As in the original, `Explicit` and the stages take it for e^PMI."""
    matrix = SparseMatrix.from_scipy(m, "exp_pmi")
    write_matrix(_npz(path), matrix.shape, [matrix.rows(0, matrix.shape[0])], matrix.holds)


def load_matrix(path: PathLike) -> Any:
    """The values in `<path>.npz` as they were saved, in a scipy CSR matrix."""
    return open_matrix(_npz(path)).to_scipy()


def save_vocabulary(path: PathLike, words: Iterable[str]) -> None:
    """Write one word a line."""
    write_tokens(Path(path), words)


def load_vocabulary(path: PathLike) -> tuple[dict[str, int], list[str]]:
    """`(wi, iw)`: the row of each word, and the word of each row."""
    words = read_tokens(path)
    return index_of(words), words


def save_count_vocabulary(path: PathLike, pairs: Iterable[tuple[str, float]] | Mapping[str, float]) -> None:
    """Write `token count` lines, in the order given."""
    items = pairs.items() if isinstance(pairs, Mapping) else pairs
    write_tokens(Path(path), (f"{token} {show_count(count)}" for token, count in items))


def load_count_vocabulary(path: PathLike) -> dict[str, int | float]:
    """The count of each token in a file of `token count` lines."""
    return read_token_counts(path)


def _npz(path: PathLike) -> Path:
    return Path(path) if Path(path).suffix == ".npz" else beside(path, ".npz")
