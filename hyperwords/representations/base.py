"""The names and the habits that the original's dense and sparse classes share."""

import warnings
from dataclasses import replace
from typing import Any, Self

import numpy as np

from hyperwords.formats.arrays import unit_rows
from hyperwords.settings import OPTIONS
from hyperwords.vectors.matrix import unit_columns
from hyperwords.vectors.search import best
from hyperwords.vectors.word_vectors import WordVectors


class Representation(WordVectors):
    """Scores are dot products, which are cosines once it is normalised. An unknown word is zeros, with a warning.

    Attributes:
        m: The matrix, in float32, with a row for each word: a numpy array or a scipy CSR matrix.
        iw: The word of each row.
        wi: The row of each word.
        frequencies: How often each word occurs in the corpus, or None where that is not known.
    """

    iw, wi, frequencies = WordVectors.index_to_key, WordVectors.key_to_index, WordVectors.counts
    _is_scaled = False  # Rows are brought to unit length only when `m` is asked for.

    @classmethod
    def adapting(cls, vectors: WordVectors) -> Self:
        """Take these vectors over."""
        adapter = object.__new__(cls)
        adapter._become(vectors)
        return adapter

    def _become(self, vectors: WordVectors) -> None:
        vars(self).update(vars(vectors))

    @property
    def m(self) -> Any:
        if self._needs_scaling:
            self.m = self._matrix.unit
        return self.vectors

    @m.setter
    def m(self, matrix: Any) -> None:
        self._will_change()
        if matrix is not self._numbers.lent:
            self._numbers.replace(matrix.astype(np.float32, copy=False))
        self._is_scaled = True

    def normalize(self, nrm: str = "row") -> None:
        """Scale to unit length each `row`, each `col`, `both` (columns, then rows) or `none`. Zeros stay zeros."""
        if (nrm := OPTIONS["nrm"].read(nrm)) in ("col", "both"):
            self.m = unit_columns(self.m)
        if nrm != "none":
            self.load_flags = self.load_flags | {"nrm": "none" if nrm == "col" else "row"}
            self._settings, self._is_scaled = replace(self._settings, nrm=self.load_flags["nrm"]), False

    def represent(self, w: str) -> Any:
        """The vector that `self[w]` gives, as `m` would have it."""
        return self._vector_of(w) if w in self or self.can_guess else self._zeros_for(w)

    def similarity(self, w1: str, w2: str) -> float:  # type: ignore[override]
        return float(self._vector_of(w1) @ self._vector_of(w2))

    def closest(self, w: str, n: int = 10) -> list[tuple[float, str]]:
        """The `n` best `(score, word)` for a word, itself included."""
        return self._closest_to(self._vector_of(w), n)

    def _closest_to(self, vector: np.ndarray, n: int) -> list[tuple[float, str]]:
        return [(score, self.words[row]) for row, score in best(self._matrix.scores(vector, self._needs_scaling), n)]

    @property
    def _needs_scaling(self) -> bool:
        return self.has_cosines and not self._is_scaled

    def _vector_of(self, word: str) -> np.ndarray:
        if (term := self._known_term(word)) is None:
            return self._zeros_for(word)
        return unit_rows(term.vector) if self._needs_scaling else term.vector

    def _zeros_for(self, word: str) -> np.ndarray:
        if word not in self.index:
            warn_of_zeros(word)
        return np.zeros(self.dim, np.float32)


def nrm_for(normalize: bool) -> dict[str, Any]:
    return {"nrm": "row" if normalize else "none"}


def warn_of_zeros(token: str) -> None:
    warnings.warn(f"{token!r} is not in the vocabulary, so it counts as zeros", stacklevel=5)
