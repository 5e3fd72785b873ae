"""The solver's dense arithmetic on the processor.

Threads take fixed slabs of rows, and BLAS runs on one thread within each. Its own threads would spin while the sparse
products run, and would round differently for each --cpu.
"""

from collections.abc import Callable, Iterator
from typing import Any, TypeVar

import numpy as np

from hyperwords.native.jit import kernel
from hyperwords.native.simd import CACHE_LINE_FLOATS, LANES, fma, load, offsets, pick, prefetch, store
from hyperwords.native.threads import Team, interruptible

Value = TypeVar("Value")

_SLAB_ROWS = 1024
_SLABS_IN_A_ROUND = 8  # For each thread. Their results are all held at once.
_STREAMS = 128  # The rows of the basis that are read side by side.
_TILE = tuple(range(LANES // 2))  # With two vectors of sums for each of these rows, half the registers are in use.


class Cpu:
    xp: Any = np

    def __init__(self, threads: int) -> None:
        self._team, self._at_once = Team(threads), _SLABS_IN_A_ROUND * threads

    def project_out(self, block: np.ndarray, basis: np.ndarray, columns: slice) -> np.ndarray:
        vectors, stride, width = basis[:, columns], basis.shape[1], block.shape[1]
        count = vectors.shape[1]
        # BLAS copies its operands into tiles first, which with so narrow a block takes as long as the arithmetic.
        plain = all(array.dtype == np.float32 and array.flags.c_contiguous for array in (block, basis))
        plain &= len(block) == len(basis) and width % (2 * LANES) == count % len(_TILE) == 0
        tiled_rows = len(block) - len(block) % _SLAB_ROWS if plain else 0

        def flat(rows: slice) -> np.ndarray:
            return basis[rows].reshape(-1)[columns.start :]

        def weigh(rows: slice) -> np.ndarray:
            if rows.stop > tiled_rows:
                return vectors[rows].T @ block[rows]
            share = np.zeros((count, width), np.float32)
            _add_product(flat(rows), 1, stride, block[rows].reshape(-1), share.reshape(-1), width, _STREAMS)
            return share

        def subtract(rows: slice) -> None:
            if rows.stop > tiled_rows:
                block[rows] -= vectors[rows] @ weights
            else:
                _add_product(flat(rows), stride, 1, negated, block[rows].reshape(-1), width, count)

        weights = np.zeros((count, width), block.dtype)
        if count:
            weights = sum(self._over_slabs(weigh, len(block)), weights)
            negated = -weights.reshape(-1)
            list(self._over_slabs(subtract, len(block)))
        return weights

    def mix(self, vectors: np.ndarray, mixtures: np.ndarray) -> None:
        def mix_slab(rows: slice) -> None:
            vectors[rows, : mixtures.shape[1]] = vectors[rows] @ mixtures

        list(self._over_slabs(mix_slab, len(vectors)))

    def gram(self, block: np.ndarray) -> np.ndarray:
        def of_slab(rows: slice) -> np.ndarray:
            precise = block[rows].astype(np.float64)
            return precise.T @ precise

        return sum(self._over_slabs(of_slab, len(block)), np.zeros((block.shape[1],) * 2))

    def eigh(self, upper: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        return interruptible(lambda: np.linalg.eigh(upper, "U"))

    def _over_slabs(self, work: Callable[[slice], Value], rows: int) -> Iterator[Value]:
        slabs = [slice(start, start + _SLAB_ROWS) for start in range(0, rows, _SLAB_ROWS)]
        for first in range(0, len(slabs), self._at_once):
            yield from self._team.map(work, slabs[first : first + self._at_once])


@kernel
def _add_product(
    left: np.ndarray, row_step: int, term_step: int, right: np.ndarray, out: np.ndarray, width: int, run: int
) -> None:
    """out[row] += left[row * row_step + term * term_step] * right[term], summed over `run` terms at a time."""
    for first in range(0, len(right) // width, run):
        for row in range(0, len(out) // width, len(_TILE)):
            for column in range(0, width, 2 * LANES):
                low_places = offsets(_TILE, width, row * width + column)
                high_places = offsets(_TILE, width, row * width + column + LANES)
                low, high = load(out, low_places), load(out, high_places)
                for term in range(first, first + run):
                    start = row * row_step + term * term_step
                    prefetch(left, start + 2 * CACHE_LINE_FLOATS)
                    factors = pick(left, offsets(_TILE, row_step, start))
                    low = fma(factors, load(right, term * width + column), low)
                    high = fma(factors, load(right, term * width + column + LANES), high)
                store(out, low_places, low)
                store(out, high_places, high)
