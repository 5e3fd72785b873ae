"""From examples to steps, on the card. A step is the pairs of one window that have one target row.

The processor lets neighbouring steps share negatives, for the sake of its cache. Here every step draws its own.
"""

from typing import NamedTuple

import numpy as np

from hyperwords.native.cuda import Array, cuda, kernel, launch_threads, xp
from hyperwords.training.model import Examples
from hyperwords.training.noise import draw_negative
from hyperwords.training.steps import Planner


class Steps(NamedTuple):
    outputs: Array  # int32, a line for each step: the rows of its target, any direction, and its negatives
    starts: Array  # Where each step's pairs start, and where the last one's end.
    inputs: Array  # int32, for each pair
    slots: Array  # int32, for each pair: its place in a pooled input
    weights: Array  # float32, for each pair
    labels: Array  # bool, for each pair: the label of the second output, which is a direction or a negative


def plan(layout: Planner, noise: Array, examples: Examples, key: np.uint64) -> Steps:
    """`noise` is the layout's alias table, and `key` names the stream of draws from it. There must be an example."""
    reads, count = examples.reads, len(examples.windows)

    def column(values: Array | None, dtype: type, default: int = 0) -> Array:
        return xp.full(count, default, dtype) if values is None else xp.ascontiguousarray(xp.asarray(values), dtype)

    rows, slots = column(reads.targets, np.int32), column(reads.slots, np.int32)
    if not layout.pooled:
        rows = rows * layout.rows_per_target + slots
    begins = xp.ones(count + 1, bool)
    if layout.shared or layout.pooled:
        windows = column(examples.windows, np.int32)
        begins[1:-1] = (windows[1:] != windows[:-1]) | (rows[1:] != rows[:-1])
    starts = xp.ascontiguousarray(xp.flatnonzero(begins))

    outputs = xp.empty((len(starts) - 1, 1 + layout.directed + layout.negatives), np.int32)
    shape = (layout.rows_per_target, 1 + layout.directed)
    launch_threads(_list_outputs, len(outputs), rows[starts[:-1]], shape, noise, key, outputs)
    weights, labels = column(examples.weights, np.float32, 1), column(reads.directions, bool)
    return Steps(outputs, starts, column(reads.inputs, np.int32), slots, weights, labels)


def touches(layout: Planner, words: int, steps: Steps) -> tuple[Array, Array]:
    """The weight with which an average step touches each row of the inputs, and each row of the outputs."""
    inputs, outputs, count = xp.zeros(words), xp.zeros(layout.output_rows), len(steps.outputs)
    launch_threads(_count_touches, count, steps, layout.pooled, inputs, outputs)
    return inputs / count, outputs / count


@kernel
def _count_touches(steps: Steps, pooled: bool, inputs: Array, outputs: Array) -> None:
    for step in range(cuda.grid(1), len(steps.outputs), cuda.gridsize(1)):
        weight = 0.0
        for pair in range(steps.starts[step], steps.starts[step + 1]):
            cuda.atomic.add(inputs, steps.inputs[pair], steps.weights[pair])
            weight += steps.weights[pair]
        for place in range(steps.outputs.shape[1]):
            cuda.atomic.add(outputs, steps.outputs[step, place], 1.0 if pooled else weight)


@kernel
def _list_outputs(rows: Array, shape: tuple[int, int], noise: Array, key: np.uint64, outputs: Array) -> None:
    (rows_per_target, first_negative), width = shape, outputs.shape[1]
    for step in range(cuda.grid(1), len(rows), cuda.gridsize(1)):
        for place in range(first_negative):
            outputs[step, place] = rows[step] + place
        slot = rows[step] % rows_per_target
        for place in range(first_negative, width):
            outputs[step, place] = draw_negative(noise, key, step * width + place) * rows_per_target + slot
