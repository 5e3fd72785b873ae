"""From examples to minibatches, on the GPU. A minibatch is the pairs of one window that have one target row.

The processor lets neighbouring minibatches share negatives, for the sake of its cache. Here each draws its own.
"""

from typing import NamedTuple

import numpy as np

from hyperwords.native.cuda import Array, cuda, kernel, launch_threads, xp
from hyperwords.training.minibatches import Planner
from hyperwords.training.model import Examples
from hyperwords.training.noise import draw_negative


class GpuMinibatches(NamedTuple):
    outputs: Array  # int32, for each minibatch: the rows of its target, any direction, and its negatives
    starts: Array  # Where each minibatch's pairs start, and where the last one's end.
    inputs: Array  # int32, for each pair
    slots: Array  # int32, for each pair: its place in a pooled input
    weights: Array  # float32, for each pair
    labels: Array  # bool, for each pair: the label of the second output, which is a direction or a negative


def plan(planner: Planner, noise: Array, examples: Examples, key: np.uint64) -> GpuMinibatches:
    """`noise` is the planner's alias table, and `key` names the stream of draws from it. There must be an example."""
    reads, count = examples.reads, len(examples.windows)

    def column(values: Array | None, dtype: type, default: int = 0) -> Array:
        return xp.full(count, default, dtype) if values is None else xp.ascontiguousarray(xp.asarray(values), dtype)

    rows, slots = column(reads.targets, np.int32), column(reads.slots, np.int32)
    if not planner.pooled:
        rows = rows * planner.rows_per_target + slots
    begins = xp.ones(count + 1, bool)
    if planner.shared or planner.pooled:
        windows = column(examples.windows, np.int32)
        begins[1:-1] = (windows[1:] != windows[:-1]) | (rows[1:] != rows[:-1])
    starts = xp.ascontiguousarray(xp.flatnonzero(begins))

    outputs = xp.empty((len(starts) - 1, 1 + planner.directed + planner.negatives), np.int32)
    shape = (planner.rows_per_target, 1 + planner.directed)
    launch_threads(_list_outputs, len(outputs), rows[starts[:-1]], shape, noise, key, outputs)
    weights, labels = column(examples.weights, np.float32, 1), column(reads.directions, bool)
    return GpuMinibatches(outputs, starts, column(reads.inputs, np.int32), slots, weights, labels)


def touches(planner: Planner, words: int, batches: GpuMinibatches) -> tuple[Array, Array]:
    """The weight with which an average minibatch touches each row of the inputs, and each row of the outputs."""
    inputs, outputs, count = xp.zeros(words), xp.zeros(planner.output_rows), len(batches.outputs)
    launch_threads(_count_touches, count, batches, planner.pooled, inputs, outputs)
    return inputs / count, outputs / count


@kernel
def _count_touches(batches: GpuMinibatches, pooled: bool, inputs: Array, outputs: Array) -> None:
    for batch in range(cuda.grid(1), len(batches.outputs), cuda.gridsize(1)):
        weight = 0.0
        for pair in range(batches.starts[batch], batches.starts[batch + 1]):
            cuda.atomic.add(inputs, batches.inputs[pair], batches.weights[pair])
            weight += batches.weights[pair]
        for place in range(batches.outputs.shape[1]):
            cuda.atomic.add(outputs, batches.outputs[batch, place], 1.0 if pooled else weight)


@kernel
def _list_outputs(rows: Array, shape: tuple[int, int], noise: Array, key: np.uint64, outputs: Array) -> None:
    (rows_per_target, first_negative), width = shape, outputs.shape[1]
    for batch in range(cuda.grid(1), len(rows), cuda.gridsize(1)):
        for place in range(first_negative):
            outputs[batch, place] = rows[batch] + place
        slot = rows[batch] % rows_per_target
        for place in range(first_negative, width):
            outputs[batch, place] = draw_negative(noise, key, batch * width + place) * rows_per_target + slot
