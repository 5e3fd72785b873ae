"""Several spaces into one: set each word's vectors side by side, and keep the first principal components.

Methods make different errors, and the directions that they agree on come first (Yin & Schütze 2015).
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from threadpoolctl import threadpool_limits

from hyperwords.formats.arrays import unit_rows
from hyperwords.native.threads import ordered_map

_ROWS_AT_ONCE = 2**12


class Space(NamedTuple):
    vectors: np.ndarray
    rows: np.ndarray  # Those of the words that are joined, in the result's order.
    weight: float = 1.0


def join(spaces: Sequence[Space], dim: int, threads: int = 1) -> np.ndarray:
    """Rows of unit length. The work is done in blocks, so it needs little memory beside the result."""
    count, means = len(spaces[0].rows), [mean_direction(space.vectors, space.rows) for space in spaces]

    def side_by_side(block: slice) -> np.ndarray:
        parts = zip(spaces, means, strict=True)
        return np.hstack([space.weight * centred(space.vectors[space.rows[block]], mean) for space, mean in parts])

    def products(block: slice) -> np.ndarray:
        rows = side_by_side(block)
        return (rows.T @ rows).astype(np.float64)

    def project(block: slice) -> np.ndarray:
        return unit_rows(side_by_side(block) @ axes)

    with threadpool_limits(1, "blas"):  # With our own threads, the sums do not depend on how many there are.
        _, eigenvectors = np.linalg.eigh(sum(ordered_map(products, _blocks(count), threads)))
        axes = eigenvectors[:, ::-1][:, :dim].astype(np.float32)
        joined = np.empty((count, axes.shape[1]), np.float32)
        for block, rows in zip(_blocks(count), ordered_map(project, _blocks(count), threads), strict=True):
            joined[block] = rows
    return joined


def mean_direction(vectors: np.ndarray, among: np.ndarray | None = None) -> np.ndarray:
    total, known = np.zeros(vectors.shape[1]), 0
    for block in _blocks(len(vectors if among is None else among)):
        rows = unit_rows(vectors[block if among is None else among[block]])
        total, known = total + rows.sum(axis=0, dtype=np.float64), known + int(rows.any(axis=1).sum())
    return (total / max(known, 1)).astype(np.float32)


def centred(rows: np.ndarray, mean: np.ndarray) -> np.ndarray:
    """At unit length, without the direction that all words share. Zeros stay zeros."""
    return unit_rows(unit_rows(rows) - mean) * rows.any(axis=1, keepdims=True)


def _blocks(count: int) -> list[slice]:
    return [slice(start, start + _ROWS_AT_ONCE) for start in range(0, count, _ROWS_AT_ONCE)]
