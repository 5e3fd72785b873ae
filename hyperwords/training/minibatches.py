"""From windows to minibatches. A minibatch is a few inputs, each with a target, that all meet the same negatives.

Usually it is one window: the centre is the target, and the words round it are the inputs. A model that keeps a vector
for each side or offset cuts the window into *runs* of offsets that read the same one. Where that leaves a single pair,
or the model pools a window into one input, several windows join, so that a negative is loaded once for all of them.
Whole windows do not: they overlap, a word would meet one negative twice over, and analogies would lose two points.
"""

from typing import NamedTuple

import numpy as np

from hyperwords.corpus.windows import GAP, Passage, distance_weights, is_pair
from hyperwords.native.jit import kernel
from hyperwords.native.simd import SHORT, keep_rolled, pick
from hyperwords.settings import Settings
from hyperwords.training import noise
from hyperwords.training.model import Model, WindowModel

MOST_PAIRS = 32  # In a minibatch. They all push a negative from its old value, and many more would overshoot.
LONE_PAIRS, POOLS = 8, 4  # The windows that join.
_WIDEST = 7  # The outputs that an input meets at once. More would not fit in sixteen registers.
_SORTED = 128  # So many windows' rows stay in the second cache.

Rates = tuple[float, float]  # The learning rate at the start and at the end of some minibatches.


class Minibatches(NamedTuple):
    outputs: np.ndarray  # int32, for each minibatch: the rows of its targets, any direction, and its negatives
    starts: np.ndarray  # int32: where each minibatch's pairs start, and where the last one's end
    inputs: np.ndarray  # int32, for each pair: a row
    kinds: np.ndarray  # uint8, for each pair: twice its target's place in `outputs`, plus its direction's label
    weights: np.ndarray  # float32, for each pair: its weight, or its share of a pooled input
    places: np.ndarray  # int32, for each pair: its place in the window


class _WindowRule(NamedTuple):
    """How a model reads a window. A place is an index into `offsets`."""

    offsets: np.ndarray
    runs: np.ndarray  # The place at which each starts, and where the last one ends
    slots: np.ndarray  # For each run: which of the target's rows it reads
    rows_per_word: int
    pooled: bool
    averaged: bool
    place_weights: np.ndarray  # Empty where every pair counts 1
    word_weights: np.ndarray


