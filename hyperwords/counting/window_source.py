"""The windows of a corpus as a source of counts. Pairs are never listed: each row visits its word's occurrences."""

import math
from typing import NamedTuple

import numpy as np

from hyperwords.corpus.windows import GAP, Passage, Windows, positional_id
from hyperwords.counting.ranking import rank
from hyperwords.counting.tally import RowIndex, Tally, add, drain, entry, index_rows
from hyperwords.formats.decimals import fit_decimals, to_units
from hyperwords.formats.matrix import Rows
from hyperwords.native.jit import inline, kernel
from hyperwords.native.simd import CACHE_LINE_FLOATS, keep_rolled, pick, prefetch
from hyperwords.native.threads import ordered_map, per_thread
from hyperwords.progress import progress
from hyperwords.settings import Runtime

SPAN_TOKENS = 2**17
_DECIMALS = 9
_SMALLEST_DIGITS = 6  # The significant digits of the smallest weight, where that takes more decimals.
_PASSAGE_BYTES = 32  # For each token.
_AHEAD = 16
_WAITING = 256  # Pairs
_NEAR = 64  # The tokens of a window that are prefetched. The processor itself sees the rest of a wide one coming.
_PACKED_REACH = 2**15 - 1  # Up to this, both ends of a window fit in one tag.


class _Rule(NamedTuple):
    """How a pair gets its context and its units. Arrays by place run over a whole window, from its left end."""

    reach_left: int
    slots: int  # Contexts for each word: 1, unless they are positional.
    slot_by_place: np.ndarray
    units_by_place: np.ndarray  # Empty where the words have weights too.
    weight_by_place: np.ndarray
    word_weights: np.ndarray
    scale: float


def weight_decimals(windows: Windows) -> int:
    """The decimals to which the weights of these windows are rounded."""
    if not windows.weighted:
        return 0
    by_offset, by_word = windows.distance_weights[np.abs(windows.offsets)], windows.word_weights
    smallest = max(by_offset.min() * by_word.min() ** 2, 1e-300)
    wanted = max(_DECIMALS, _SMALLEST_DIGITS - math.ceil(math.log10(smallest)))
    # Twice the bound, so that whoever reads the rounded weights back finds room for the same decimals.
    total = 2 * (windows.counts * by_word).sum() * by_word.max() * by_offset.sum()
    return fit_decimals(wanted, smallest, total, windows.corpus.name)


class WindowSource:
    item_name = "tokens"

    def __init__(self, windows: Windows, runtime: Runtime) -> None:
        self._windows, self.decimals = windows, weight_decimals(windows)
        self._rule = _rule(windows, self.decimals)
        self._piece, self._wide = max(SPAN_TOKENS, 4 * windows.reach), windows.reach > _PACKED_REACH
        # An entry of the index, and a word and its window's ends, with the margins of their piece.
        self.item_bytes = 8 + (12 if self._wide else 8) * (self._piece + 2 * windows.reach) // self._piece
        pairs, word_units, context_units = self._survey(runtime)
        if not pairs:
            raise windows.no_pairs()
        if self.decimals and int(word_units.sum()) == pairs * 10**self.decimals:  # Every weight is 1 after all.
            word_units, context_units = word_units // 10**self.decimals, context_units // 10**self.decimals
            self.decimals, self._rule = 0, _rule(windows, 0)
        self.rows = rank(windows.words, word_units, self.decimals)
        contexts = windows.positional_names() if windows.settings.pos else windows.words
        self.columns = rank(contexts, context_units, self.decimals)

    def __len__(self) -> int:
        return len(self._windows.corpus.ids)

    def load(self, span: range, threads: int) -> "_Text":
        """Lay the passages of `span` in one array, each in a place of its own, so that threads need not wait."""
        win, starts = self._windows.reach, range(0, len(span), self._piece)
        size = len(span) + 2 * win * len(starts)
        words, tags, rights = (np.empty(length, np.int32) for length in (size, size, size * self._wide))

        def lay(start: int) -> range:
            passage = self._windows.passage(span[start : start + self._piece])
            low, high = max(passage.first - win, 0), min(passage.last + win, len(passage.words))
            shift = start + 2 * win * starts.index(start) - low
            own = slice(low + shift, high + shift)
            words[own], left, right = passage.words[low:high], passage.left[low:high], passage.right[low:high]
            if self._wide:
                tags[own], rights[own] = left, right
            else:
                tags[own] = left << 16 | right
            return range(passage.first + shift, passage.last + shift)

        pieces = list(ordered_map(lay, starts, threads))
        rows, columns = len(self.rows.tokens), len(self.columns.tokens)
        row_of = np.append(self.rows.places, np.uint32(rows))  # GAP is -1, the last.
        column_of = np.concatenate([np.full(self._rule.slots, columns, np.uint32), self.columns.places])
        index = index_rows(words, tags, pieces, row_of, rows, threads)
        return _Text(words, index, rights, self._rule, column_of, np.diff(index.starts) * len(self._windows.offsets))

    def _survey(self, runtime: Runtime) -> tuple[int, np.ndarray, np.ndarray]:
        """The number of pairs, and the total of each word and of each context."""
        windows, settings = self._windows, self._windows.settings
        words, slots = len(windows.words), self._rule.slots
        # Where every pair has its mirror image, a context's total is its word's.
        symmetric = settings.side == "both" and not (settings.dyn or settings.pos or settings.sub_weight)
        contexts = 0 if symmetric else (words + 1) * slots
        threads = runtime.within(8 * (words + contexts) + _PASSAGE_BYTES * self._piece, 0.5).threads
        own_totals, totals = per_thread(lambda: (np.zeros(words, np.int64), np.zeros(contexts, np.int64)))
        units_within = np.append(0, self._rule.units_by_place[windows.reach_left + 1 :].cumsum())

        def survey(span: range) -> tuple[int, int]:
            passage, (word_units, context_units) = windows.passage(span), own_totals()
            if symmetric and passage.words.min(initial=0) != GAP:  # A window's ends then say all that it holds.
                return len(span), _add_totals_by_reach(passage, units_within, word_units)
            return len(span), _add_totals(passage, self._rule, word_units, context_units)

        pairs = 0
        with progress("totalling", len(self), self.item_name) as advance:
            for tokens, found in ordered_map(survey, windows.spans(self._piece), threads):
                pairs += found
                advance(tokens)
        word_units, context_units = (sum(side[1:], side[0]) for side in zip(*totals, strict=True))
        return pairs, word_units, word_units if symmetric else context_units[slots:]


