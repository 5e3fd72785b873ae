"""Each warp takes a run of steps: it finds each one's rows, pools its inputs if the model does, and updates.

The runs lie far apart in the text, since neighbouring windows have the same words.
"""

from typing import NamedTuple

import numpy as np

from hyperwords.native.cuda import LANES, Array, cuda, fast_kernel, inline, xp
from hyperwords.training.gpu.steps import Steps
from hyperwords.training.gpu.update import BLOCK, ONE, ZERO, Rows, update

_MOST_INPUTS = 32  # In one update. They all push an output from its old value, and many more would overshoot.
_SCORES = _MOST_INPUTS * BLOCK


class Network(NamedTuple):
    """The weights, flat, and how a step reads them."""

    inputs: Array
    outputs: Array
    stride: int
    output_stride: int
    pooled: bool
    averaged: bool


class Scratch(NamedTuple):
    hidden: Array  # For each warp: a pooled input
    gradient: Array  # ... and its update.
    only_row: Array
    undamped: Array


def scratch_for(network: Network, warps: int) -> Scratch:
    hidden, gradient = (xp.zeros((warps, network.output_stride), np.float32) for _ in range(2))
    return Scratch(hidden, gradient, xp.zeros(1, np.int32), xp.ones(1, np.float32))


@fast_kernel
def walk(
    network: Network,
    steps: Steps,
    damping: tuple[Array, Array],
    rates: tuple[float, float],
    scratch: Scratch,
    loss: Array,
) -> None:
    """Take all the steps, and add their loss to `loss[0]`. The rate goes through `rates` in each warp's run."""
    signs = cuda.shared.array(_SCORES, np.float32)
    errors = cuda.shared.array(_SCORES, np.float32)  # The simulator tells shared arrays apart by their lines.
    warp, warps, count, lane_loss = cuda.blockIdx.x, cuda.gridDim.x, len(steps.outputs), ZERO
    first, last = count * warp // warps, count * (warp + 1) // warps
    slope = np.float32(rates[1] - rates[0]) / np.float32(max(last - first, 1))
    for step in range(first, last):
        rate = np.float32(rates[0]) + slope * np.float32(step - first)
        start, stop = steps.starts[step], steps.starts[step + 1]
        inputs = Rows(network.inputs, network.inputs, network.stride, steps.inputs[start:stop], damping[0])
        pool = Rows(scratch.hidden[warp], scratch.gradient[warp], network.stride, scratch.only_row, scratch.undamped)
        slots, lines, values, length = steps.slots[start:stop], inputs, network.outputs, network.stride
        if network.pooled:
            # Offsets come in order, and the slots outside those present are zeros that can be passed over.
            lines, values = pool, values[slots[0] * network.stride :]
            length += (slots[-1] - slots[0]) * network.stride
            _pool(inputs, slots, network.averaged, length, pool)

        for line in range(0, len(lines.numbers), _MOST_INPUTS):
            numbers = lines.numbers[line : line + _MOST_INPUTS]
            some = Rows(lines.values, lines.changes, lines.stride, numbers, lines.damping)
            for place in range(0, steps.outputs.shape[1], BLOCK):
                block = Rows(values, values, network.output_stride, steps.outputs[step][place:][:BLOCK], damping[1])
                _set_signs(steps, start + line, len(numbers), place, signs)
                lane_loss += update(some, block, length, signs, rate, errors)

        if network.pooled:
            _unpool(inputs, slots, pool)
    cuda.atomic.add(loss, 0, lane_loss)


@inline
def _set_signs(steps: Steps, first_pair: int, pairs: int, first_place: int, signs: Array) -> None:
    for at in range(cuda.threadIdx.x, pairs * BLOCK, LANES):
        pair, place = first_pair + at // BLOCK, first_place + at % BLOCK
        weight = steps.weights[pair] if place < steps.outputs.shape[1] else ZERO
        signs[at] = weight if place == 0 or (place == 1 and steps.labels[pair]) else -weight


@inline
def _pool(inputs: Rows, slots: Array, averaged: bool, length: int, pool: Rows) -> None:
    for d in range(cuda.threadIdx.x, length, LANES):
        pool.values[d] = pool.changes[d] = ZERO
    cuda.syncthreads()
    share = ONE / np.float32(len(slots)) if averaged else ONE
    for i in range(len(slots)):
        row, place = inputs.numbers[i] * inputs.stride, (slots[i] - slots[0]) * inputs.stride
        for d in range(cuda.threadIdx.x, inputs.stride, LANES):
            pool.values[place + d] += inputs.values[row + d] * share
    cuda.syncthreads()


@inline
def _unpool(inputs: Rows, slots: Array, pool: Rows) -> None:
    for i in range(len(slots)):
        row, place = inputs.numbers[i], (slots[i] - slots[0]) * inputs.stride
        for d in range(cuda.threadIdx.x, inputs.stride, LANES):
            cuda.atomic.add(inputs.changes, row * inputs.stride + d, pool.changes[place + d] * inputs.damping[row])
    cuda.syncthreads()
