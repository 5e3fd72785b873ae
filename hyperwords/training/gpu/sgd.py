"""Each warp takes a run of minibatches: it finds each one's rows, pools its inputs if the model does, and updates.

The runs lie far apart in the text, since neighbouring windows have the same words.
"""

from typing import NamedTuple

import numpy as np

from hyperwords.native.cuda import LANES, Array, cuda, fast_kernel, inline, xp
from hyperwords.training.gpu.minibatches import GpuMinibatches
from hyperwords.training.gpu.update import ONE, WIDTH, ZERO, Operand, update
from hyperwords.training.minibatches import MOST_PAIRS, Rates

_SCORES = MOST_PAIRS * WIDTH


class GpuNetwork(NamedTuple):
    """The weights, flat, and how a minibatch reads them."""

    inputs: Array
    outputs: Array
    stride: int
    output_stride: int
    pooled: bool
    averaged: bool


class GpuScratch(NamedTuple):
    hidden: Array  # For each warp: a pooled input
    gradient: Array  # ... and its update.
    only_row: Array
    undamped: Array


def scratch_for(network: GpuNetwork, warps: int) -> GpuScratch:
    hidden, gradient = (xp.zeros((warps, network.output_stride), np.float32) for _ in range(2))
    return GpuScratch(hidden, gradient, xp.zeros(1, np.int32), xp.ones(1, np.float32))


@fast_kernel
def sgd(
    network: GpuNetwork,
    batches: GpuMinibatches,
    damping: tuple[Array, Array],
    rates: Rates,
    scratch: GpuScratch,
    loss: Array,
) -> None:
    """Train on all the minibatches, and add their loss to `loss[0]`. `rates` spans each warp's run."""
    signs = cuda.shared.array(_SCORES, np.float32)
    errors = cuda.shared.array(_SCORES, np.float32)  # The simulator tells shared arrays apart by their lines of source.
    warp, warps, count, lane_loss = cuda.blockIdx.x, cuda.gridDim.x, len(batches.outputs), ZERO
    first, last = count * warp // warps, count * (warp + 1) // warps
    slope = np.float32(rates[1] - rates[0]) / np.float32(max(last - first, 1))
    for batch in range(first, last):
        rate = np.float32(rates[0]) + slope * np.float32(batch - first)
        start, stop, rows = batches.starts[batch], batches.starts[batch + 1], batches.outputs[batch]
        inputs = Operand(network.inputs, network.inputs, network.stride, batches.inputs[start:stop], damping[0])
        pool = Operand(scratch.hidden[warp], scratch.gradient[warp], network.stride, scratch.only_row, scratch.undamped)
        slots, examples, values, length = batches.slots[start:stop], inputs, network.outputs, network.stride
        if network.pooled:
            # Offsets come in order, and the slots outside those present are zeros that can be passed over.
            examples, values = pool, values[slots[0] * network.stride :]
            length += (slots[-1] - slots[0]) * network.stride
            _pool(inputs, slots, network.averaged, length, pool)

        for example in range(0, len(examples.numbers), MOST_PAIRS):
            numbers = examples.numbers[example : example + MOST_PAIRS]
            some = Operand(examples.values, examples.changes, examples.stride, numbers, examples.damping)
            for place in range(0, batches.outputs.shape[1], WIDTH):
                outputs = Operand(values, values, network.output_stride, rows[place : place + WIDTH], damping[1])
                _set_signs(batches, start + example, len(numbers), place, signs)
                lane_loss += update(some, outputs, length, signs, rate, errors)

        if network.pooled:
            _unpool(inputs, slots, pool)
    cuda.atomic.add(loss, 0, lane_loss)


@inline
def _set_signs(batches: GpuMinibatches, first_pair: int, pairs: int, first_place: int, signs: Array) -> None:
    for at in range(cuda.threadIdx.x, pairs * WIDTH, LANES):
        pair, place = first_pair + at // WIDTH, first_place + at % WIDTH
        weight = batches.weights[pair] if place < batches.outputs.shape[1] else ZERO
        signs[at] = weight if place == 0 or (place == 1 and batches.labels[pair]) else -weight


@inline
def _pool(inputs: Operand, slots: Array, averaged: bool, length: int, pool: Operand) -> None:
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
def _unpool(inputs: Operand, slots: Array, pool: Operand) -> None:
    for i in range(len(slots)):
        row, place = inputs.numbers[i], (slots[i] - slots[0]) * inputs.stride
        for d in range(cuda.threadIdx.x, inputs.stride, LANES):
            cuda.atomic.add(inputs.changes, row * inputs.stride + d, pool.changes[place + d] * inputs.damping[row])
    cuda.syncthreads()
