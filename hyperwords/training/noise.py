"""Drawing negative samples from the noise distribution."""

from typing import NamedTuple

import numpy as np

from hyperwords.native.draws import below, draw
from hyperwords.native.jit import inline, kernel
from hyperwords.native.simd import keep_rolled, prefetch

# A shared negative serves this many minibatches, so that its row is fetched from memory once for all of them.
# They lie SPACING apart: the row is still in cache, but the words are others.
REUSE = 5
SPACING = 17
_AHEAD = 32


def alias_table(weights: np.ndarray) -> np.ndarray:
    """Walker's table for drawing an index in proportion to its weight: rows of a 32-bit cut-off and an alias."""
    shares = weights * (len(weights) / weights.sum())
    table = np.empty((len(weights), 2), np.uint32)
    table[:, 0], table[:, 1] = 2**32 - 1, np.arange(len(weights))
    _fill_aliases(shares, np.argsort(shares, kind="stable"), table)
    return table


@kernel
def _fill_aliases(shares: np.ndarray, ascending: np.ndarray, table: np.ndarray) -> None:
    """Top up each short column from the tallest, which may then fall short itself."""
    low, high = 0, len(shares) - 1
    while low < high:
        if shares[ascending[high]] < 1:
            short = ascending[high]
            high -= 1
        else:
            short = ascending[low]
            low += 1
        tall = ascending[high]
        table[short, 0], table[short, 1] = min(max(shares[short], 0.0) * 2**32, 2**32 - 1), tall
        shares[tall] -= 1 - shares[short]


@inline
def draw_negative(table: np.ndarray, key: np.uint64, index: int) -> int:
    for_column, for_alias = draw(key, index)
    column = below(len(table), for_column)
    # Arithmetic, not a branch, which would be mispredicted half of the time.
    return column + (for_alias >= table[column, 0]) * (table[column, 1] - column)


class NegativePlaces(NamedTuple):
    first: int  # The place of a minibatch's first negative.
    negatives: int
    rows_per_target: int


def fill_negatives(
    table: np.ndarray,
    key: np.uint64,
    shared: bool,
    runs: int,
    turns: np.ndarray,
    layout: NegativePlaces,
    outputs: np.ndarray,
) -> None:
    """Give each minibatch its negatives, in its target's own slot. Turns that are `runs` apart have the same slot."""
    reuse, spacing = min(REUSE, layout.negatives) if shared else 1, -(-SPACING // runs) * runs
    drawn = np.empty((-(-layout.negatives // reuse), turns.max(initial=0) + 1 + (reuse - 1) * spacing), np.int32)
    streams, ages = np.divmod(np.arange(outputs.shape[1] - layout.first) % layout.negatives, reuse)
    _fill(table, key, drawn.ravel(), streams * drawn.shape[1] + (reuse - 1 - ages) * spacing, turns, layout, outputs)


@kernel
def _fill(
    table: np.ndarray,
    key: np.uint64,
    drawn: np.ndarray,
    shifts: np.ndarray,
    turns: np.ndarray,
    layout: NegativePlaces,
    outputs: np.ndarray,
) -> None:
    for index in range(len(drawn)):
        keep_rolled()
        prefetch(table, 2 * below(len(table), draw(key, index + _AHEAD)[0]))  # Training has pushed it out of the cache.
        drawn[index] = draw_negative(table, key, index) * layout.rows_per_target
    for batch in range(len(outputs)):
        rows = outputs[batch]
        slot = np.uint32(rows[0]) % np.uint32(layout.rows_per_target)
        for place in range(len(shifts)):
            keep_rolled()
            rows[np.uint64(layout.first + place)] = drawn[np.uint64(turns[batch] + shifts[place])] + slot
        for place in range(layout.first):
            keep_rolled()
            rows[place] = rows[place] if rows[place] >= 0 else rows[layout.first]
