"""From token ids to windows. Pairs, counts and every trainer come through here, so a flag means the same in all."""

from collections.abc import Iterator, Mapping, Set
from typing import Any, NamedTuple

import numpy as np
from numba.extending import register_jitable

from hyperwords.corpus.corpus import Corpus
from hyperwords.corpus.encoded import ID_MASK, LINE_START, spans_of
from hyperwords.corpus.tokens import TokenList
from hyperwords.corpus.word_lists import listed_words
from hyperwords.errors import InputError
from hyperwords.limits import MAX_VOCABULARY
from hyperwords.native.draws import below, draw, stream_key
from hyperwords.native.jit import inline, kernel
from hyperwords.native.memory import require_memory
from hyperwords.native.simd import keep_rolled, pick, prefetch
from hyperwords.settings import Settings

GAP = -1  # A token that is out of the vocabulary or subsampled, but still takes up its place.
DELETED = -2  # One that leaves no gap.
_CERTAIN = 2**32
_AHEAD = 32
_WIDE = 1_000  # A wider window is meant to span whole lines, so it has only the offsets that the longest line has.
_BYTES_PER_CONTEXT = 100  # For its name and its totals, at the least.


class Subsampling(NamedTuple):
    """What decides whether a token is kept, and how wide its window is."""

    rows: np.ndarray  # int32, for each id of the corpus: a row of the vocabulary, GAP or DELETED
    cutoffs: np.ndarray  # int64, for each id: the draw below which it is kept
    dropped: int  # GAP or DELETED
    win: int
    dyn: bool


class KeptTokens(NamedTuple):
    """The tokens that keep their place, in a span and its margins."""

    words: np.ndarray  # int32: a row of the vocabulary, or GAP
    sizes: np.ndarray  # int32
    lines: np.ndarray  # int32: the same number for all the tokens of one line
    first: int  # The span's own are those from `first` up to `last`.
    last: int


class Passage(NamedTuple):
    """A stretch of text after subsampling and deletion, with enough around it to complete its windows.

    The word at `i` has the contexts from `i - left[i]` to `i + right[i]`, itself and gaps aside.
    """

    words: np.ndarray  # int32: a row of the vocabulary, or GAP
    left: np.ndarray  # int32
    right: np.ndarray  # int32
    first: int  # The positions from `first` up to `last` are this passage's own; the others are its neighbours'.
    last: int


class Pairs(NamedTuple):
    """Word-context pairs, one to an index. Those of a window are adjacent."""

    word: np.ndarray  # int32
    context: np.ndarray  # int32
    offset: np.ndarray  # int32: the context's place, measured from the word
    window: np.ndarray  # int32: the same number for all the pairs of one window
    weight: np.ndarray | None  # float64, or None where every pair counts 1


