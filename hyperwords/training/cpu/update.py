"""The one update under all the negative-sampling models.

With inputs X and outputs Y, a step is three small matrix products: the errors E = rate * (labels - σ(X Yᵀ)), then
X += E Y and Y += Eᵀ X. A tuple of offsets stands for the rows of Y, so that numba compiles the loops unrolled for
that many, and each piece of a row is loaded once for all the rows that it meets.
"""

from typing import NamedTuple

import numpy as np

from hyperwords.native import simd
from hyperwords.native.jit import inline
from hyperwords.native.simd import LANES, SHORT, Vector, fma, load, offsets

LOG2_E = 1.4426950408889634


class Rows(NamedTuple):
    """The inputs of a step."""

    values: np.ndarray
    changes: np.ndarray  # Where their updates are added, at the same offsets: usually `values` itself.
    stride: int
    numbers: np.ndarray


class Block(NamedTuple):
    """The outputs of a step."""

    values: np.ndarray
    starts: tuple[int, ...]
    length: int
    coming: tuple[int, ...]  # The starts of a later step, whose rows are fetched meanwhile.


@inline
def update(rows: Rows, block: Block, signs: np.ndarray, part: int, rate: float, errors: np.ndarray) -> Vector:
    """Take one step, and return its losses. `signs[line, part]` has a line's weights, negated for the label 0."""
    _score(rows, block, errors)
    losses = simd.load_short(signs, 0) * 0
    for line in range(len(rows.numbers)):
        sign = simd.load_short(signs, (line * signs.shape[1] + part) * SHORT)
        score = simd.load_short(errors, line * SHORT)
        shortfall, loss = _logistic(simd.where_negative(sign, 0 - score, score))
        simd.store(errors, line * SHORT, shortfall * sign * rate)
        losses = fma(simd.absolute(sign), loss, losses)
    _descend(rows, block, errors)
    return losses


@inline
def _score(rows: Rows, block: Block, scores: np.ndarray) -> None:
    count = len(rows.numbers)
    # Two inputs at a time, or the loads would outnumber the multiplications.
    for i in range(0, count - 1, 2):
        first, second = rows.numbers[i] * rows.stride, rows.numbers[i + 1] * rows.stride
        sums = more_sums = simd.zeros_for(block.starts)
        for d in range(0, block.length, LANES):
            outputs = load(block.values, offsets(block.starts, 1, d))
            sums = fma(load(rows.values, first + d), outputs, sums)
            more_sums = fma(load(rows.values, second + d), outputs, more_sums)
        simd.store(scores, i * SHORT, simd.totals(sums))
        simd.store(scores, (i + 1) * SHORT, simd.totals(more_sums))
    if count % 2:
        last, sums = rows.numbers[count - 1] * rows.stride, simd.zeros_for(block.starts)
        for d in range(0, block.length, LANES):
            sums = fma(load(rows.values, last + d), load(block.values, offsets(block.starts, 1, d)), sums)
        simd.store(scores, (count - 1) * SHORT, simd.totals(sums))


@inline
def _descend(rows: Rows, block: Block, errors: np.ndarray) -> None:
    for d in range(0, block.length, LANES):
        # One line of each coming row at a time: a burst would stall on the processor's few outstanding misses.
        simd.claim(block.values, offsets(block.coming, 1, d))
        places = offsets(block.starts, 1, d)
        outputs, changes = load(block.values, places), simd.zeros_for(places)
        for i in range(len(rows.numbers)):
            at = rows.numbers[i] * rows.stride + d
            error = simd.splat(simd.pick(errors, simd.counting_from(i * SHORT, places)))
            changes = fma(error, load(rows.values, at), changes)
            simd.store(rows.changes, at, simd.weighted_sum(error, outputs, load(rows.changes, at)))
        simd.add_into(block.values, places, changes)


@inline
def _logistic(margin: Vector) -> tuple[Vector, Vector]:
    """1 - σ(margin) and -log σ(margin), each within 2e-5."""
    power = simd.minimum(simd.absolute(margin), 30) * -LOG2_E
    whole = simd.rounded(power)
    x = (power - whole) * (1 / LOG2_E)
    small = simd.power_of_two(whole) * (1 + x * (1 + x * (1 / 2 + x * (1 / 6 + x * (1 / 24 + x * (1 / 120))))))
    # `small` is exp(-|margin|), and log(1 + small) is 2 artanh(z).
    z = small / (2 + small)
    square = z * z
    softplus = z * (2 + square * (2 / 3 + square * (2 / 5 + square * (2 / 7))))
    return simd.where_negative(margin, 1, small) / (1 + small), softplus - simd.minimum(margin, 0)
