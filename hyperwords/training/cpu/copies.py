"""A copy of the most frequent rows for each thread.

Every thread writes those rows all the time, and passing them between cores can cost more than the arithmetic. So a
thread works on its own copies, and every so often exchanges the ones that it is using with the shared rows. A row is
thus exchanged after about the same number of touches, however frequent it is.
"""

from typing import NamedTuple

import numpy as np

from hyperwords.native import simd
from hyperwords.native.jit import inline, kernel
from hyperwords.native.simd import LANES, LINE, load
from hyperwords.training.cpu.walk import Network, Scratch, inputs_of, walk
from hyperwords.training.steps import Steps

_INTERVAL = 64  # Steps between exchanges.
_LEAST_FREQUENCY = 800  # A rarer word would be exchanged too few times in an epoch.
_MOST_BYTES = 2**23
_STIFFNESS = 0.1  # How fast a row nears its optimum, for each touch and unit of rate.


class Copies(NamedTuple):
    """One thread's copies of the first `hot` rows of a table. They lie in the same table, past its own rows."""

    table: np.ndarray
    stride: int
    hot: int
    first: int  # The copy of row 0. After the copies come the values that they had at their last exchange.


def hot_words(frequencies: np.ndarray, row_bytes: int, threads: int) -> int:
    return min(int((frequencies >= _LEAST_FREQUENCY).sum()), _MOST_BYTES // row_bytes) if threads > 1 else 0


def take_copies(network: Network, rows: tuple[int, int], hot: tuple[int, int], thread: int) -> tuple[Copies, ...]:
    """For the inputs and the outputs. Each table needs `2 * hot` spare rows for each thread."""
    tables = zip((network.inputs, network.outputs), (network.stride, network.output_stride), rows, hot, strict=True)
    taken = tuple(Copies(table, stride, hot, rows + 2 * hot * thread) for table, stride, rows, hot in tables)
    for table, stride, count, first in taken:
        copies, last = np.split(table[first * stride : (first + 2 * count) * stride], 2)
        last[:] = table[: count * stride]
        copies[:] = last  # Not from the shared rows again, which another thread may have changed by now.
    return taken


def hand_in(taken: tuple[Copies, ...], threads: int, rate: float) -> None:
    """Exchange every copy."""
    for copies in taken:
        _exchange(copies, np.arange(copies.first, copies.first + copies.hot, dtype=np.int32), _scale(threads, rate))


def walk_on_copies(
    network: Network,
    taken: tuple[Copies, ...],
    threads: int,
    steps: Steps,
    rates: tuple[float, float],
    scratch: Scratch,
) -> float:
    """Point the steps at the copies, take them all, and return their loss."""
    _redirect(taken[0], steps.inputs)
    _redirect(taken[1], steps.outputs.ravel())
    return _walk_and_exchange(network, taken, _scale(threads, rates[0]), steps, rates, scratch)


@inline
def damping(copies: int, training: float) -> float:
    """What to scale the changes to copies of one row by, when they are added up. `training` is touches times rate.

    Small changes simply add. But well-trained copies each go most of the way to the same optimum, and their sum would
    overshoot it, so the more training, the nearer this comes to taking their mean.
    """
    return max(1 / copies, 1 / (1 + _STIFFNESS * training))


@kernel
def _scale(threads: int, rate: float) -> float:
    return damping(threads, (threads - 1) * _INTERVAL * rate)


@kernel
def _redirect(copies: Copies, rows: np.ndarray) -> None:
    for i in range(len(rows)):
        rows[i] += (rows[i] < copies.hot) * copies.first


@kernel
def _walk_and_exchange(
    network: Network,
    taken: tuple[Copies, ...],
    scale: float,
    steps: Steps,
    rates: tuple[float, float],
    scratch: Scratch,
) -> float:
    loss = 0.0
    for first in range(0, len(steps.outputs), _INTERVAL):
        loss += walk(network, steps, first, min(first + _INTERVAL, len(steps.outputs)), rates, scratch)
        _exchange(taken[0], steps.inputs[inputs_of(steps, first, first + 1)], scale)
        _exchange(taken[1], steps.outputs[first], scale)
    return loss


@kernel
def _exchange(copies: Copies, rows: np.ndarray, scale: float) -> None:
    """Add the changes of those `rows` that are copies to the shared rows, and take over what the others have added."""
    table, stride, hot, first = copies
    for i in range(len(rows)):
        if rows[i] >= first:
            for d in range(0, stride, LINE):
                simd.claim(table, ((rows[i] - first) * stride + d, (rows[i] + hot) * stride + d))
    for i in range(len(rows)):
        if rows[i] >= first:
            for d in range(0, stride, LANES):
                shared, copy, last = (rows[i] - first) * stride + d, rows[i] * stride + d, (rows[i] + hot) * stride + d
                merged = simd.fma(load(table, copy) - load(table, last), scale, load(table, shared))
                simd.store(table, (shared, copy, last), merged)
