"""The one update under all the negative-sampling models.

With inputs X and outputs Y, a step is three small matrix products: the errors E = rate * (labels - σ(X Yᵀ)), then
X += E Y and Y += Eᵀ X. A tuple of offsets stands for the rows of Y, so that numba compiles the loops unrolled for
that many. The rows of X go two at a time, which is as many as have room in sixteen registers for their sums or their
errors. As in word2vec, a later input meets the outputs as the earlier ones have left them.
"""

from typing import NamedTuple

import numpy as np
from numba.cpython.unsafe.tuple import tuple_setitem

from hyperwords.native import simd
from hyperwords.native.jit import inline
from hyperwords.native.simd import LANES, LINE, SHORT, Vector, fma, load, load_short, offsets, store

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


class Labels(NamedTuple):
    """What the scores of a step should be."""

    signs: np.ndarray  # For each kind of input, SHORT numbers: 1 where a score should be high, and -1 where low.
    kinds: np.ndarray
    weights: np.ndarray


@inline
def update(rows: Rows, block: Block, labels: Labels, rate: float, errors: np.ndarray) -> Vector:
    """Take one step, and return its losses. `errors` needs room for one input more than there are."""
    count = len(rows.numbers)
    share = -(-block.length // (LINE * (count + count % 2))) * LINE
    for line in range(0, count, 2):
        _fetch(block, line // 2 * share, share)
        _score(rows, block, line, errors)
    losses = load_short(errors, 0) * 0
    store(errors, count * SHORT, losses)  # An odd input is paired with itself, and then has no errors.
    for line in range(np.uint64(count)):
        sign = load_short(labels.signs, labels.kinds[line] * SHORT) * labels.weights[line]
        score = load_short(errors, line * SHORT)
        shortfall, loss = _logistic(simd.where_negative(sign, 0 - score, score))
        store(errors, line * SHORT, shortfall * sign * rate)
        losses = fma(simd.absolute(sign), loss, losses)
    for line in range(0, count, 2):
        _fetch(block, (count + 1 + line) // 2 * share, share)
        _descend(rows, block, line, errors)
    return losses


@inline
def _fetch(block: Block, start: int, share: int) -> None:
    """A part of each coming row. All at once, they would stall on the processor's few outstanding misses."""
    for d in range(start, min(start + share, block.length), LINE):
        simd.keep_rolled()
        simd.claim(block.values, offsets(block.coming, 1, d))


@inline
def _two_rows(rows: Rows, line: int) -> tuple[int, int]:
    other = min(line + 1, len(rows.numbers) - 1)
    return rows.numbers[np.uint64(line)] * rows.stride, rows.numbers[np.uint64(other)] * rows.stride


@inline
def _score(rows: Rows, block: Block, line: int, scores: np.ndarray) -> None:
    places = _two_rows(rows, line)
    firsts = seconds = simd.zeros_for(block.starts)
    for d in range(0, block.length, LANES):
        simd.keep_rolled()
        first, second = load(rows.values, offsets(places, 1, d))
        for at, start in enumerate(block.starts):
            output = load(block.values, start + d)
            firsts = tuple_setitem(firsts, at, fma(first, output, firsts[at]))
            seconds = tuple_setitem(seconds, at, fma(second, output, seconds[at]))
    store(scores, (line * SHORT, (line + 1) * SHORT), (simd.totals(firsts), simd.totals(seconds)))


@inline
def _descend(rows: Rows, block: Block, line: int, errors: np.ndarray) -> None:
    places = _two_rows(rows, line)
    firsts = simd.splat(simd.pick(errors, simd.counting_from(line * SHORT, block.starts)))
    seconds = simd.splat(simd.pick(errors, simd.counting_from((line + 1) * SHORT, block.starts)))
    for d in range(0, block.length, LANES):
        simd.keep_rolled()
        inputs, changes = load(rows.values, offsets(places, 1, d)), simd.zeros_for(places)
        for at, start in enumerate(block.starts):
            output, both = load(block.values, start + d), (firsts[at], seconds[at])
            changes = fma(both, output, changes)
            store(block.values, start + d, simd.weighted_sum(both, inputs, output))
        simd.add_into(rows.changes, offsets(places, 1, d), changes)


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
