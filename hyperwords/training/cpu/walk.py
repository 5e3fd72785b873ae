"""Take a run of steps: find each one's rows, pool its inputs if the model does, and update."""

from typing import NamedTuple

import numpy as np

from hyperwords.native import simd
from hyperwords.native.jit import inline, kernel
from hyperwords.native.memory import aligned_zeros
from hyperwords.native.simd import LANES, LINE, SHORT, load, offsets
from hyperwords.training.cpu.update import Block, Rows, update
from hyperwords.training.steps import Steps

_AHEAD = 2  # Steps. Far enough for memory to answer, and near enough for the rows to stay in the first cache.
_RECENT = 64


class Network(NamedTuple):
    """The weights, flat, and how a step reads them."""

    inputs: np.ndarray
    outputs: np.ndarray
    stride: int
    output_stride: int
    pooled: bool
    averaged: bool
    signs: np.ndarray
    blocks: int
    block: tuple[int, ...]  # 0, 1, 2, ...: its length is the number of outputs that the kernel is compiled for.


class Scratch(NamedTuple):
    """One thread's working space."""

    errors: np.ndarray
    signs: np.ndarray
    hidden: np.ndarray  # A pooled input
    gradient: np.ndarray  # ... and its update.
    only_row: np.ndarray
    recent: np.ndarray  # Input rows that were fetched lately, by their low bits.


def scratch_for(network: Network, widest: int) -> Scratch:
    errors, signs, hidden, gradient = (
        aligned_zeros((size,)) for size in [widest * SHORT] * 2 + [network.output_stride] * 2
    )
    return Scratch(errors, signs, hidden, gradient, np.zeros(1, np.int32), np.zeros(_RECENT, np.int32))


@kernel
def walk(network: Network, steps: Steps, first: int, last: int, rates: tuple[float, float], scratch: Scratch) -> float:
    """Take the steps from `first` up to `last`, and return their loss. The rate goes through `rates` over all steps."""
    count, width = len(steps.outputs), len(network.block)
    slope = (rates[1] - rates[0]) / max(count, 1)
    loss = 0.0
    for step in range(first, last):
        later = min(step + _AHEAD, count - 1)
        _fetch_inputs(network, steps.inputs[steps.starts[later] : steps.starts[later + 1]], scratch.recent)
        start, stop = steps.starts[step], steps.starts[step + 1]
        rows = Rows(network.inputs, network.inputs, network.stride, steps.inputs[start:stop])
        skip, later_skip, length = 0, 0, network.stride
        if network.pooled:
            # Offsets come in order, and the slots outside those present are zeros that can be passed over.
            skip, later_skip = steps.slots[start] * network.stride, steps.slots[steps.starts[later]] * network.stride
            length += steps.slots[stop - 1] * network.stride - skip
            _pool(network, rows.numbers, steps.slots[start:stop], length, scratch)
            rows = Rows(scratch.hidden, scratch.gradient, 0, scratch.only_row)

        for part in range(network.blocks):
            for i in range(len(rows.numbers)):
                signs = simd.load_short(network.signs, (steps.labels[start + i] * network.blocks + part) * SHORT)
                simd.store(scratch.signs, i * SHORT, signs * steps.weights[start + i])
            places = offsets(network.block, 1, part * width)
            starts = offsets(simd.pick(steps.outputs[step], places), network.output_stride, skip)
            coming = offsets(simd.pick(steps.outputs[later], places), network.output_stride, later_skip)
            block = Block(network.outputs, starts, length, coming)
            loss += simd.total(update(rows, block, scratch.signs, rates[0] + slope * step, scratch.errors))

        if network.pooled:
            _unpool(network, steps.inputs[start:stop], steps.slots[start:stop], scratch)
    return loss


@inline
def _fetch_inputs(network: Network, rows: np.ndarray, recent: np.ndarray) -> None:
    for i in range(len(rows)):
        row = rows[i]
        if recent[row & (_RECENT - 1)] != row:
            recent[row & (_RECENT - 1)] = row
            for d in range(0, network.stride, LINE):
                simd.claim(network.inputs, row * network.stride + d)


@inline
def _pool(network: Network, rows: np.ndarray, slots: np.ndarray, length: int, scratch: Scratch) -> None:
    for d in range(0, length, LANES):
        simd.store(scratch.hidden, d, simd.splat(0))
        simd.store(scratch.gradient, d, simd.splat(0))
    share = 1 / len(rows) if network.averaged else 1.0
    for i in range(len(rows)):
        row, place = rows[i] * network.stride, (slots[i] - slots[0]) * network.stride
        for d in range(0, network.stride, LANES):
            simd.add_into(scratch.hidden, place + d, load(network.inputs, row + d) * share)


@inline
def _unpool(network: Network, rows: np.ndarray, slots: np.ndarray, scratch: Scratch) -> None:
    for i in range(len(rows)):
        row, place = rows[i] * network.stride, (slots[i] - slots[0]) * network.stride
        for d in range(0, network.stride, LANES):
            simd.add_into(network.inputs, row + d, load(scratch.gradient, place + d))
