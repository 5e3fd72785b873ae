"""Dense vectors with n-grams, which can guess the vector of a word that they never saw."""

from collections.abc import Sequence
from functools import cached_property
from typing import cast

import numpy as np
from numpy.typing import ArrayLike

from hyperwords.corpus.typed import spelled
from hyperwords.errors import UsageError
from hyperwords.formats.arrays import row_blocks, unit_rows
from hyperwords.formats.fitted import FastTextModel, Weights
from hyperwords.formats.ngrams import Ngrams
from hyperwords.representations.base import index_of
from hyperwords.representations.embedding import Embedding, side_of
from hyperwords.settings import Settings
from hyperwords.vectors.load_flags import word_side


class SubwordEmbedding(Embedding):
    can_guess = True
    _unit_columns = False

    def normalize(self, nrm: str = "row") -> None:
        super().normalize(nrm)
        self._unit_columns |= nrm in ("col", "both")

    def guess(self, words: Sequence[str]) -> np.ndarray:
        """A row for each word, from its spelling alone. It is zeros for a word that has no n-gram of the model's."""
        if self._unit_columns:
            raise UsageError("a vector cannot be guessed from spelling under --nrm col or both; drop that flag")
        return unit_rows(self._guess(words)) if self.unit_rows else self._guess(words)

    def _guess(self, words: Sequence[str]) -> np.ndarray:
        raise NotImplementedError


class NgramEmbedding(SubwordEmbedding):
    """Vectors to which n-grams were fitted. Known words lean on them by `spelling`, or by the model's own weight."""

    def __init__(self, weights: Weights, spelling: float | None) -> None:
        self._become(side_of(weights), False)
        self._weights, self._ngrams, self._asked = weights, cast(Ngrams, weights.ngrams), spelling is not None
        self.m = word_side(weights, Settings(spelling=spelling)).values

    def _guess(self, words: Sequence[str]) -> np.ndarray:
        return self._ngrams.guess(spelled(words, self.history))


class FastTextEmbedding(SubwordEmbedding):
    """A few words' vectors are read from the file. All of them are worked out only for a search among them."""

    def __init__(self, model: FastTextModel) -> None:
        self._file, self.iw, self.wi = model.file, list(model.words), index_of(model.words)
        self.path, self.frequencies, self.history, self.unit_rows = model.name, model.frequencies, model.history, False
        self.can_guess = model.file.maxn > 0

    def __repr__(self) -> str:
        return f"<{type(self).__name__}: {len(self.iw):,} words x {self.dim:,}, from {self.path}>"

    @cached_property
    def m(self) -> np.ndarray:  # type: ignore[override]
        return self.take(np.arange(len(self.iw)))

    @property
    def dim(self) -> int:
        return self._file.dim

    def normalize(self, nrm: str = "row") -> None:
        if nrm == "row" and "m" not in vars(self):
            self.unit_rows = True
        else:
            super().normalize(nrm)

    def take(self, rows: ArrayLike) -> np.ndarray:
        if "m" in vars(self):
            return super().take(rows)
        vectors = self._file.vectors(rows)
        for block in row_blocks(vectors) if self.unit_rows else ():
            block[:] = unit_rows(block)
        return vectors

    def _guess(self, words: Sequence[str]) -> np.ndarray:
        return self._file.guess(words)

    def _nonzero_rows(self) -> np.ndarray:
        return np.ones(len(self.iw), bool)  # fastText starts every row at random.