class Windows:
    """The windows of a corpus under the window flags. A `vocabulary` of words and their counts replaces --thr."""

    def __init__(self, corpus: Corpus, settings: Settings, vocabulary: Mapping[str, int] | None = None) -> None:
        settings = settings.for_corpus(len(corpus.ids))
        self.corpus, self.settings = corpus, settings
        if vocabulary is None:
            chosen = choose_vocabulary(corpus, settings)
            self.words, self.counts = list(TokenList.of(corpus.words).take(chosen)), corpus.counts[chosen]
            places = np.arange(len(chosen))
        else:
            self.words, self.counts = list(vocabulary), np.array(list(vocabulary.values()), np.int64)
            row_of = {word: row for row, word in enumerate(vocabulary)}
            places = np.array([row_of.get(word, GAP) for word in corpus.words])
            chosen, places = np.flatnonzero(places != GAP), places[places != GAP]
        self.keep = _keep_probabilities(self.counts, settings)

        self.reach = settings.win if settings.win <= _WIDE else min(settings.win, max(_longest_line(corpus) - 1, 1))
        self.reach_left = 0 if settings.side == "right" else self.reach
        self.reach_right = 0 if settings.side == "left" else self.reach
        self.offsets = np.r_[-self.reach_left : 0, 1 : self.reach_right + 1].astype(np.int32)
        if settings.pos:
            contexts, remedy = len(self.words) * len(self.offsets), "lower --win or raise --thr"
            if contexts > MAX_VOCABULARY:
                raise InputError(corpus.name, f"more than {MAX_VOCABULARY:,} positional contexts; {remedy}")
            require_memory(_BYTES_PER_CONTEXT * contexts, f"naming {contexts:,} positional contexts", remedy)

        # A pair weighs distance_weights[distance] * word_weights[word] * word_weights[context], in that order.
        self.weighted = settings.weight != "none" or (settings.sub_weight and settings.sub > 0)
        self.distance_weights = distance_weights(settings.weight, settings.win)
        self.word_weights = self.keep if settings.sub_weight else np.ones(len(self.words))

        rows = np.full(len(corpus.counts), DELETED if settings.del_rare else GAP, np.int32)
        rows[chosen] = places
        cutoffs = np.full(len(corpus.counts), _CERTAIN, np.int64)
        if not settings.sub_weight:
            cutoffs[chosen] = self.keep[places] * _CERTAIN
        self._subsampling = Subsampling(rows, cutoffs, DELETED if settings.del_sub else GAP, settings.win, settings.dyn)

    def spans(self, tokens: int) -> Iterator[range]:
        """Cut the corpus into pieces of this many tokens. No result depends on where the cuts fall."""
        total, tokens = len(self.corpus.ids), max(tokens, 1)
        return (range(start, min(start + tokens, total)) for start in range(0, total, tokens))

    def passage(self, span: range, epoch: int = 0) -> Passage:
        words, sizes, lines, first, last = self._kept_tokens(span, epoch)
        passage = Passage(words, np.empty_like(sizes), np.empty_like(sizes), first, last)
        _clip_to_lines(passage, sizes, lines, self.reach_left, self.reach_right)
        return passage

    def pairs(self, span: range, epoch: int = 0, by_context: bool = False) -> Pairs:
        """The pairs whose word lies in `span`. With `by_context`, those whose context does, grouped by it."""
        passage = self.passage(span, epoch)
        columns = np.empty((4, (passage.last - passage.first) * len(self.offsets) + 1), np.int32)
        count = _list_pairs(passage, self.reach_left, self.reach_right, by_context, columns)
        return self._weighed(*columns[:, :count])

    def slots(self, offsets: np.ndarray) -> np.ndarray:
        """The index of each offset in `self.offsets`."""
        return offsets + self.reach_left - (offsets > 0)

    def positional_ids(self, contexts: np.ndarray, offsets: np.ndarray) -> np.ndarray:
        return positional_id(contexts, self.slots(offsets), len(self.offsets))

    def positional_names(self) -> list[str]:
        """Every `word_offset`, at the index that `positional_id` gives."""
        offsets = self.offsets.tolist()
        return [f"{word}_{offset}" for word in self.words for offset in offsets]

    def no_pairs(self) -> InputError:
        """The error to raise when a pass has found no pair at all."""
        settings = self.settings
        if _longest_line(self.corpus) == 1:
            cause = "every line has one token, and a window never crosses a line end; put a sentence or more on a line"
        elif self.keep.min() < 1 and not settings.sub_weight:
            cause = f"none survives --sub {settings.sub:g}; raise --sub, or turn it off with --sub 0"
        else:
            cause = "no two words of the vocabulary share a window; lower --thr, raise --win or add --del-rare"
        return InputError(self.corpus.name, f"no word-context pairs: {cause}")

    def _kept_tokens(self, span: range, epoch: int) -> KeptTokens:
        win, total = self.reach, len(self.corpus.ids)
        key, margin = stream_key("windows", self.settings.seed, epoch), 16 * min(win, 64)
        while True:
            start, stop = max(span.start - margin, 0), min(span.stop + margin, total)
            ids, own = self.corpus.ids.read(start, stop), (span.start - start, span.stop - start)
            words, _, _, first, last = kept = self._draw(ids, start, own, key)
            # Deletion may have emptied a margin. It is wide enough with a whole window in it, or a line's end.
            left_done = start == 0 or first >= win or ids[: own[0] + 1].max() >= LINE_START
            right_done = stop == total or len(words) - last >= win or ids[own[1] :].max() >= LINE_START
            if first == last or (left_done and right_done):
                return kept
            margin *= 4

    def _draw(self, ids: np.ndarray, start: int, own: tuple[int, int], key: np.uint64) -> KeptTokens:
        words, sizes, lines = np.empty((3, len(ids)), np.int32)
        first, last, length = _list_kept(self._subsampling, ids, start, own, key, words, sizes, lines)
        return KeptTokens(words[:length], sizes[:length], lines[:length], first, last)

    def _weighed(self, word: np.ndarray, context: np.ndarray, offset: np.ndarray, window: np.ndarray) -> Pairs:
        weight = None
        if self.weighted:
            weight = self.distance_weights[np.abs(offset)] * self.word_weights[word] * self.word_weights[context]
        return Pairs(word, context, offset, window, weight)


@register_jitable(forceinline=True)
def positional_id(row: Any, slot: Any, slots: int) -> Any:
    """The id of the context `word_offset`. It serves both numpy's arrays and a kernel's numbers."""
    return row * slots + slot


def distance_weights(weight: str, win: int) -> np.ndarray:
    """The weight of a pair at each distance from 0 to `win`."""
    distance = np.arange(win + 1).clip(1)
    return {"none": np.ones(win + 1), "linear": (win - distance + 1) / win, "harmonic": 1 / distance}[weight]


