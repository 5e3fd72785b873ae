"""The numbers of `WordVectors`: a row for each word, which the user may change, and what is worked out from them."""

import weakref
from collections.abc import Callable
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from hyperwords.formats.arrays import row_lengths, unit_rows
from hyperwords.formats.fasttext import FastTextFile

_FEW_ROWS = 2**12
_SHORTEST = 1e-15  # Below this length, squares lose digits in float32.


class VectorMatrix:
    """A float32 array, a scipy CSR matrix, or a fastText model, whose rows are all worked out only for a search.

    Lengths and unit rows are kept between queries. Once the values have been lent, ask `current()` for those.
    """

    def __init__(self, values: Any) -> None:
        self._values = values
        self._spare: np.ndarray | None = None  # The array whose first rows are the values, once some were appended
        self._loan: Callable[[], Any] | None = None  # Gives the lent array for as long as anyone has it

    @property
    def is_dense(self) -> bool:
        return isinstance(self._values, np.ndarray | FastTextFile)

    @property
    def shape(self) -> tuple[int, int]:
        values = self._values
        return (len(values.words), values.dim) if isinstance(values, FastTextFile) else values.shape

    @property
    def values(self) -> Any:
        if isinstance(self._values, FastTextFile):
            self._values = self._values.vectors(np.arange(self.shape[0]))
        return self._values

    @cached_property
    def lengths(self) -> np.ndarray:
        """A search works these out each time while the values are lent, so only extreme rows take 64 bits."""
        if not self.is_dense:
            return row_lengths(self.values).astype(np.float32)
        with np.errstate(over="ignore"):
            lengths = np.sqrt(np.vecdot(self.values, self.values))
            extreme = np.flatnonzero((lengths < _SHORTEST) | np.isinf(lengths))
            lengths[extreme] = row_lengths(self.values[extreme])
        return lengths

    @cached_property
    def known(self) -> np.ndarray:
        """For each row, whether it holds anything. fastText starts every row at random."""
        return np.ones(self.shape[0], bool) if isinstance(self._values, FastTextFile) else self.lengths > 0

    @cached_property
    def unit(self) -> Any:
        return unit_rows(self.values)

    @cached_property
    def _divisors(self) -> np.ndarray:
        return np.where(self.lengths > 0, self.lengths, 1)

    def take(self, rows: ArrayLike) -> np.ndarray:
        """A dense copy of these rows."""
        taken = self.rows(rows)
        return taken if self.is_dense else taken.toarray()

    def row(self, row: int) -> np.ndarray:
        return self._values[row].copy() if isinstance(self._values, np.ndarray) else self.take([row])[0]

    def rows(self, rows: ArrayLike) -> Any:
        """A copy of these rows, which is sparse if the matrix is."""
        rows = np.asarray(rows, np.int64)
        return self._values.vectors(rows) if isinstance(self._values, FastTextFile) else self._values[rows]

    def has_vector(self, rows: np.ndarray) -> np.ndarray:
        """`known[rows]`, for which a few words need no pass over the whole matrix."""
        if isinstance(self._values, np.ndarray) and len(rows) <= _FEW_ROWS:
            return np.asarray(self._values[rows].any(axis=1))
        return self.current().known[rows]

    def scores(self, vector: np.ndarray, cosines: bool, rows: slice | np.ndarray | None = None) -> np.ndarray:
        """The products of a vector with these rows or with all. For `cosines`, the vector must have unit length."""
        if isinstance(rows, slice) and rows.indices(self.shape[0]) == (0, self.shape[0], 1):
            rows = None  # A slice of a sparse matrix is a copy.
        scores = (self.values if rows is None else self.values[rows]) @ vector
        if cosines:
            scores /= self._divisors if rows is None else self._divisors[rows]
        return scores

    def block(self, rows: slice, cosines: bool) -> np.ndarray:
        """Some dense rows, at unit length for `cosines`. A search then needs no copy of the whole."""
        return self.values[rows] / self._divisors[rows, None] if cosines else self.values[rows]

    # Changes

    def lend(self) -> Any:
        """The values, to be changed in place. A file that they are mapped from stays as it is."""
        if (lent := self.lent) is None:
            self._make_writable()
            # Every view of an array that wraps a buffer keeps that array alive, so it is gone when they all are.
            lent = np.asarray(memoryview(self._values)) if self.is_dense else self._values
            self._loan = weakref.ref(lent)
        return lent

    @property
    def lent(self) -> Any:
        """What `lend` gave, if anyone still holds it or a view of it."""
        return self._loan() if self._loan else None

    def current(self) -> "VectorMatrix":
        """One whose lengths and unit rows are those of the values as they are now."""
        if self.lent is not None:
            return VectorMatrix(self._values)
        if self._loan:
            self._loan = None
            self.forget()
        return self

    def assign(self, rows: ArrayLike, vectors: np.ndarray) -> None:
        self._make_writable()
        self._values[np.asarray(rows, np.int64)] = vectors
        self.forget()

    def append(self, vectors: np.ndarray) -> None:
        """The room grows by a share of its size, so that words can be added one at a time."""
        old, new = self.shape[0], self.shape[0] + len(vectors)
        if self._spare is None or len(self._spare) < new or self.lent is not None:
            spare = np.empty((max(new, old + old // 4), self.shape[1]), np.float32)
            spare[:old] = self.values
            self._spare, self._loan = spare, None
        self._spare[old:new] = vectors
        self._values = self._spare[:new]
        self.forget()

    def replace(self, values: Any) -> None:
        self._values, self._spare, self._loan = values, None, None
        self.forget()

    def forget(self) -> None:
        for name in ("lengths", "known", "unit", "_divisors"):
            vars(self).pop(name, None)

    def _make_writable(self) -> None:
        if self.is_dense and not (self.values.flags.writeable and self.values.flags.c_contiguous):
            self._values = np.array(self._values, order="C")


def unit_columns(values: Any) -> Any:
    if isinstance(values, np.ndarray):
        return np.ascontiguousarray(unit_rows(values.T).T)
    return unit_rows(values.T.tocsr()).T.tocsr()


def read_only(values: Any) -> Any:
    """A view that refuses changes. A sparse matrix has none, and is returned as it is."""
    if not isinstance(values, np.ndarray):
        return values
    view = values.view()
    view.flags.writeable = False
    return view