class _Text(NamedTuple):
    words: np.ndarray
    occurrences: RowIndex  # Tagged with how far the window reaches: left << 16 | right.
    rights: np.ndarray  # Empty, unless those are too far to share a tag, which is then `left` alone.
    rule: _Rule
    column_of: np.ndarray
    sizes: np.ndarray

    def add_up(self, rows: range, tally: Tally, out: Rows) -> None:
        _add_windows(self, rows.stop, tally, np.empty(_WAITING, np.uint32), np.empty(_WAITING, np.int64), out)


def _rule(windows: Windows, decimals: int) -> _Rule:
    settings, offsets = windows.settings, np.arange(-windows.reach_left, windows.reach_right + 1)
    weights = windows.distance_weights[np.abs(offsets)]
    return _Rule(
        windows.reach_left,
        len(windows.offsets) if settings.pos else 1,
        windows.slots(offsets) * settings.pos,
        np.empty(0, np.int64) if settings.sub_weight else to_units(weights, decimals),
        weights,
        windows.word_weights,
        10.0**decimals,
    )


@inline
def _pair(words: np.ndarray, rule: _Rule, at: int, offset: int) -> tuple[np.uint64, int]:
    """The context and the units of a pair. Contexts are shifted by one word, to give the gaps a bin of their own."""
    other, place = words[np.uint64(at + offset)], np.uint64(offset + rule.reach_left)
    context = np.uint64(positional_id(other - GAP, rule.slot_by_place[place], rule.slots))
    if len(rule.units_by_place):
        return context, rule.units_by_place[place]
    weight = rule.weight_by_place[place] * rule.word_weights[words[at]] * rule.word_weights[other]
    return context, max(int(np.rint(weight * rule.scale)), 1) if other != GAP else 1


@kernel
def _add_totals(text: Passage, rule: _Rule, word_units: np.ndarray, context_units: np.ndarray) -> int:
    pairs = 0
    for at in range(text.first, text.last):
        total = 0
        for offset in range(-text.left[at], text.right[at] + 1):
            keep_rolled()
            if offset:
                context, units = _pair(text.words, rule, at, offset)
                if len(context_units):
                    context_units[context] += units
                is_pair = text.words[np.uint64(at + offset)] != GAP
                total += units * is_pair
                pairs += is_pair
        word_units[text.words[at]] += total
    return pairs


@kernel
def _add_totals_by_reach(text: Passage, units_within: np.ndarray, word_units: np.ndarray) -> int:
    pairs = 0
    for at in range(np.uint64(text.first), np.uint64(text.last)):
        keep_rolled()
        word_units[np.uint32(text.words[at])] += pick(units_within, text.left[at]) + pick(units_within, text.right[at])
        pairs += text.left[at] + text.right[at]
    return pairs


@kernel
def _add_windows(text: _Text, stop: int, tally: Tally, columns: np.ndarray, units: np.ndarray, out: Rows) -> None:
    """Pairs wait in `columns` and `units`. Added one by one, each would hold up the next until its column came."""
    words, index, rights, rule, column_of, _ = text
    width, before = min(len(rule.slot_by_place) - 1, _NEAR), min(rule.reach_left, _NEAR // 2)
    for row in range(out.start, stop):
        waiting = np.uint64(0)
        for occurrence in range(index.starts[row], index.starts[row + 1]):
            soon = entry(index, occurrence + _AHEAD)[0] - before
            for place in range(0, width + CACHE_LINE_FLOATS, CACHE_LINE_FLOATS):
                prefetch(words, soon + min(place, width))
            at, tag = entry(index, occurrence)
            left, right = (tag, np.int64(rights[at])) if len(rights) else (tag >> 16, tag & 0xFFFF)
            for offset in range(-left, right + 1):
                keep_rolled()
                if offset:
                    context, units[waiting] = _pair(words, rule, at, offset)
                    columns[waiting] = column_of[context]
                    waiting += np.uint64(1)
                    if waiting == len(columns):
                        _add_all(tally, columns, units, waiting)
                        waiting = np.uint64(0)
        _add_all(tally, columns, units, waiting)
        drain(tally, out, row)


@inline
def _add_all(tally: Tally, columns: np.ndarray, units: np.ndarray, count: np.uint64) -> None:
    for pair in range(count):
        keep_rolled()
        add(tally, columns[pair], units[pair])
