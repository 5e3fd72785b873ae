"""Sparse vectors, whose dimensions are the contexts themselves."""

import os
from functools import cached_property
from typing import Any, cast

import numpy as np
from scipy.sparse import csr_matrix

from hyperwords.errors import InputError
from hyperwords.formats.artefact import PathLike
from hyperwords.model.fitted import WordContextMatrix
from hyperwords.model.sources import Source
from hyperwords.model.vocabulary import index_of
from hyperwords.representations.base import Representation, nrm_for, warn_of_zeros
from hyperwords.vectors.search import best
from hyperwords.vectors.word_vectors import WordVectors


class Explicit(Representation):
    """The PMI of each pair that was seen, negative values included, from the matrix that counts2pmi wrote at `path`.

    Attributes:
        ic: The context of each column.
        ci: The column of each context.
    """

    def __init__(self, path: PathLike, normalize: bool = True) -> None:
        self._become(WordVectors.open(Source("matrix", os.fspath(path)), nrm_for(normalize)))
        matrix = cast(WordContextMatrix, self.fitted).matrix
        if matrix.holds != "exp_pmi":
            raise InputError(path, f"this holds {matrix.holds}, but Explicit needs PMI; counts2pmi writes that")
        pmi = matrix.to_scipy().astype(np.float32, copy=False)
        np.log(pmi.data, out=pmi.data)
        pmi.eliminate_zeros()
        self._will_change()
        self._numbers.replace(pmi)

    @cached_property
    def ic(self) -> list[str]:
        return list(self.columns)

    @cached_property
    def ci(self) -> dict[str, int]:
        return index_of(self.ic)

    def represent(self, w: str) -> Any:
        """The word's row as a CSR matrix, which is empty if the word is unknown."""
        return csr_matrix(super().represent(w)[None])

    def closest_contexts(self, w: str, n: int = 10) -> list[tuple[float, str]]:
        """The `n` best `(score, context)` among those that a word has a value for."""
        row = self._vector_of(w)
        return [(score, self.ic[column]) for column, score in best(np.where(row != 0, row, -np.inf), n)]

    def similarity_first_order(self, w: str, c: str) -> float:
        """The cell of a word and a context, or 0 if either is unknown."""
        if c not in self.ci:
            warn_of_zeros(c)
            return 0.0
        return float(self._vector_of(w)[self.ci[c]])


class PositiveExplicit(Explicit):
    """Shifted PPMI, max(PMI - log neg, 0), from a matrix that counts2pmi or counts2ppmi wrote.

    `neg` is the total shift. Left out, it is the file's own, which is 1 unless counts2ppmi was given another.
    """

    def __init__(self, path: PathLike, normalize: bool = True, neg: int | None = None) -> None:
        flags = nrm_for(normalize) | ({} if neg is None else {"neg": neg})
        self._become(WordVectors.open(Source("matrix", os.fspath(path)), flags))
