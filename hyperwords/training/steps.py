"""From examples to steps. A step is a few inputs that all meet the same few outputs.

A *group* is the pairs of one window that have one target row, and usually makes a step. Where a group has a single
input vector, three share a step and its negatives, so that each output row is loaded once for all three. Larger groups
do not: their windows overlap, a word would meet one negative three times over, and analogies would suffer.
"""

from typing import NamedTuple

import numpy as np

from hyperwords.native import simd
from hyperwords.native.jit import kernel
from hyperwords.native.simd import SHORT
from hyperwords.settings import Settings
from hyperwords.training import noise
from hyperwords.training.model import Examples, Model

MOST_GROUPS = 3
MOST_PAIRS = 32  # In a step. They all push a negative from its old value, and many more would overshoot.


class Steps(NamedTuple):
    """A *line* is one input vector of a step: a row of the input table, or a pool of them."""

    outputs: np.ndarray  # int32, for each step: the rows of its targets, any directions, and its negatives
    starts: np.ndarray  # int32: where each step's lines start, and where the last one's end
    # float32, lines x blocks x SHORT: the weight of a line with each output, negated where the score should be low
    signs: np.ndarray
    pools: np.ndarray  # int32: where each line's inputs start, and where the last one's end
    inputs: np.ndarray  # int32 rows
    slots: np.ndarray  # int32, for each input: its place in a pool