def choose_vocabulary(corpus: Corpus, settings: Settings, exempt: Set[str] = frozenset()) -> np.ndarray:
    """The ids of the words that get vectors. Those that are `exempt` need not reach --thr."""

    def listed(words: Set[str]) -> np.ndarray:
        return np.fromiter(map(words.__contains__, corpus.words), bool, len(corpus.counts))

    if settings.vocab:
        chosen = listed(listed_words(settings.vocab, corpus))
        if not chosen.any():
            raise InputError(corpus.name, "none of the words of --vocab is here; check their spelling and case")
    else:
        chosen = (corpus.counts >= settings.thr) | (listed(exempt) if exempt else False)
        if not chosen.any():
            top = f"the most frequent, {corpus.words[0]!r}, has a count of {corpus.counts[0]}"
            raise InputError(corpus.name, f"no word reaches --thr {settings.thr}: {top}; lower --thr or add text")
    if settings.stop:
        chosen &= ~listed(listed_words(settings.stop, corpus))
        if not chosen.any():
            raise InputError(corpus.name, "--stop stops every word of the vocabulary; shorten its list or lower --thr")
    return np.flatnonzero(chosen)


def _longest_line(corpus: Corpus) -> int:
    longest = last = 0
    for span in spans_of(corpus.ids):
        starts = span.start + np.flatnonzero(corpus.ids.read(span.start, span.stop) >= LINE_START)
        longest, last = np.diff(starts, prepend=last).max(initial=longest), starts.max(initial=last)
    return int(max(longest, len(corpus.ids) - last))


def _keep_probabilities(counts: np.ndarray, settings: Settings) -> np.ndarray:
    if not settings.sub:
        return np.ones(len(counts))
    ratio = settings.sub * counts.sum() / counts
    return np.minimum(np.sqrt(ratio) + (ratio if settings.sub_formula == "word2vec" else 0), 1)


@inline
def draw_token(subsampling: Subsampling, stored_id: int, key: np.uint64, place: int) -> tuple[int, int]:
    """The row and the window size of the token at this place in the corpus."""
    token = np.uint32(stored_id & ID_MASK)
    row, (for_keeping, for_size) = subsampling.rows[token], draw(key, place)
    size = 1 + below(subsampling.win, for_size) if subsampling.dyn else subsampling.win
    return row if for_keeping < subsampling.cutoffs[token] else subsampling.dropped, size


@kernel
def _list_kept(
    subsampling: Subsampling,
    ids: np.ndarray,
    start: int,
    own: tuple[int, int],
    key: np.uint64,
    words: np.ndarray,
    sizes: np.ndarray,
    lines: np.ndarray,
) -> tuple[int, int, int]:
    """Fill in the row, window size and line of each token that keeps its place. Return own range and total."""
    first = last = length = np.uint64(0)
    line = 0
    for index in range(len(ids)):
        soon = pick(ids, min(index + _AHEAD, len(ids) - 1)) & ID_MASK
        prefetch(subsampling.rows, soon)
        prefetch(subsampling.cutoffs, soon)
        word, size = draw_token(subsampling, ids[index], key, start + index)
        line += ids[index] >= LINE_START
        # Written whether or not it stays: a branch on a random draw would be mispredicted.
        words[length], sizes[length], lines[length] = word, size, line
        length += np.uint64(word != DELETED)
        first = length if index < own[0] else first
        last = length if index < own[1] else last
    return int(first), int(last), int(length)


@kernel
def _clip_to_lines(passage: Passage, sizes: np.ndarray, lines: np.ndarray, reach_left: int, reach_right: int) -> None:
    length = len(passage.words)
    before = after = 0
    for at in range(length):
        before = before + 1 if at and lines[at] == lines[at - 1] else 0
        passage.left[at] = min(before, sizes[at], reach_left) * (passage.words[at] != GAP)
    for at in range(length - 1, -1, -1):
        after = after + 1 if at + 1 < length and lines[at] == lines[at + 1] else 0
        passage.right[at] = min(after, sizes[at], reach_right) * (passage.words[at] != GAP)


@inline
def is_pair(passage: Passage, word: int, offset: int) -> bool:
    """Whether the window of the word at this place reaches so far. A gap has none."""
    return (-passage.left[np.uint64(word)] <= offset) & (offset <= passage.right[np.uint64(word)])


@kernel
def _list_pairs(passage: Passage, reach_left: int, reach_right: int, by_context: bool, columns: np.ndarray) -> int:
    # Unsigned indices spare numba's test for negative ones, which would be half the work here.
    words, count = passage.words, np.uint64(0)
    for centre in range(passage.first, passage.last):
        low, high = centre - passage.left[centre], centre + passage.right[centre] + 1
        if by_context:
            low, high = max(centre - reach_right, 0), min(centre + reach_left + 1, len(words))
        for other in range(low, high):
            keep_rolled()
            word, context = (other, centre) if by_context else (centre, other)
            # Written whether or not it is a pair: a branch would be mispredicted.
            columns[0, count], columns[1, count] = words[np.uint64(word)], words[np.uint64(context)]
            columns[2, count], columns[3, count] = context - word, centre
            count += np.uint64((word != context) & is_pair(passage, word, context - word) & (columns[1, count] != GAP))
    return int(count)
