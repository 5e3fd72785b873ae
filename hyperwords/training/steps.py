"""From examples to steps. A step is a few input rows that all meet the same few output rows."""

from typing import NamedTuple

import numpy as np

from hyperwords.native.jit import kernel
from hyperwords.native.simd import SHORT
from hyperwords.settings import Settings
from hyperwords.training import noise
from hyperwords.training.model import Examples, Model


class Steps(NamedTuple):
    starts: np.ndarray  # int32: where each step's pairs start, and where the last one's end
    outputs: np.ndarray  # int32, a line for each step: the rows of its target, any direction, and its negatives
    inputs: np.ndarray  # int32, for each pair
    slots: np.ndarray  # int32, for each pair: its place in a pooled input
    labels: np.ndarray  # uint8, for each pair: its line of `Planner.signs`
    weights: np.ndarray  # float32, for each pair


class Planner:
    """Lays out a model's steps.

    The output table has each target's vectors, and its direction, in adjacent rows. A step's outputs are cut into
    equal blocks that fit in registers; the last block is filled up with repeats that count for nothing.
    """

    def __init__(self, model: Model, settings: Settings) -> None:
        self.negatives, self.shared = settings.k, settings.negatives == "shared"
        self.pooled, self.directed = bool(model.pooling), model.directed
        self.noise = noise.alias_table(np.where(model.target_counts > 0, model.target_counts**settings.cds, 0.0))

        # A pooled input meets all of a target's vectors at once, so they are one long row.
        slots = len(model.slot_names)
        self.rows_per_target, self.slots_per_row = (1, slots) if self.pooled else (slots + self.directed, 1)
        self.output_rows = len(model.targets) * self.rows_per_target

        self.outputs = 1 + self.directed + self.negatives
        self.blocks = -(-self.outputs // SHORT)
        self.width = -(-self.outputs // self.blocks)
        # For each label of the direction: +1 for an output that should score high, -1 for low, 0 for filling.
        signs = np.zeros((2, self.blocks * self.width), np.float32)
        signs[:, 0], signs[:, 1 : self.outputs] = 1, -1
        if self.directed:
            signs[1, 1] = 1
        self.signs = np.pad(signs.reshape(2, self.blocks, self.width), ((0, 0), (0, 0), (0, SHORT - self.width)))

    def plan(self, examples: Examples, key: np.uint64) -> Steps:
        """`key` names the stream that the negatives are drawn from."""
        reads, count = examples.reads, len(examples.windows)

        def column(values: np.ndarray | None, dtype: type, default: int) -> np.ndarray:
            return np.full(count, default, dtype) if values is None else np.ascontiguousarray(values, dtype)

        targets, slots = column(reads.targets, np.int32, 0), column(reads.slots, np.int32, 0)
        own_slots = np.zeros(count, np.int32) if self.pooled else slots
        windows = column(examples.windows, np.int32, 0) if self.shared or self.pooled else np.arange(count, dtype="i4")
        starts, draws = np.empty((2, count + 1), np.int32)
        steps = _find_steps(windows, own_slots, starts, draws)

        outputs = np.empty((steps, self.blocks * self.width), np.int32)
        if steps:
            reuse = min(noise.REUSE, self.negatives) if self.shared else 1
            drawn = np.empty(
                (-(-self.negatives // reuse), draws[steps - 1] + 1 + (reuse - 1) * noise.SPACING), np.int32
            )
            _draw_all(self.noise, key, drawn.ravel())
            layout = (self.rows_per_target, int(self.directed), self.negatives, reuse)
            _list_outputs(targets, own_slots, starts, draws, drawn, layout, outputs)
        return Steps(
            starts[: steps + 1],
            outputs,
            column(reads.inputs, np.int32, 0),
            slots,
            column(reads.directions, np.uint8, 0),
            column(examples.weights, np.float32, 1),
        )


@kernel
def _find_steps(windows: np.ndarray, slots: np.ndarray, starts: np.ndarray, draws: np.ndarray) -> int:
    """Start a step at each new window or slot. `draws` gets the ordinal of each step's window."""
    steps, ordinal, window, slot = np.uint64(0), -1, -1, -1
    for pair in range(len(windows)):
        ordinal += windows[pair] != window
        starts[steps], draws[steps] = pair, ordinal
        steps += np.uint64((windows[pair] != window) | (slots[pair] != slot))
        window, slot = windows[pair], slots[pair]
    starts[steps] = len(windows)
    return int(steps)


@kernel
def _draw_all(table: np.ndarray, key: np.uint64, drawn: np.ndarray) -> None:
    for index in range(len(drawn)):
        drawn[index] = noise.draw_negative(table, key, index)


@kernel
def _list_outputs(
    targets: np.ndarray,
    slots: np.ndarray,
    starts: np.ndarray,
    draws: np.ndarray,
    drawn: np.ndarray,
    layout: tuple[int, int, int, int],
    outputs: np.ndarray,
) -> None:
    rows_per_target, directed, negatives, reuse = layout
    for step in range(len(outputs)):
        pair = np.uint32(starts[step])
        outputs[step, 0] = targets[pair] * rows_per_target + slots[pair]
        outputs[step, 1] = outputs[step, 0] + 1  # The direction, unless a negative takes its place.
    for place in range(1 + directed, outputs.shape[1]):
        stream, age = divmod(min(place - 1 - directed, negatives - 1), reuse)
        supply = drawn[stream][age * noise.SPACING :]
        for step in range(len(outputs)):
            outputs[step, place] = supply[np.uint32(draws[step])] * rows_per_target + slots[np.uint32(starts[step])]
