"""Add up one row at a time, in a dense array that stays in cache because the frequent columns lie together."""

from collections.abc import Sequence
from typing import NamedTuple, Protocol

import numpy as np
from numba.cpython.unsafe.numbers import trailing_zeros

from hyperwords.formats.matrix import Rows
from hyperwords.native.jit import inline, kernel
from hyperwords.native.simd import prefetch
from hyperwords.native.threads import ordered_map

_AHEAD = 32


class Tally(NamedTuple):
    """One thread's sums for a row. They are empty between rows."""

    sums: np.ndarray  # int64. The last is a bin for what has no column; it is never 0, so it is never listed.
    touched: np.ndarray  # uint32: the columns in use, as they came
    marks: np.ndarray  # uint64: a bit for each column, which sorts them
    groups: np.ndarray  # uint64: a bit for each of the marks, which skips the empty ones


def new_tally(columns: int) -> Tally:
    marks, groups = (np.zeros(columns // size + 1, np.uint64) for size in (64, 64 * 64))
    tally = Tally(np.zeros(columns + 1, np.int64), np.empty(columns + 1, np.uint32), marks, groups)
    tally.sums[-1] = 1
    return tally


class Summands(Protocol):
    """Weighted pairs that can be visited row by row."""

    @property
    def sizes(self) -> np.ndarray:
        """For each row, a bound on its pairs: so on the work, and on its cells."""

    def add_up(self, rows: range, tally: Tally, out: Rows) -> None:
        """Fill `out` with these rows, in units."""


@inline
def add(tally: Tally, used: int, column: int, units: int) -> int:
    """Add a positive amount, and return how many columns are now in use."""
    before = tally.sums[column]
    tally.sums[column] = before + units
    tally.touched[np.uint64(used)] = column  # Written either way: a branch here would be mispredicted.
    return used + (before == 0)


@inline
def drain(tally: Tally, used: int, out: Rows, row: int) -> None:
    """Move the sums to the next row of `out`, by rising column."""
    one, six, low = np.uint64(1), np.uint64(6), np.uint64(63)
    for index in range(used):
        column = np.uint64(tally.touched[index])
        tally.marks[column >> six] |= one << (column & low)
        tally.groups[column >> six >> six] |= one << (column >> six & low)
    cell = np.uint64(out.indptr[row - out.start])
    for group in range(len(tally.groups) if used else 0):
        marked, tally.groups[group] = tally.groups[group], 0
        while marked:
            mark = np.uint64(group) << six | trailing_zeros(marked)
            columns, tally.marks[mark] = tally.marks[mark], 0
            while columns:
                column = mark << six | trailing_zeros(columns)
                out.indices[cell], out.data[cell], tally.sums[column] = column, tally.sums[column], 0
                cell += one
                columns &= columns - one
            marked &= marked - one
    out.indptr[row - out.start + 1] = cell
    tally.sums[-1] = 1


class RowIndex(NamedTuple):
    """Where each row occurs: row `r` has `entries[starts[r] : starts[r + 1]]`."""

    starts: np.ndarray  # int64
    entries: np.ndarray  # int64: a position, and above it that position's tag


def index_rows(
    keys: np.ndarray, tags: np.ndarray, pieces: Sequence[range], row_of: np.ndarray, rows: int, threads: int
) -> RowIndex:
    """A counting sort of the positions in `pieces` by `row_of[keys[position]]`, which is `rows` for those of no row.

    Each takes its int32 tag along, since fetching it later would miss the cache.
    """
    shares = min(threads, len(pieces))
    cursors = np.zeros((shares, rows + 1), np.uint32)

    def visit(entries: np.ndarray) -> None:
        def visit_share(share: int) -> None:
            for piece in pieces[len(pieces) * share // shares : len(pieces) * (share + 1) // shares]:
                _place(keys, tags, piece.start, piece.stop, row_of, cursors[share], entries)

        list(ordered_map(visit_share, range(shares), threads))

    visit(np.empty(0, np.int64))
    starts = np.concatenate([[0], cursors.sum(axis=0, dtype=np.int64).cumsum()])
    next_free = starts[:-1].astype(np.uint32)
    for share in range(shares):
        cursors[share], next_free = next_free, next_free + cursors[share]
    entries = np.empty(starts[-1], np.int64)
    visit(entries)
    return RowIndex(starts[:-1], entries)


@inline
def entry(index: RowIndex, number: int) -> tuple[int, int]:
    """A position and its tag. A number past the end gives the last, for those who look ahead."""
    both = index.entries[np.uint64(min(number, len(index.entries) - 1))]
    return both & 0xFFFFFFFF, both >> 32


@kernel
def _place(
    keys: np.ndarray,
    tags: np.ndarray,
    start: int,
    stop: int,
    row_of: np.ndarray,
    cursors: np.ndarray,
    entries: np.ndarray,
) -> None:
    """With no room for entries, this only counts them."""
    for position in range(start, stop):
        row = row_of[keys[position]]
        if len(entries):
            prefetch(entries, cursors[row_of[keys[min(position + _AHEAD, stop - 1)]]])
            entries[cursors[row]] = np.int64(tags[position]) << 32 | position
        cursors[row] += 1
