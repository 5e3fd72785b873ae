"""Change between spaces that were built apart, by the two published measures, and its control.

The control shuffles the units across the periods and builds again (Dubossarsky et al. 2017). Where nothing changed,
the real periods are one more deal. Every deal is scored in the same way, so with n shuffles the real one holds the
highest score of all with a chance of 1 in n + 1. That bounds the chance of flagging any word at all.
"""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import combinations
from typing import Any, NamedTuple

import numpy as np

from hyperwords.analysis.alignment import anchors_needed, fit_alignment
from hyperwords.analysis.mentions import expand, is_pattern
from hyperwords.analysis.neighbours import SharedWords, overlap, shared_words, top_neighbours
from hyperwords.analysis.periods import Periods
from hyperwords.analysis.word_change import Control, Drift, Use, WordDrift, listing_order
from hyperwords.corpus.corpus import Corpus
from hyperwords.corpus.samples import take_pieces
from hyperwords.errors import InputError, UnknownWordError
from hyperwords.formats.arrays import unit_rows
from hyperwords.progress import log
from hyperwords.vectors.word_vectors import WordVectors

SHUFFLES = 19

_USUAL_NEIGHBOURS = 100
_NEIGHBOURS_SHOWN = 6
_WORDS_IN_A_BAND, _MOST_BANDS = 20, 20
_LEAST_SPREAD = 1e-4  # Distances that differ by less are rounding.
_PRIOR_DEALS = 4  # A word's own spread rests on few deals, so that of all words counts for this many more.
_DOUBT = 0.25  # The allowance for rarity fits words on average. For one word, it may be out by this share.


@dataclass(frozen=True, eq=False)
class Changes:
    """An entry for each shared word, in each period where there are two axes."""

    shared: SharedWords
    distances: np.ndarray  # The largest between any two periods
    from_first: np.ndarray
    frequencies: np.ndarray | None


class Excess(NamedTuple):
    """An entry for each word of the real periods."""

    expected: np.ndarray  # The distance that chance gives this word, at its real frequencies
    scores: np.ndarray  # How far the real one is above that, in standard deviations
    threshold: float  # The highest score of any word in any shuffle


