"""The one update under all the negative-sampling models.

With inputs X and outputs Y, a minibatch is three small matrix products: the errors E = rate * (labels - σ(X Yᵀ)), then
X += E Y and Y += Eᵀ X. A tuple of offsets stands for the rows of Y, so that numba compiles the loops unrolled for
that many. The rows of X go two at a time, which is as many as have room in sixteen registers for their sums or their
errors. As in word2vec, a later input meets the outputs as the earlier ones have left them.

Where several windows join, each input also meets a target of its `own`. That argument is None otherwise, and numba
then leaves its code out.
"""

from typing import Literal, NamedTuple

import numpy as np

from hyperwords.native import simd
from hyperwords.native.jit import inline
from hyperwords.native.simd import LANES, SHORT, Vector, fma, load, load_double, offsets, pick, store

LOG2_E = 1.4426950408889634

# What is listed for each example: where these rows start. Those that are coming are prefetched while it is trained, a
# line at a time. All at once, they would stall on the processor's few outstanding misses.
INPUT, TARGET, COMING_INPUT, COMING_OUTPUT, FIELDS = range(5)

Own = Literal[True] | None


class Update(NamedTuple):
    """One minibatch. The tables are flat, and an example is one input vector."""

    inputs: np.ndarray
    outputs: np.ndarray
    length: int
    size: int
    examples: np.ndarray  # FIELDS numbers for each. An odd last one is listed again, with signs of zero.
    signs: np.ndarray  # SHORT numbers for each: its weight where a score should be high, and minus that where low
    shared: tuple[int, ...]  # The starts of the outputs that all of them meet. An own target's score follows theirs.
    coming: int  # The start of a later minibatch's new negative.


@inline
def update(step: Update, own: Own, rate: float, errors: np.ndarray) -> Vector:
    """Train on one minibatch, and return its losses. `errors` needs room for one example more than there are."""
    losses = load_double(step.signs, 0) * 0
    for example in range(0, step.size, 2):
        scores, signs = _score(step, own, example), load_double(step.signs, example * SHORT)
        shortfall, loss = _logistic(simd.where_negative(signs, 0 - scores, scores))
        store(errors, example * SHORT, shortfall * (signs * rate))
        losses = fma(simd.absolute(signs), loss, losses)
    for example in range(0, step.size, 2):
        _descend(step, own, example, errors)
    return losses


@inline
def _two(examples: np.ndarray, example: int, field: int) -> tuple[int, int]:
    return pick(examples, offsets((0, FIELDS), 1, example * FIELDS + field))


@inline
def _score(step: Update, own: Own, example: int) -> Vector:
    inputs, targets = _two(step.examples, example, INPUT), _two(step.examples, example, TARGET)
    coming, owns = _two(step.examples, example, COMING_INPUT), simd.zeros_for(targets)
    firsts = seconds = simd.zeros_for(step.shared)
    for d in range(0, step.length, LANES):
        simd.keep_rolled()
        simd.prefetch_to_write(step.inputs, offsets(coming, 1, d))
        first, second = load(step.inputs, offsets(inputs, 1, d))
        if own is not None:
            owns = fma((first, second), load(step.outputs, offsets(targets, 1, d)), owns)
        firsts, seconds = simd.outer_fma((first, second), step.outputs, offsets(step.shared, 1, d), (firsts, seconds))
    return simd.totals(firsts + owns[:1], seconds + owns[1:])


@inline
def _descend(step: Update, own: Own, example: int, errors: np.ndarray) -> None:
    inputs, targets = _two(step.examples, example, INPUT), _two(step.examples, example, TARGET)
    coming = _two(step.examples, example, COMING_OUTPUT)
    owns = simd.splat(pick(errors, offsets((0, SHORT), 1, example * SHORT + len(step.shared))))
    firsts = simd.splat(pick(errors, simd.counting_from(example * SHORT, step.shared)))
    seconds = simd.splat(pick(errors, simd.counting_from((example + 1) * SHORT, step.shared)))
    for d in range(0, step.length, LANES):
        simd.keep_rolled()
        simd.prefetch_to_write(step.outputs, offsets(coming, 1, d))
        two, changes = load(step.inputs, offsets(inputs, 1, d)), simd.zeros_for(inputs)
        if own is not None:
            simd.prefetch_to_write(step.outputs, step.coming + d)
            changes = fma(owns, load(step.outputs, offsets(targets, 1, d)), changes)
            simd.add_into(step.outputs, offsets(targets, 1, d), (owns[0] * two[0], owns[1] * two[1]))
        for at, start in enumerate(step.shared):
            output, both = load(step.outputs, start + d), (firsts[at], seconds[at])
            changes = fma(both, output, changes)
            store(step.outputs, start + d, simd.weighted_sum(both, two, output))
        simd.add_into(step.inputs, offsets(inputs, 1, d), changes)


@inline
def _logistic(margin: Vector) -> tuple[Vector, Vector]:
    """1 - σ(margin) and -log σ(margin), each within 2e-5."""
    power = simd.minimum(simd.absolute(margin), 30) * -LOG2_E
    whole = simd.rounded(power)
    x = (power - whole) * (1 / LOG2_E)
    y = simd.power_of_two(whole) * (1 + x * (1 + x * (1 / 2 + x * (1 / 6 + x * (1 / 24 + x * (1 / 120))))))
    # y is exp(-|margin|), and this is log(1 + y), by Abramowitz & Stegun's 4.1.43.
    softplus = y * (0.99949556 + y * (-0.49190896 + y * (0.28947478 + y * (-0.13606275 + y * 0.03215845))))
    return simd.where_negative(margin, 1, y) / (1 + y), softplus - simd.minimum(margin, 0)