class Planner:
    """Lays out a model's steps.

    The output table has each target's vectors, and its direction, in adjacent rows. A step's outputs are cut into
    equal blocks that fit in registers. Places that are left over repeat a negative, with a weight of 0.
    """

    def __init__(self, model: Model, settings: Settings) -> None:
        self.negatives, self.shared = settings.k, settings.negatives == "shared"
        self.pooled, self.directed = bool(model.pooling), model.directed
        self.noise = noise.alias_table(np.where(model.target_counts > 0, model.target_counts**settings.cds, 0.0))

        # A pooled input meets all of a target's vectors at once, so they are one long row.
        slots = len(model.slot_names)
        self.rows_per_target, self.slots_per_row = (1, slots) if self.pooled else (slots + self.directed, 1)
        self.output_rows = len(model.targets) * self.rows_per_target

        self.group_pairs = model.widest if self.pooled else min(model.widest, MOST_PAIRS) if self.shared else 1
        self.groups = MOST_GROUPS if self.shared and (self.pooled or model.lone_pairs) else 1
        self.most_inputs = self.groups * self.group_pairs

        self.first_negative = self.groups * (1 + self.directed)
        outputs = self.first_negative + self.negatives
        self.blocks = -(-outputs // SHORT)
        self.width = -(-outputs // self.blocks)
        # What one pair adds to its line's signs, for each group of a step and each label of the direction.
        patterns = np.zeros((self.groups, 2, self.blocks * self.width), np.float32)
        patterns[:, :, self.first_negative : outputs] = -1
        for group in range(self.groups):
            patterns[group, :, group] = 1
            if self.directed:
                patterns[group, :, self.groups + group] = -1, 1
        self.patterns = np.zeros((self.groups, 2, self.blocks, SHORT), np.float32)
        self.patterns[..., : self.width] = patterns.reshape(self.groups, 2, self.blocks, self.width)

    def plan(self, examples: Examples, key: np.uint64) -> Steps:
        """`key` names the stream that the negatives are drawn from."""
        reads, count = examples.reads, len(examples.windows)

        def column(values: np.ndarray | None, dtype: type, default: int = 0) -> np.ndarray:
            return np.full(count, default, dtype) if values is None else np.ascontiguousarray(values, dtype)

        inputs, targets, slots = (column(values, np.int32) for values in (reads.inputs, reads.targets, reads.slots))
        row_slots = np.zeros(count, np.int32) if self.pooled else slots
        rows = targets if self.rows_per_target == 1 else targets * self.rows_per_target + row_slots

        bounds = np.empty(count + 1, np.int32)
        bounds = bounds[: _find_groups(column(examples.windows, np.int32), rows, self.group_pairs, bounds) + 1]
        members, turns = np.empty((len(bounds), self.groups), np.int32), np.empty(len(bounds), np.int32)
        steps = _gather_groups(bounds, row_slots, np.zeros((self.rows_per_target, 3), np.int32), members, turns)

        reuse = min(-(-noise.REUSE // self.groups), self.negatives) if self.shared else 1
        drawn = noise.draw_supply(self.noise, key, -(-self.negatives // reuse), turns[:steps].max(initial=0) + 1)
        outputs = np.empty((steps, self.blocks * self.width), np.int32)
        layout = (self.rows_per_target, self.first_negative, self.negatives, reuse)
        _list_outputs(bounds, members, turns, rows, row_slots, drawn, layout, outputs)

        if self.pooled:  # Each group is a line of its own, and they are already in order.
            lines = len(bounds) - 1
            starts = np.minimum(np.arange(steps + 1, dtype=np.int32) * self.groups, lines)
            return Steps(outputs, starts, np.tile(self.patterns[:, 0], (steps, 1, 1))[:lines], bounds, inputs, slots)
        starts, rows = np.empty(steps + 1, np.int32), np.empty(count, np.int32)
        signs = np.empty((count, self.blocks, SHORT), np.float32)
        pairs = (inputs, column(reads.directions, np.uint8), column(examples.weights, np.float32, 1))
        _list_lines(bounds, members, pairs, self.patterns, starts, rows, signs)
        return Steps(outputs, starts, signs, np.arange(count + 1, dtype=np.int32), rows, slots[:0])


# These kernels run for every pair. So they work with comparisons where a branch would be mispredicted, and index with
# unsigned numbers, which spares numba's test for negative ones.


@kernel
def _find_groups(windows: np.ndarray, rows: np.ndarray, most_pairs: int, bounds: np.ndarray) -> int:
    groups, room, window, row = np.uint64(0), 0, -1, -1
    for pair in range(len(windows)):
        new = (windows[pair] != window) | (rows[pair] != row) | (room == 0)
        bounds[groups] = pair
        groups += np.uint64(new)
        room = (most_pairs if new else room) - 1
        window, row = windows[pair], rows[pair]
    bounds[groups] = len(windows)
    return int(groups)


@kernel
def _gather_groups(
    bounds: np.ndarray, slots: np.ndarray, filling: np.ndarray, members: np.ndarray, turns: np.ndarray
) -> int:
    """Put each group in the step that is filling for its slot. `turns` numbers the steps of each slot."""
    steps = 0
    for group in range(len(bounds) - 1):
        slot = np.uint32(slots[np.uint32(bounds[group])])
        step, place, turn = filling[slot, 0], filling[slot, 1], filling[slot, 2]
        if place == 0:
            step, turns[steps] = steps, turn
            for empty in range(members.shape[1]):
                members[steps, empty] = -1
            steps, turn = steps + 1, turn + 1
        members[np.uint32(step), np.uint32(place)] = group
        filling[slot, 0], filling[slot, 1], filling[slot, 2] = step, (place + 1) * (place + 1 < members.shape[1]), turn
    return steps


@kernel
def _list_outputs(
    bounds: np.ndarray,
    members: np.ndarray,
    turns: np.ndarray,
    rows: np.ndarray,
    slots: np.ndarray,
    drawn: np.ndarray,
    layout: tuple[int, int, int, int],
    outputs: np.ndarray,
) -> None:
    rows_per_target, first_negative, negatives, reuse = layout
    groups = members.shape[1]
    for step in range(len(outputs)):
        slot, stream, age = slots[bounds[members[step, 0]]], 0, 0
        for place in range(first_negative, first_negative + negatives):
            outputs[step, place] = drawn[stream, turns[step] + age * noise.SPACING] * rows_per_target + slot
            stream, age = (stream, age + 1) if age + 1 < reuse else (stream + 1, 0)
        spare = outputs[step, first_negative]
        for place in range(first_negative + negatives, outputs.shape[1]):
            outputs[step, place] = spare
        for place in range(first_negative):
            is_direction = place >= groups
            group = members[step, place - groups * is_direction]
            outputs[step, place] = rows[bounds[group]] + is_direction if group >= 0 else spare


@kernel
def _list_lines(
    bounds: np.ndarray,
    members: np.ndarray,
    pairs: tuple[np.ndarray, np.ndarray, np.ndarray],
    patterns: np.ndarray,
    starts: np.ndarray,
    rows: np.ndarray,
    signs: np.ndarray,
) -> None:
    """A line for each pair, in the order of the steps."""
    inputs, labels, weights = pairs
    size, line = signs.shape[1] * SHORT, 0
    for step in range(len(starts) - 1):
        starts[step] = line
        for place in range(members.shape[1]):
            group = members[step, place]
            if group < 0:
                break
            for pair in range(np.uint64(bounds[group]), np.uint64(bounds[group + 1])):
                rows[np.uint64(line)], pattern, at = inputs[pair], (2 * place + labels[pair]) * size, 0
                while at < size:
                    simd.store(signs, line * size + at, simd.load_short(patterns, pattern + at) * weights[pair])
                    at += SHORT
                line += 1
    starts[len(starts) - 1] = line