@dataclass(frozen=True)
class SpaceMeasure:
    """Which words are compared, and how: by `cosine` (Hamilton et al. 2016) or `neighbours` (Gonen et al. 2020)."""

    name: str
    neighbours: int | None
    min_count: int
    restrict: int | None

    def shared(self, spaces: Sequence[WordVectors], at_least: int) -> SharedWords:
        return shared_words(spaces, at_least=at_least, min_count=self.min_count, restrict=self.restrict)

    def changes(self, spaces: Sequence[WordVectors]) -> Changes:
        shared = self.shared(spaces, anchors_needed(spaces) if self.name == "cosine" else (self.neighbours or 1) + 2)
        pairs = list(combinations(range(len(spaces)), 2))  # Those with the first period come first.
        if self.name == "cosine":
            alike = [fit_alignment(spaces[a], spaces[b], *shared.rows[[a, b]])[1] for a, b in pairs]
        else:
            k = self.neighbours or max(1, min(_USUAL_NEIGHBOURS, len(shared.words) // 10))
            lists = [top_neighbours(space, own, own, k).places for space, own in zip(spaces, shared.rows, strict=True)]
            alike = [overlap(lists[a], lists[b]) for a, b in pairs]
        distances = 1 - np.array(alike, np.float64)
        from_first = np.vstack([np.zeros(len(shared.words)), distances[: len(spaces) - 1]])
        counts = [each.counts[own] for each, own in zip(spaces, shared.rows, strict=True) if each.counts is not None]
        frequencies = np.array(counts) if len(counts) == len(spaces) else None
        return Changes(shared, distances.max(axis=0), from_first, frequencies)


def compare_spaces(
    spaces: Sequence[WordVectors],
    names: Sequence[str],
    measure: SpaceMeasure,
    words: Sequence[str],
    top: int,
    shuffles_of: Callable[[], Sequence[Changes]] = list,
) -> Drift:
    """The words that are named, in their order, or else the `top`. The shuffles, which are slow, come last."""
    changes, asked = measure.changes(spaces), _spelt(words, spaces)
    places = {word: at for at, word in enumerate(changes.shared.words)}
    control, (expected, scores) = None, np.full((2, len(places)), np.nan)
    flagged = np.zeros(len(places), bool)
    if shuffles := shuffles_of():
        expected, scores, threshold = against_shuffles(changes, shuffles)
        flagged = scores > threshold
        control = Control(len(shuffles), 1 / (len(shuffles) + 1), threshold, int(flagged.sum()))
    listed = asked or [changes.shared.words[at] for at in listing_order(changes.distances, scores, flagged)[:top]]
    described = []
    for word in listed:
        at = places.get(word)
        from_first = [np.nan] * len(spaces) if at is None else changes.from_first[:, at].tolist()
        uses = [_use(word, *each, measure.min_count) for each in zip(spaces, names, from_first, strict=True)]
        figures = [np.nan if at is None else float(each[at]) for each in (changes.distances, expected, scores)]
        verdict = bool(at is not None and flagged[at]) if control else None
        described.append(WordDrift(word, figures[0], uses, figures[1], figures[2], verdict))
    if lacking := [word for word in listed if word not in places]:
        log.warning("these have no distance, as a period lacks them or has too few: %s", ", ".join(map(repr, lacking)))
    aligned = _Aligned(spaces, measure)
    return Drift(words=described, compared=len(places), measure=measure.name, control=control, _locate=aligned.locate)


def build_and_compare(
    build: Callable[[Corpus], WordVectors],
    periods: Periods,
    measure: SpaceMeasure,
    words: Sequence[str],
    top: int,
    shuffles: int,
    seed: int,
) -> Drift:
    """Build each period from its text, and then all of them again for each shuffle."""

    def built(deal: np.ndarray) -> list[WordVectors]:
        dealt, corpus = np.append(deal, -1)[periods.shares.of_pieces], periods.corpus
        pieces = (np.flatnonzero(dealt == at) for at in range(len(periods)))
        texts = (take_pieces(corpus, periods.units.bounds, each, corpus.runtime) for each in pieces)
        return [build(text.named(name)) for text, name in zip(texts, periods.names, strict=True)]

    def in_shuffles() -> list[Changes]:
        """A deal that leaves a period too small is passed over. The real one is no such deal, so the test is fair."""
        found: list[Changes] = []
        for deal in () if too_few else deals:
            with suppress(InputError):
                found.append(measure.changes(built(deal)))
                log.info("shuffle %d of %d", len(found), shuffles)
            if len(found) == shuffles:
                return found
        return []

    deals, too_few = periods.deals(2 * shuffles, seed)[1:], periods.why_too_few() if shuffles else None
    if not too_few and len(deals) < shuffles:
        too_few = (
            f"{periods.units} are too few for {shuffles:,} shuffles, as they divide in only {len(deals)} other ways"
        )
    found = compare_spaces(built(periods.shares.periods), periods.names, measure, words, top, in_shuffles)
    if shuffles and not found.control:
        too_few = too_few or f"{periods.units} are too few, as most shuffles of them leave too little to compare"
    return replace(found, too_few=too_few)


def leave_out_small(periods: Periods, needed: int, min_count: int) -> None:
    """Only words that all periods have are compared, so one small period would leave too few for the others."""
    frequent, kept = periods.counts(min_count) >= min_count, np.argsort(-periods.tokens, kind="stable").tolist()
    while len(kept) > 2 and frequent[:, kept].all(axis=1).sum() < needed:
        small = kept.pop()
        size = f"{periods.tokens[small]:,} tokens"
        log.warning("%s is left out, as its %s are too few to compare", periods.names[small], size)
    periods.keep(sorted(kept))


def _spelt(words: Sequence[str], spaces: Sequence[WordVectors]) -> list[str]:
    """As the first space that has each spells it. A pattern stands for each of its words."""
    found, missing = [], []
    for typed in words:
        own = [space.words[row] for space in spaces if (row := space.lookup([typed])[0]) >= 0][:1]
        if not own and is_pattern(typed):
            own = [
                word for space in spaces for word in expand(typed, space.words) or expand(typed.lower(), space.words)
            ]
        found += own
        missing += [typed] * (not own)
    if missing and not found:
        hint = "; if these are several words, put commas between them" * (" " in missing[0])
        raise UnknownWordError(f"{spaces[0].name}: {spaces[0].vocabulary.why_unknown(missing[0])}{hint}")
    if missing:
        log.warning("no period has these, so they are left out: %s", ", ".join(map(repr, missing)))
    return list(dict.fromkeys(found))


def _use(word: str, space: WordVectors, name: str, from_first: float, min_count: int) -> Use:
    """Neighbours come from all of a period's words, since those that the others lack often say most."""
    row = space.lookup([word], exact_case=True)[0]
    if row < 0:
        return Use(name, None, from_first, [])
    nearby = space.nearest(word, _NEIGHBOURS_SHOWN, min_count=min_count, exact_case=True)
    return Use(name, None if space.counts is None else int(space.counts[row]), from_first, [each for each, _ in nearby])


class _Aligned:
    """The spaces in the coordinates of the last. Only a figure needs them."""

    def __init__(self, spaces: Sequence[WordVectors], measure: SpaceMeasure) -> None:
        self._spaces, self._measure = spaces, measure

    def locate(self, word: WordDrift, side: int, name: str | None) -> np.ndarray:
        space = self._spaces[side]
        return unit_rows(space.take([space.index[name or word.word]]))[0] @ self._transforms[side]

    @cached_property
    def _transforms(self) -> list[Any]:
        rows = self._measure.shared(self._spaces, anchors_needed(self._spaces)).rows
        pairs = zip(self._spaces, rows, strict=True)
        return [fit_alignment(space, self._spaces[-1], own, rows[-1])[0] for space, own in pairs]


def against_shuffles(real: Changes, shuffles: Sequence[Changes]) -> Excess:
    """A word is flagged if its score is above the threshold."""
    deals = [real, *shuffles]
    distances, rarity = _by_word(deals)
    # A shuffle evens out a word's frequencies. One that is rare in a real period is noisier than its shuffles show,
    # so each distance is first set against those of words that are as rare.
    usual, spread = _by_rarity(distances, rarity)
    excess = (distances - usual) / spread
    own, variance = _own_excess(excess)
    usual_elsewhere, others = _in_other_deals(usual)
    variance += (_DOUBT * (others > 0) * (usual - usual_elsewhere) / spread) ** 2
    scores = (excess - own) / np.sqrt(variance + _LEAST_SPREAD)
    words = len(real.shared.words)
    return Excess((usual + own * spread)[0, :words], scores[0, :words], float(np.nanmax(scores[1:])))


def _by_word(deals: Sequence[Changes]) -> tuple[np.ndarray, np.ndarray]:
    """Distances and rarities as deals x words, the first deal's words first. A word that a deal lacks has NaN."""
    columns: dict[str, int] = {}
    places = [[columns.setdefault(word, len(columns)) for word in deal.shared.words] for deal in deals]
    distances, rarity = np.full((2, len(deals), len(columns)), np.nan)
    for row, (deal, own) in enumerate(zip(deals, places, strict=True)):
        assert deal.frequencies is not None
        distances[row, own] = deal.distances
        rarity[row, own] = np.log((1 / deal.frequencies).sum(axis=0))  # Sampling variances add, and each goes as 1/n.
    return distances, rarity


def _by_rarity(distances: np.ndarray, rarity: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The median and the spread of the distances at each entry's rarity, interpolated between bands."""
    present = np.isfinite(rarity)
    x, y = rarity[present], distances[present]
    bands = np.array_split(np.argsort(x), np.clip(len(x) // len(rarity) // _WORDS_IN_A_BAND, 1, _MOST_BANDS))
    centres = [np.median(x[band]) for band in bands]
    medians = [np.median(y[band]) for band in bands]
    deviations = np.abs(y - np.interp(x, centres, medians))
    spreads = [max(deviations[band].mean(), _LEAST_SPREAD) for band in bands]
    return np.interp(rarity, centres, medians), np.interp(rarity, centres, spreads)


def _in_other_deals(values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For each entry, the mean of its word's entries in the other deals, and how many those are."""
    present, values = np.isfinite(values), np.nan_to_num(values)
    others = present.sum(axis=0) - present
    return (values.sum(axis=0) - values) / np.maximum(others, 1), others


def _own_excess(excess: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For each entry, what its word's other deals foretell, and the variance of one more deal round that."""
    (mean, others), (mean_square, _) = _in_other_deals(excess), _in_other_deals(excess**2)
    scatter, freedom = others * np.maximum(mean_square - mean**2, 0), np.maximum(others - 1, 0)
    typical = scatter.sum() / freedom.sum() if freedom.any() else np.nanvar(excess)
    variance = (scatter + _PRIOR_DEALS * typical) / (freedom + _PRIOR_DEALS) * (1 + 1 / np.maximum(others, 1))
    return mean, np.where(others > 0, variance, np.nanvar(excess))
