"""Vectors for runs of characters, from which any word can be given a vector."""

import json
from array import array
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np

from hyperwords.errors import InputError
from hyperwords.formats.arrays import map_array, save_array, unit_rows
from hyperwords.formats.artefact import Draft, PathLike, beside

VECTORS, LIST = ".ngrams.npy", ".ngrams.json"
MAX_WEIGHT = 1e18  # So that sums and squares fit in a float32. Only damage gives more.


def marked(word: str) -> str:
    """In lower case, between marks that set its start and end apart from its middle."""
    return f"<{word.lower()}>" if word else ""


def ngrams_of(word: str, minn: int, maxn: int) -> list[str]:
    """Each of them once."""
    text = marked(word)
    return list(dict.fromkeys(text[at : at + n] for n in range(minn, maxn + 1) for at in range(len(text) - n + 1)))


def ngram_matrix(words: Iterable[str], columns: Mapping[str, int], minn: int, maxn: int) -> Any:
    """A sparse row for each word, of length 1 or empty, that is even over those of its n-grams that have a column."""
    held, starts = array("i"), [0]
    for word in words:
        held.extend([column for column in map(columns.get, ngrams_of(word, minn, maxn)) if column is not None])
        starts.append(len(held))
    return evened(np.asarray(held), np.array(starts, np.int32), len(columns))


def evened(held: np.ndarray, starts: np.ndarray, columns: int) -> Any:
    """The same, where word `i` has the columns from `held[starts[i]]` up to `held[starts[i + 1]]`."""
    from scipy.sparse import csr_array

    sizes = np.diff(starts)
    values = np.repeat(np.maximum(sizes, 1).astype(np.float32) ** -0.5, sizes)
    return csr_array((values, held, starts), (len(sizes), columns))


@dataclass(eq=False, repr=False)
class Ngrams:
    """A vector for each of some n-grams. Those of a word add up to its direction from the middle of the space."""

    tokens: Sequence[str]
    vectors: np.ndarray
    centre: np.ndarray  # The mean of the words' vectors,
    radius: float  # and their mean distance from it.

    @classmethod
    def open(cls, stem: PathLike, dim: int) -> Self:
        vectors = map_array(beside(stem, VECTORS), 2)
        try:
            saved = json.loads(beside(stem, LIST).read_bytes())
            tokens, centre, radius = saved["ngrams"], np.array(saved["centre"], float), float(saved["radius"])
            distinct = {token for token in tokens if isinstance(token, str)}
            fits = centre.shape == (dim,) and vectors.shape == (len(tokens), dim) and len(distinct) == len(tokens)
            extremes = [radius, *centre, vectors.min(initial=0), vectors.max(initial=0)]
            if fits and all(abs(float(value)) < MAX_WEIGHT for value in extremes):  # NaN fails this too.
                return cls(tokens, vectors, centre.astype(np.float32), radius)
        except (ValueError, TypeError, KeyError, OverflowError, RecursionError):
            pass
        raise InputError(beside(stem, LIST), "these n-grams are damaged or another model's; run subwords again")

    def save(self, draft: Draft) -> None:
        save_array(draft.path(VECTORS), self.vectors)
        saved = {"radius": self.radius, "centre": self.centre.tolist(), "ngrams": list(self.tokens)}
        draft.path(LIST).write_bytes(json.dumps(saved).encode())

    def guess(self, words: Sequence[str]) -> np.ndarray:
        """A vector for each word, from its spelling alone. It is zeros for one that has none of the n-grams."""
        sums = ngram_matrix(words, self._rows, *self._lengths) @ self.vectors
        return (self.centre + self.radius * unit_rows(sums)) * sums.any(axis=1, keepdims=True)

    @cached_property
    def _rows(self) -> dict[str, int]:
        return {ngram: row for row, ngram in enumerate(self.tokens)}

    @cached_property
    def _lengths(self) -> tuple[int, int]:
        return min(map(len, self.tokens), default=1), max(map(len, self.tokens), default=0)