class Planner:
    """Lays out a model's minibatches.

    The output table has each target's vectors, and its direction, in adjacent rows. The outputs that a minibatch's
    inputs share are cut into equal parts that fit in registers. Places that are left over repeat a negative, idly.
    """

    def __init__(self, model: Model, settings: Settings) -> None:
        self.model, self.negatives, self.shared = model, settings.k, settings.negatives == "shared"
        self.pooled, self.directed = bool(model.pooling), model.directed
        counts = model.target_counts.astype(np.float64)
        self.noise = noise.alias_table(np.power(counts, settings.cds, where=counts > 0, out=np.zeros_like(counts)))

        # A pooled input meets all of a target's vectors at once, so they are one long row.
        slots = len(model.slot_names)
        self.rows_per_target, self.slots_per_row = (1, slots) if self.pooled else (slots + self.directed, 1)
        self.output_rows = len(model.targets) * self.rows_per_target

        longest_run = 1
        if isinstance(model, WindowModel):
            self._rule = self._rule_of(model)
            longest_run = int(np.diff(self._rule.runs).max())
        self.targets = 1 if not self.shared else POOLS if self.pooled else LONE_PAIRS if longest_run == 1 else 1
        self.most_inputs, self.first_negative = self.targets * longest_run, self.targets + self.directed

        self.first_shared = self.targets if self.targets > 1 else 0
        shared = self.first_negative + self.negatives - self.first_shared
        self.parts = -(-shared // (_WIDEST - (self.targets > 1)))
        self.width = -(-shared // self.parts)
        self.outputs = self.first_shared + self.parts * self.width
        self.signs = self._signs()

    def plan(self, span: range, epoch: int, key: np.uint64) -> Minibatches:
        """`key` names the stream that the negatives are drawn from."""
        if isinstance(self.model, WindowModel):
            batches, turns = self._of_windows(self.model.windows.passage(span, epoch))
            runs = len(self._rule.runs) - 1
        else:
            batches, runs = self._of_pairs(span, epoch), 1
            turns = np.arange(len(batches.outputs), dtype=np.int32)
        if self.directed:
            batches.outputs[:, 1] = batches.outputs[:, 0] + 1
        layout = noise.NegativePlaces(self.first_negative, self.negatives, self.rows_per_target)
        noise.fill_negatives(self.noise, key, self.shared, runs, turns, layout, batches.outputs)
        return batches

    def _signs(self) -> np.ndarray:
        """For each part and each label: 1 for an output whose score should be high, and -1 for low."""
        by_place = np.zeros((2, self.outputs))
        by_place[:, : self.targets], by_place[:, self.targets : self.first_negative] = 1, [[-1], [1]]
        by_place[:, self.first_negative : self.first_negative + self.negatives] = -1
        signs = np.zeros((self.parts, 2, SHORT), np.float32)
        signs[:, :, : self.width] = by_place[:, self.first_shared :].reshape(2, self.parts, -1).swapaxes(0, 1)
        signs[0, :, self.width] = self.targets > 1
        return signs.ravel()

    def _rule_of(self, model: WindowModel) -> _WindowRule:
        windows = model.windows
        offsets = windows.offsets if self.pooled else windows.offsets[::-1].copy()  # So the inputs are in text order.
        slots, places = model.slots_at(offsets).astype(np.int32), np.arange(len(offsets))
        opens = (np.diff(slots, prepend=-1) != 0) | (places % (MOST_PAIRS if self.shared else 1) == 0)
        runs, rows_per_word = places[:1] if self.pooled else places[opens], self.output_rows // len(model.words)
        distances = abs(offsets if windows.weighted else offsets[:0])
        weights = distance_weights(windows.settings.weight, windows.settings.win)[distances], windows.word_weights
        pooling = self.pooled, model.pooling == "mean"
        return _WindowRule(offsets, np.append(runs, len(offsets)), slots[runs], rows_per_word, *pooling, *weights)

    def _of_windows(self, passage: Passage) -> tuple[Minibatches, np.ndarray]:
        centres = passage.first + np.flatnonzero(passage.words[passage.first : passage.last] != GAP)
        if self.pooled:  # Pools of one size need no padding, and seldom overlap. Keys of 16 bits sort fastest.
            keys = np.arange(len(centres)) // _SORTED * 32 + (passage.left + passage.right)[centres].clip(max=31)
            centres = centres[np.argsort(keys.astype(np.uint16), kind="stable")]
        room = len(centres) * len(self._rule.offsets) + 1
        count = -(-len(centres) // self.targets) * (len(self._rule.runs) - 1) + 1
        outputs, (starts, turns) = np.full((count, self.outputs), -1, np.int32), np.zeros((2, count + 1), np.int32)
        inputs, places = np.empty((2, room), np.int32)
        batches = Minibatches(outputs, starts, inputs, np.empty(room, np.uint8), np.ones(room, np.float32), places)
        count = _list_minibatches(passage, centres, self.targets, self._rule, batches, turns)
        pairs = (column[: starts[count]] for column in batches[2:])
        return Minibatches(outputs[:count], starts[: count + 1], *pairs), turns[:count]

    def _of_pairs(self, span: range, epoch: int) -> Minibatches:
        reads, _, weights = self.model.examples(span, epoch)
        pairs = np.arange(len(reads.inputs), dtype=np.int32)
        starts = np.append(pairs[:: self.targets], np.int32(len(pairs)))
        outputs = np.full((len(starts) - 1, self.outputs), -1, np.int32)
        batch, place = np.divmod(pairs, self.targets)
        outputs[batch, place] = reads.targets
        weights = np.ones(len(pairs), np.float32) if weights is None else weights.astype(np.float32)
        return Minibatches(outputs, starts, reads.inputs.astype(np.int32), 2 * place.astype(np.uint8), weights, pairs)


@kernel
def _list_minibatches(
    passage: Passage, centres: np.ndarray, joined: int, rule: _WindowRule, batches: Minibatches, turns: np.ndarray
) -> int:
    """Fill in all but the negatives, and return how many there are. `turns` numbers them as if none were empty.

    Everything is written whether or not it stays, since a branch would be mispredicted. Unsigned indices spare numba's
    test for negative ones.
    """
    outputs, starts, inputs, kinds, weights, places = batches
    words, pair, batch, turn = passage.words, np.uint64(0), np.uint64(0), 0
    for block in range(0, len(centres), joined):
        for run in range(len(rule.slots)):
            target, (low, high) = 0, pick(rule.runs, (run, run + 1))
            for member in range(block, min(block + joined, len(centres))):
                centre, before = pick(centres, member), pair
                for place in range(low, high):
                    keep_rolled()
                    offset = pick(rule.offsets, place)
                    other = centre + offset if rule.pooled else centre - offset
                    if np.uint64(other) < np.uint64(len(words)):
                        word, paired = pick(words, other), is_pair(passage, centre if rule.pooled else other, offset)
                        inputs[pair], kinds[pair], places[pair] = word, 2 * target + (offset < 0), place
                        pair += np.uint64(paired & (word != GAP))
                word, found = pick(words, centre), pair > before
                outputs[batch, np.uint64(target)] = word * rule.rows_per_word + rule.slots[run] if found else -1
                target += int(found)
                for each in range(before, pair if rule.averaged or len(rule.place_weights) else before):
                    keep_rolled()
                    if rule.averaged:
                        weights[each] = 1 / (pair - before)
                    else:
                        of_words = rule.word_weights[inputs[each]] * rule.word_weights[word]
                        weights[each] = rule.place_weights[places[each]] * of_words
            turns[batch] = turn
            batch, turn = batch + np.uint64(target > 0), turn + 1
            starts[batch] = pair
    return int(batch)
