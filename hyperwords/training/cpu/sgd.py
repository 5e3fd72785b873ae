"""Stochastic gradient descent: find each minibatch's rows, pool its inputs if the model does, and update."""

from typing import NamedTuple

import numpy as np

from hyperwords.native import simd
from hyperwords.native.jit import inline
from hyperwords.native.memory import aligned_zeros
from hyperwords.native.simd import LANES, SHORT, load, load_double, load_short, offsets, pick, store
from hyperwords.training.cpu.update import COMING_INPUT, COMING_OUTPUT, FIELDS, INPUT, TARGET, Own, Update, update
from hyperwords.training.minibatches import MOST_PAIRS, POOLS, Minibatches, Rates

_AHEAD = 2  # Minibatches. Far enough for memory to answer, and near enough for the rows to stay in the first cache.


class Network(NamedTuple):
    """The weights, flat, and how a minibatch reads them."""

    inputs: np.ndarray
    outputs: np.ndarray
    stride: int
    output_stride: int
    length: int  # Of a row's numbers, in whole vectors.
    signs: np.ndarray  # The planner's.
    first_shared: int  # The place in a minibatch's outputs from which all its inputs meet them.
    places: tuple[int, ...]  # 0, 1, 2, ...: its length is the number of shared outputs that the kernel is compiled for.
    own: Own
    averaged: bool | None  # None where inputs are not pooled, and numba then leaves that code out.


class Scratch(NamedTuple):
    """One thread's working space."""

    examples: np.ndarray
    signs: np.ndarray
    errors: np.ndarray
    hidden: np.ndarray  # The pooled inputs of a minibatch
    before: np.ndarray  # ... as they were before the update.


def scratch_for(network: Network) -> Scratch:
    examples, (signs, errors) = np.zeros(FIELDS * MOST_PAIRS, np.int64), aligned_zeros((2, (MOST_PAIRS + 2) * SHORT))
    return Scratch(examples, signs, errors, *aligned_zeros((2, POOLS * network.output_stride)))


@inline
def sgd(
    network: Network, averaged: bool | None, batches: Minibatches, first: int, last: int, rates: Rates, scratch: Scratch
) -> float:
    """Train on the minibatches from `first` up to `last`, and return their loss. `rates` spans all of `batches`."""
    total, width, stride = len(batches.outputs), len(network.places), network.output_stride
    slope, losses = (rates[1] - rates[0]) / max(total, 1), load_double(network.signs, 0) * 0
    for batch in range(first, last):
        later = min(batch + _AHEAD, total - 1)
        start, stop, later_stop = pick(batches.starts, (batch, batch + 1, later + 1))
        rows, coming = batches.outputs[batch], batches.outputs[later]
        inputs, count, skip, later_skip, length = network.inputs, stop - start, 0, 0, network.length
        if averaged is not None:
            (skip, length), (later_skip, _) = _extent(network, batches, batch), _extent(network, batches, later)
            inputs, count = scratch.hidden, pick(batches.kinds, stop - 1) // 2 + 1
            _pool(network, batches, batch, later, skip, length, scratch)

        for part in range(len(network.signs) // (2 * SHORT)):
            for listing in range(count + count % 2):
                simd.keep_rolled()
                example, fields = min(listing, count - 1), np.uint64(listing * FIELDS)
                kind, at, later_at, weight = 2 * example, example * length, 0, np.float32(1)
                if averaged is None:
                    kind, weight = pick(batches.kinds, start + example), pick(batches.weights, start + example)
                    # The last inputs of a window are the new ones.
                    two = pick(batches.inputs, (start + example, max(later_stop - 1 - listing, 0)))
                    at, later_at = offsets(two, network.stride, 0)
                scratch.examples[fields + np.uint64(INPUT)] = at
                scratch.examples[fields + np.uint64(TARGET)] = pick(rows, kind // 2) * stride + skip
                scratch.examples[fields + np.uint64(COMING_INPUT)] = later_at
                later_output = pick(coming, min(listing, len(coming) - 1))
                scratch.examples[fields + np.uint64(COMING_OUTPUT)] = later_output * stride + later_skip
                signs = load_short(network.signs, (2 * part + kind % 2) * SHORT)
                store(scratch.signs, listing * SHORT, signs * (weight * np.float32(listing < count)))
            places = offsets(network.places, 1, network.first_shared + part * width)
            shared, new = offsets(pick(rows, places), stride, skip), pick(coming, places[0]) * stride + later_skip
            step = Update(inputs, network.outputs, length, count, scratch.examples, scratch.signs, shared, new)
            losses += update(step, network.own, rates[0] + slope * batch, scratch.errors)

        if averaged is not None:
            _unpool(network, batches, batch, skip, length, scratch)
    return simd.total(losses)


@inline
def _extent(network: Network, batches: Minibatches, batch: int) -> tuple[int, int]:
    """The start and length of the part of a minibatch's pooled inputs that is not all zeros."""
    if network.averaged:
        return 0, network.length
    low, high = network.output_stride, 0
    for pair in range(batches.starts[batch], batches.starts[batch + 1]):
        simd.keep_rolled()
        low, high = min(low, pick(batches.places, pair)), max(high, pick(batches.places, pair))
    return low * network.stride, (high - low) * network.stride + network.length


@inline
def _pool(
    network: Network, batches: Minibatches, batch: int, later: int, skip: int, length: int, scratch: Scratch
) -> None:
    start, stop, later_start, later_stop = pick(batches.starts, (batch, batch + 1, later, later + 1))
    size = (pick(batches.kinds, stop - 1) // 2 + 1) * length
    for d in range(0, size, LANES):
        store(scratch.hidden, d, simd.splat(0))
    for pair in range(start, stop):
        (row, at), share = _places(network, batches, pair, skip, length), pick(batches.weights, pair)
        coming = pick(batches.inputs, min(later_start + pair - start, later_stop - 1)) * network.stride
        for d in range(0, network.length, LANES):
            simd.keep_rolled()
            simd.prefetch_to_write(network.inputs, coming + d)
            store(scratch.hidden, at + d, simd.fma(load(network.inputs, row + d), share, load(scratch.hidden, at + d)))
    for d in range(0, size, LANES):
        store(scratch.before, d, load(scratch.hidden, d))


@inline
def _unpool(network: Network, batches: Minibatches, batch: int, skip: int, length: int, scratch: Scratch) -> None:
    for pair in range(batches.starts[batch], batches.starts[batch + 1]):
        row, at = _places(network, batches, pair, skip, length)
        for d in range(0, network.length, LANES):
            simd.keep_rolled()
            simd.add_into(network.inputs, row + d, load(scratch.hidden, at + d) - load(scratch.before, at + d))


@inline
def _places(network: Network, batches: Minibatches, pair: int, skip: int, length: int) -> tuple[int, int]:
    """Where a pair's input is in the table, and among the pooled inputs."""
    slot = 0 if network.averaged else pick(batches.places, pair)
    pooled = pick(batches.kinds, pair) // 2 * length + slot * network.stride - skip
    return pick(batches.inputs, pair) * network.stride, pooled
