"""A sparse matrix laid out for products with dense blocks, in memory or in a scratch file.

A product reads one row of the block for each cell. So the cells are grouped into panels, each of which reads a
stretch of the block that stays in cache. The matrix and its transpose have panels of their own: a thread then writes
only its own rows, and each sum has one order, whatever the threads and the memory.
"""

from collections.abc import Callable, Iterator
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

from hyperwords.formats.arrays import ArrayFile
from hyperwords.formats.matrix import SparseMatrix
from hyperwords.formats.npz import Member
from hyperwords.native.jit import kernel
from hyperwords.native.memory import aligned_zeros
from hyperwords.native.simd import CACHE_LINE_FLOATS, LANES, fma, load, offsets, prefetch, store
from hyperwords.native.threads import Team, ordered_map
from hyperwords.progress import progress
from hyperwords.settings import Runtime

WIDTH = 32  # The dense columns that share one pass over the cells.
_VECTORS = tuple(range(WIDTH // LANES))
_CACHED_ROWS = 2**12  # Half a megabyte of a block.
_MAX_ROWS = 2**16  # A cell names its row of the block in 16 bits.
_MIN_RUN = 16  # Panels widen until an average row has this many cells in each.
_MAX_SPAN_CELLS = 2**22
_MAX_BAND_CELLS = 2**26
_BYTES_WHILE_ARRANGING, _BYTES_ARRANGED = 48, 12  # For each cell.

Keep = Callable[[np.ndarray], np.ndarray | Member]
_Cells = tuple[np.ndarray, np.ndarray, np.ndarray, int, int]  # And the start and length of their stretch of a block


class Panel(NamedTuple):
    """The cells in a rectangle, in compressed sparse row form. Indices count from its first column."""

    rows: range
    columns: range
    indptr: np.ndarray | Member
    indices: np.ndarray | Member
    data: np.ndarray | Member


class Band(NamedTuple):
    """The rows of a product that one thread works out, and the panels that cross them."""

    rows: range
    panels: list[Panel]

    def cells(self) -> Iterator[_Cells]:
        for panel in self.panels:
            indptr = panel.indptr[self.rows.start - panel.rows.start : self.rows.stop - panel.rows.start + 1]
            cells = slice(indptr[0], indptr[-1])
            yield (
                indptr,
                panel.indices[cells],
                panel.data[cells],
                panel.columns.start * WIDTH,
                len(panel.columns) * WIDTH,
            )


class PanelledMatrix:
    def __init__(self, shape: tuple[int, int], bands: list[Band], threads: int) -> None:
        self.shape, self._team = shape, Team(threads)
        # Slicing holds the GIL, so the cells that are in memory are sliced once.
        self._bands = [
            (band, list(band.cells()) if isinstance(band.panels[0].data, np.ndarray) else []) for band in bands
        ]

    def __matmul__(self, block: np.ndarray) -> np.ndarray:
        if len(block) != self.shape[1]:
            raise ValueError(f"a block of {len(block)} rows cannot follow a matrix of {self.shape[1]} columns")
        parts = [self._times(block[:, start : start + WIDTH]) for start in range(0, block.shape[1], WIDTH)]
        return parts[0] if len(parts) == 1 else np.hstack(parts)

    def _times(self, block: np.ndarray) -> np.ndarray:
        source, product = (aligned_zeros((size, WIDTH), block.dtype) for size in reversed(self.shape))
        source[:, : block.shape[1]] = block
        add_product = _add_product if block.dtype == np.float32 else _add_exact_product

        def multiply(job: tuple[Band, list[_Cells]]) -> None:
            band, sliced = job
            target = product[band.rows.start : band.rows.stop].reshape(-1)
            for cells in sliced or band.cells():
                add_product(*cells, flat, target)

        flat = source.reshape(-1)
        self._team.map(multiply, self._bands)
        return product[:, : block.shape[1]]


def arrange(matrix: SparseMatrix, runtime: Runtime, reserved: int = 0) -> tuple[PanelledMatrix, PanelledMatrix]:
    """The matrix and its transpose. They go to disk unless they fit in the memory that is not `reserved`."""
    height, width = matrix.shape
    least_cells = 8 * width  # Of a span, since each costs a pointer for every column.
    arrangers = runtime.within(_BYTES_WHILE_ARRANGING * least_cells, 0.25).threads
    fits = _BYTES_ARRANGED * matrix.nnz + reserved <= 0.7 * runtime.memory
    keep: Keep = np.asarray if fits else _on_disk(ArrayFile.scratch(runtime.tmp, np.uint8))
    side = int(np.clip(_MIN_RUN * height * width // (matrix.nnz + 1), _CACHED_ROWS, _MAX_ROWS))
    span_cells = max(min(runtime.memory // (4 * arrangers * _BYTES_WHILE_ARRANGING), _MAX_SPAN_CELLS), least_cells)
    spans = [part for span in matrix.spans(span_cells) for part in _cut(span, side)]

    def arrange_span(span: range) -> tuple[list[Panel], Panel]:
        rows = matrix.rows(span.start, span.stop).without_zeros()
        data = rows.data.astype(np.float32, copy=False)
        indptr, indices, data = turned = _transposed(rows.indptr, rows.indices, data, width)
        panels = []
        for columns in _cut(range(width), side):
            cells = slice(indptr[columns.start], indptr[columns.stop])
            pointers = indptr[columns.start : columns.stop + 1] - cells.start
            turned_back = _transposed(pointers, indices[cells].astype(np.int32), data[cells], len(span))
            panels.append(Panel(span, columns, *map(keep, turned_back)))
        return panels, Panel(range(width), span, *map(keep, turned))

    threads = runtime.threads
    band_cells = min(matrix.nnz // (4 * threads) + 1, _MAX_BAND_CELLS)
    bands, turned_panels, column_indptr = [], [], np.zeros(width + 1, np.int64)
    with progress("arranging the matrix", matrix.nnz, "cells") as advance:
        for span, (panels, turned) in zip(spans, ordered_map(arrange_span, spans, arrangers), strict=True):
            bands += [Band(rows, panels) for rows in _balanced(span, matrix.indptr, band_cells)]
            turned_panels.append(turned)
            column_indptr += turned.indptr[:]
            advance(int(matrix.indptr[span.stop] - matrix.indptr[span.start]))
    turned_bands = [Band(rows, turned_panels) for rows in _balanced(range(width), column_indptr, band_cells)]
    return PanelledMatrix((height, width), bands, threads), PanelledMatrix((width, height), turned_bands, threads)


def sparse_times(matrix: Any, block: np.ndarray) -> np.ndarray:
    """A float32 matrix in scipy's CSR form, times WIDTH columns. It suits one with too few cells for panels."""
    if block.shape != (matrix.shape[1], WIDTH) or block.dtype != np.float32:
        raise ValueError(
            f"a block of {block.dtype} in the shape {block.shape} cannot follow a matrix of {matrix.shape}"
        )
    product = aligned_zeros((matrix.shape[0], WIDTH))
    _add_product(matrix.indptr, matrix.indices, matrix.data, 0, block.size, block.ravel(), product.reshape(-1))
    return product


def _cut(whole: range, size: int) -> list[range]:
    return [whole[start : start + size] for start in range(0, len(whole), size)]


def _balanced(rows: range, indptr: np.ndarray, cells: int) -> list[range]:
    """Cut rows into runs of about this many cells."""
    marks = np.arange(indptr[rows.start], indptr[rows.stop], cells)[1:]
    cuts = sorted({rows.start, *np.searchsorted(indptr, marks).tolist(), rows.stop})
    return [range(*ends) for ends in pairwise(cuts)]


def _on_disk(file: ArrayFile) -> Keep:
    return lambda array: Member(file, file.append(array.view(np.uint8)), array.dtype, len(array))


def _transposed(indptr: np.ndarray, indices: np.ndarray, data: np.ndarray, width: int) -> tuple[np.ndarray, ...]:
    turned = np.zeros(width + 2, np.int64), np.empty(len(data), np.uint16), np.empty_like(data)
    _transpose(indptr, indices, data, *turned)
    return turned[0][:-1], *turned[1:]


@kernel
def _transpose(
    indptr: np.ndarray, indices: np.ndarray, data: np.ndarray, starts: np.ndarray, rows: np.ndarray, values: np.ndarray
) -> None:
    """A counting sort by column. Each of `starts` is kept one place on, where it ends up as the next one's value."""
    for column in indices:
        starts[column + 2] += 1
    for column in range(2, len(starts)):
        starts[column] += starts[column - 1]
    for row in range(len(indptr) - 1):
        for cell in range(indptr[row], indptr[row + 1]):
            place = starts[indices[cell] + 1]
            starts[indices[cell] + 1] = place + 1
            rows[place], values[place] = row, data[cell]


@kernel
def _add_product(
    indptr: np.ndarray,
    indices: np.ndarray,
    data: np.ndarray,
    start: int,
    length: int,
    source: np.ndarray,
    out: np.ndarray,
) -> None:
    block = source[start : start + length]
    if len(data) > len(block) // WIDTH:  # Most of it will be read, and in order it arrives faster than at random.
        for at in range(0, len(block), CACHE_LINE_FLOATS):
            prefetch(block, at)
    for row in range(len(indptr) - 1):
        place = offsets(_VECTORS, LANES, row * WIDTH)
        sums = load(out, place)
        # Unsigned, so that numba does not test each index for being negative.
        for cell in range(np.uint64(indptr[row] - indptr[0]), np.uint64(indptr[row + 1] - indptr[0])):
            sums = fma(data[cell], load(block, offsets(_VECTORS, LANES, np.int64(indices[cell]) * WIDTH)), sums)
        store(out, place, sums)


def _add_exact_product(
    indptr: np.ndarray,
    indices: np.ndarray,
    data: np.ndarray,
    start: int,
    length: int,
    source: np.ndarray,
    out: np.ndarray,
) -> None:
    """The same in float64, for the few problems that need it."""
    from scipy.sparse import csr_array

    cells = csr_array((data.astype(np.float64), indices, indptr - indptr[0]), (len(indptr) - 1, length // WIDTH))
    out += (cells @ source[start : start + length].reshape(-1, WIDTH)).reshape(-1)
