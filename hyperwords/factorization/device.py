"""What the solver asks of the device that holds its arrays, and the processor's answer."""

from collections.abc import Callable, Iterable
from typing import Any, Protocol

import numpy as np

from hyperwords.native.threads import interruptible, ordered_map

Array = Any  # Of the device's array library.

_SLAB_ROWS = 512


class Matrix(Protocol):
    shape: tuple[int, int]

    def __matmul__(self, block: Array) -> Array: ...


class Device(Protocol):
    xp: Any  # numpy, or a library with its interface.

    def over_rows(self, work: Callable[[slice], Any], rows: int) -> Iterable[Any]:
        """The results of `work` on slices that cover this many rows, in order."""

    def eigh(self, upper: Array) -> tuple[Array, Array]:
        """The eigenvalues and eigenvectors of a symmetric matrix, given its upper triangle. Smallest first."""


class Processor:
    """Shares out fixed slabs of rows, each for one call of a single-threaded BLAS.

    BLAS's own threads would spin while the sparse products run, and would round differently for each --cpu.
    """

    xp = np

    def __init__(self, threads: int) -> None:
        self.threads = threads

    def over_rows(self, work: Callable[[slice], Any], rows: int) -> Iterable[Any]:
        slabs = (slice(start, start + _SLAB_ROWS) for start in range(0, rows, _SLAB_ROWS))
        return ordered_map(work, slabs, self.threads)

    def eigh(self, upper: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        return interruptible(lambda: np.linalg.eigh(upper, "U"))
