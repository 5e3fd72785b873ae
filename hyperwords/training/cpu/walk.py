"""Take a run of steps: find each one's rows, pool its inputs if the model does, and update."""

from typing import NamedTuple

import numpy as np

from hyperwords.native import simd
from hyperwords.native.jit import inline, kernel
from hyperwords.native.memory import aligned_zeros
from hyperwords.native.simd import LANES, LINE, SHORT, load, offsets
from hyperwords.training.cpu.update import Block, Labels, Rows, update
from hyperwords.training.steps import MOST_GROUPS, MOST_PAIRS, Steps

_AHEAD = 2  # Steps. Far enough for memory to answer, and near enough for the rows to stay in the first cache.
_RECENT = 64


class Network(NamedTuple):
    """The weights, flat, and how a step reads them."""

    inputs: np.ndarray
    outputs: np.ndarray
    stride: int
    output_stride: int
    length: int  # Of a row's numbers, in whole vectors.
    signs: np.ndarray  # The planner's.
    pooled: bool
    averaged: bool
    block: tuple[int, ...]  # 0, 1, 2, ...: its length is the number of outputs that the kernel is compiled for.


class Scratch(NamedTuple):
    """One thread's working space."""

    errors: np.ndarray
    hidden: np.ndarray  # The pooled inputs of a step
    gradient: np.ndarray  # ... and their updates.
    lines: np.ndarray  # 0, 1, 2, ...
    recent: np.ndarray  # Input rows that were fetched lately, by their low bits.


def scratch_for(network: Network) -> Scratch:
    hidden, gradient = aligned_zeros((2, MOST_GROUPS * network.output_stride))
    lines, recent = np.arange(MOST_GROUPS, dtype=np.int32), np.zeros(_RECENT, np.int32)
    return Scratch(aligned_zeros(((MOST_PAIRS + 1) * SHORT,)), hidden, gradient, lines, recent)


@kernel
def walk(network: Network, steps: Steps, first: int, last: int, rates: tuple[float, float], scratch: Scratch) -> float:
    """Take the steps from `first` up to `last`, and return their loss. The rate goes through `rates` over all steps."""
    count, width = len(steps.outputs), len(network.block)
    slope = (rates[1] - rates[0]) / max(count, 1)
    loss = 0.0
    for step in range(first, last):
        later = min(step + _AHEAD, count - 1)
        _fetch_inputs(network, steps.inputs[inputs_of(steps, later, later + 1)], scratch.recent)
        start, stop = steps.starts[step], steps.starts[step + 1]
        rows = Rows(network.inputs, network.inputs, network.stride, steps.inputs[start:stop])
        skip, later_skip, length = 0, 0, network.length
        if network.pooled:
            (skip, length), (later_skip, _) = _extent(network, steps, step), _extent(network, steps, later)
            rows = Rows(scratch.hidden, scratch.gradient, length, scratch.lines[: stop - start])
            _pool(network, steps, start, skip, rows)

        for part in range(len(network.signs)):
            places = offsets(network.block, 1, part * width)
            starts = offsets(simd.pick(steps.outputs[step], places), network.output_stride, skip)
            coming = offsets(simd.pick(steps.outputs[later], places), network.output_stride, later_skip)
            block, rate = Block(network.outputs, starts, length, coming), rates[0] + slope * step
            labels = Labels(network.signs[part], steps.kinds[start:stop], steps.weights[start:stop])
            loss += simd.total(update(rows, block, labels, rate, scratch.errors))

        if network.pooled:
            _unpool(network, steps, start, skip, rows)
    return loss


@inline
def inputs_of(steps: Steps, first: int, last: int) -> slice:
    """The part of `steps.inputs` that the steps from `first` up to `last` read."""
    return slice(steps.pools[steps.starts[first]], steps.pools[steps.starts[last]])


@inline
def _fetch_inputs(network: Network, rows: np.ndarray, recent: np.ndarray) -> None:
    for i in range(len(rows)):
        row = rows[i]
        if recent[row & (_RECENT - 1)] != row:
            recent[row & (_RECENT - 1)] = row
            for d in range(0, network.stride, LINE):
                simd.claim(network.inputs, row * network.stride + d)


@inline
def _extent(network: Network, steps: Steps, step: int) -> tuple[int, int]:
    """The start and length of the part of a step's pooled inputs that is not all zeros. Slots come in order."""
    low, high = network.output_stride, 0
    for line in range(steps.starts[step], steps.starts[step + 1]):
        low = min(low, steps.slots[steps.pools[line]] * network.stride)
        high = max(high, (steps.slots[steps.pools[line + 1] - 1] + 1) * network.stride)
    return low, high - low


@inline
def _pool(network: Network, steps: Steps, start: int, skip: int, rows: Rows) -> None:
    for d in range(0, len(rows.numbers) * rows.stride, LANES):
        simd.store(rows.values, d, simd.splat(0))
        simd.store(rows.changes, d, simd.splat(0))
    for line in range(len(rows.numbers)):
        first, last = steps.pools[start + line], steps.pools[start + line + 1]
        share = 1 / (last - first) if network.averaged else 1.0
        for i in range(first, last):
            row, place = steps.inputs[i] * network.stride, line * rows.stride + steps.slots[i] * network.stride - skip
            for d in range(0, network.stride, LANES):
                simd.add_into(rows.values, place + d, load(network.inputs, row + d) * share)


@inline
def _unpool(network: Network, steps: Steps, start: int, skip: int, rows: Rows) -> None:
    for line in range(len(rows.numbers)):
        for i in range(steps.pools[start + line], steps.pools[start + line + 1]):
            row, place = steps.inputs[i] * network.stride, line * rows.stride + steps.slots[i] * network.stride - skip
            for d in range(0, network.stride, LANES):
                simd.add_into(network.inputs, row + d, load(rows.changes, place + d))
