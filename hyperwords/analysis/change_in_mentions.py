"""Change from one space: a word has changed if the contexts of its mentions differ between the periods.

No shuffle needs new vectors, so each costs one small product for a word.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np
from scipy.special import xlogy

from hyperwords.analysis.contexts import WeightedContexts
from hyperwords.analysis.mentions import Mentions, Query, draws_at, sampled_mentions, sum_by
from hyperwords.analysis.periods import Periods
from hyperwords.analysis.word_change import Control, Drift, Turnover, Use, WordDrift, listing_order
from hyperwords.corpus.groups import MIN_UNITS
from hyperwords.corpus.printed import Quotation
from hyperwords.errors import InputError
from hyperwords.evaluation.significance import ERROR_RATE
from hyperwords.formats.arrays import unit_rows
from hyperwords.native.threads import ordered_map
from hyperwords.progress import progress
from hyperwords.vectors.word_vectors import WordVectors

SHUFFLES = 199
FEWEST_SHUFFLES = round(1 / ERROR_RATE) - 1

_WINDOW = 10
DIMENSIONS = 100  # The principal ones. The others add time, and no power.
_WHITENING = 0.5  # Otherwise a few broad topics would decide every distance.
_ENOUGH_MENTIONS = 1_000  # Of a word, outside the period that has most. Of more, a sample is taken.
_MOST_MENTIONS = 20_000
_BYTES_FOR_A_MENTION = 300
_BACKGROUND_MENTIONS = 120_000
_MIDDLING = 5e-4  # A word counts in the background as if it had at most this share of the tokens.
_PRIOR_MENTIONS = 100  # Of its period's, in the background of a share, which may have few of its own
_AGREEMENT = 0.2  # The correlation of one unit's mentions. However many they are, they are worth five at most.
_LARGEST_SHARE = 0.2  # Of a side's mentions, for which one unit may count in a distance
_TESTED_CUTS = 4
_TURNOVER = 20  # How many times as frequent a word becomes when it arrives
_MOST_TURNOVERS = 10
_WORDS_SHOWN = 6


class _Sample(NamedTuple):
    """Some or all of one word's mentions."""

    starts: np.ndarray
    stops: np.ndarray
    shares: np.ndarray
    around: np.ndarray

    def take(self, which: np.ndarray) -> "_Sample":
        return _Sample(*(each.take(which, axis=0) for each in self))

    def with_contexts(self) -> "_Sample":
        """Those that have a known word near them."""
        return self.take(np.flatnonzero(self.around.max(axis=1) >= 0))


class _Pooled(NamedTuple):
    """A word's mentions, by the shares that hold any."""

    shares: np.ndarray
    mentions: np.ndarray
    means: np.ndarray


class _Measured(NamedTuple):
    division: int  # Where the word differs most, or -1 if none has it on both sides
    distance: float
    expected: float
    scores: np.ndarray  # In the real deal and in each shuffle


def compare_mentions(
    vectors: WordVectors,
    periods: Periods,
    queries: Sequence[Query],
    top: int,
    min_count: int,
    restrict: int | None,
    shuffles: int,
    seed: int,
) -> Drift:
    """All words that are frequent enough are tested, since the false discovery rate is that of them all."""
    deals, too_few = periods.deals(shuffles, seed), periods.why_too_few() if shuffles else None
    if shuffles and not too_few and len(deals) <= FEWEST_SHUFFLES:
        too_few = f"{periods.units} are too few, as they divide in only {len(deals) - 1} other ways"
    comparison = _Comparison(vectors, periods, deals[:1] if too_few else deals, max(min_count, 1), seed)
    ids = comparison.frequent_ids()[:restrict]
    if not len(ids) and not queries:
        problem = f"no word has {min_count:,} mentions in two periods"
        raise InputError(periods.corpus.name, f"{problem}; lower --min-count, or use more text")
    asked = {query.terms[0]: comparison.sample_of(query) for query in queries}
    names = [periods.corpus.words[each] for each in ids.tolist()]
    ids = ids[[name not in asked for name in names]] if len(ids) else ids
    with progress("comparing words", len(ids), "words") as advance:
        measured = [comparison.measure(*each) for each in asked.values()]
        for each in ordered_map(lambda pair: comparison.measure(*pair), comparison.samples(ids), comparison.threads):
            measured.append(each)
            advance(1)

    scores, distances = np.array([each.scores for each in measured]), np.array([each.distance for each in measured])
    control = None
    if shuffles and not too_few:
        threshold = discovery_threshold(scores)
        control = Control(len(deals) - 1, ERROR_RATE, threshold, int((scores[:, 0] >= threshold).sum()))
    flagged = scores[:, 0] >= (control.threshold if control else np.inf)
    if asked:
        listed = zip(range(len(asked)), asked, asked.values(), strict=True)
    else:
        order = listing_order(distances, scores[:, 0], flagged)[:top]
        order = order[np.isfinite(distances[order])]
        listed = zip(order, (names[at] for at in order), comparison.samples(ids[order]), strict=True)
    described, means = [], {}
    for at, name, (sample, counts) in listed:
        word, means[name] = comparison.describe(name, sample, counts, measured[at])
        described.append(replace(word, flagged=bool(flagged[at]) if control else None))
    arrived, vanished = ([], []) if asked else comparison.turnovers(min(top, _MOST_TURNOVERS))
    near = {name for word in described for use in word.sides for name in use.neighbours}
    return Drift(
        words=described,
        compared=int(np.isfinite(distances).sum()),
        measure="mentions",
        control=control,
        too_few=too_few,
        arrived=arrived,
        vanished=vanished,
        _locate=partial(_locate, means, comparison.vectors_of(near)),
    )


def discovery_threshold(scores: np.ndarray) -> float:
    """The lowest score at which chance accounts for no more than `ERROR_RATE` of the words that reach it.

    `scores` has a row for each word, with the real deal first. The deals together say how many words reach a score by
    chance. Words depend on one another, so the real deal must also stand out among the deals as a whole. Then where
    nothing changed, the chance of any flag at all is within the rate too.
    """
    ranked = -np.sort(-scores[np.isfinite(scores[:, 0])], axis=0)
    if not ranked.size:
        return np.inf
    by_chance = (ranked.size - np.searchsorted(np.sort(ranked, axis=None), ranked)) / ranked.shape[1]
    rates = by_chance / np.arange(1, len(ranked) + 1)[:, None]
    lowest, passing = rates.min(axis=0), ranked[rates[:, 0] <= ERROR_RATE, 0]
    return float(passing.min(initial=np.inf)) if (lowest <= lowest[0]).mean() <= ERROR_RATE else np.inf


def difference_ratios(means: np.ndarray, weights: np.ndarray, later: np.ndarray) -> np.ndarray:
    """For each row of `later`, the squared difference of the two sides' weighted means, over what noise would give.

    It is near 1 wherever the sides agree, however unequal the units are, and one unit alone cannot raise it. It is
    NaN where a side has too few of them.
    """
    centred = means - weights @ means / weights.sum()
    after = later * weights
    before = weights - after
    enough = np.abs(later.sum(axis=-1) - len(weights) / 2) <= len(weights) / 2 - MIN_UNITS
    with np.errstate(invalid="ignore", divide="ignore"):
        contrasts = after / after.sum(axis=-1, keepdims=True) - before / before.sum(axis=-1, keepdims=True)
        differences = contrasts @ centred
        ratios = _squares(differences) / ((contrasts * contrasts) @ _squares(centred))
    return np.where(enough, ratios, np.nan)


class _Comparison:
    """A division parts the periods in two: those before a date and after it, or one group and the rest.

    Attributes:
        divisions: For each, whether each period is on its later side.
        counts: For the ids that are frequent enough to matter, their mentions in each period.
    """

    def __init__(self, vectors: WordVectors, periods: Periods, deals: np.ndarray, min_count: int, seed: int) -> None:
        self.periods, self.corpus, self.min_count, self.seed = periods, periods.corpus, min_count, seed
        self.threads, self.contexts = self.corpus.runtime.threads, WeightedContexts(vectors, self.corpus, _WINDOW)
        self.contexts.table = unit_rows(self.contexts.table @ self.contexts.whitening(_WHITENING)[:, :DIMENSIONS])
        self._has_vector = np.isin(np.arange(len(self.corpus.counts)), self.contexts.ids)
        self.counts = periods.counts(min_count)
        self._of_periods, self._of_shares = self._backgrounds()
        every = np.arange(len(periods))
        self.divisions = every >= every[1:, None] if periods.ordered or len(every) == 2 else every == every[:, None]
        self._later = self._tested_divisions()[:, deals].transpose(2, 0, 1).copy()  # shares x divisions x deals

    def frequent_ids(self) -> np.ndarray:
        """The words that are frequent enough on both sides of some division."""
        after = self.counts @ self.divisions.T.astype(np.int32)
        fewer = np.minimum(after, self.counts.sum(axis=1, keepdims=True) - after)
        return np.flatnonzero((fewer >= self.min_count).any(axis=1) & self._has_vector[: len(fewer)])

    def samples(self, ids: np.ndarray) -> Iterator[tuple[_Sample, np.ndarray]]:
        """Each word's mentions and its counts. A pass over the corpus serves as many words as the memory holds."""
        chances = _chances(self.counts[ids])
        room = max(self.corpus.runtime.memory // 4 // _BYTES_FOR_A_MENTION, _MOST_MENTIONS)
        passes = (chances * self.counts[ids].sum(axis=1)).cumsum() // room
        for own in (np.flatnonzero(passes == each) for each in np.unique(passes)):
            wanted, places = np.zeros(len(self.corpus.counts)), np.zeros(len(self.corpus.counts), np.int32)
            wanted[ids[own]], places[ids[own]] = chances[own], np.arange(len(own))
            found = Mentions.joined(map(self._in_periods, sampled_mentions(self.corpus, wanted, self.seed)))
            whole = self._sample(found)
            kept = np.flatnonzero(whole.around.max(axis=1) >= 0)
            words = places[found.ids[kept]]
            parts = np.split(
                kept[np.argsort(words, kind="stable")], np.bincount(words, minlength=len(own)).cumsum()[:-1]
            )
            yield from zip(map(whole.take, parts), self.counts[ids[own]], strict=True)

    def sample_of(self, query: Query) -> tuple[_Sample, np.ndarray]:
        """The same for a word, a phrase or a pattern that was typed."""
        counts = np.zeros(len(self.periods), np.int64)
        for batch in map(self._in_periods, query.mentions()):
            counts += np.bincount(self.periods.codes[batch.documents], minlength=len(counts))
        drawn = (batch.take(draws_at(batch.starts, self.seed) < _chances(counts)) for batch in query.mentions())
        return self._sample(self._in_periods(Mentions.joined(drawn))).with_contexts(), counts

    def measure(self, sample: _Sample, counts: np.ndarray) -> _Measured:
        pooled = self._pooled(sample)
        division, scores = self._division(pooled, counts), np.full(self._later.shape[2], np.nan, np.float32)
        if division < 0:
            return _Measured(division, np.nan, np.nan, scores)
        later = self.divisions[division][self.periods.shares.periods[pooled.shares]]
        (before, noise), (after, more_noise) = _mean(pooled, ~later), _mean(pooled, later)
        expected = (noise + more_noise) / (_squares(before) + _squares(after))
        return _Measured(division, _distance(before, after), float(expected), self._scores(pooled, scores))

    def describe(
        self, name: str, sample: _Sample, counts: np.ndarray, measured: _Measured
    ) -> tuple[WordDrift, np.ndarray]:
        """The word in each period and on each side of its change, and its mean mention on the two sides."""
        names = self.periods.names
        pooled, periods = self._pooled(sample), self.periods.shares.periods

        def mean_in(chosen: np.ndarray) -> np.ndarray:
            return _mean(pooled, chosen[periods[pooled.shares]])[0]

        def use(chosen: np.ndarray, label: str, first: np.ndarray, is_quoted: bool = False) -> Use:
            inside = np.flatnonzero(chosen[periods[sample.shares]])
            if not len(inside):
                return Use(label, int(counts[chosen].sum()), np.nan, [])
            mean, own = mean_in(chosen), sample.take(inside)
            direction = 2 * unit_rows(mean) - unit_rows(mean_in(~chosen))  # What is usual here, and not elsewhere
            words = self.contexts.typical_words(own.around, own.shares, direction, _WORDS_SHOWN)
            quotation = self._quotation(own, direction) if is_quoted else None
            return Use(label, int(counts[chosen].sum()), _distance(first, mean), words, quotation)

        alone = np.eye(len(names), dtype=bool)
        first = mean_in(alone[periods[pooled.shares].min(initial=len(names) - 1)])
        uses = [use(chosen, label, first) for chosen, label in zip(alone, names, strict=True)]
        word = WordDrift(name, measured.distance, uses, measured.expected, float(measured.scores[0]))
        if measured.division < 0:
            return word, first
        later = self.divisions[measured.division]
        before, after = (use(side, self._label(side), mean_in(~later), is_quoted=True) for side in (~later, later))
        when = names[later.argmax()] if self.periods.ordered else None
        return replace(word, when=when, before=before, after=after), np.array([mean_in(~later), mean_in(later)])

    def turnovers(self, top: int) -> tuple[list[Turnover], list[Turnover]]:
        """The words that arrived, and those that vanished. Among groups that have no order, all are in the first."""
        if self.periods.ordered:
            return self._turnovers(self.divisions, top), self._turnovers(~self.divisions, top)
        return self._turnovers(np.eye(len(self.periods), dtype=bool), top), []

    def vectors_of(self, words: set[str]) -> dict[str, np.ndarray]:
        names = self.corpus.words.take(self.contexts.ids)
        return {name: vector.copy() for name, vector in zip(names, self.contexts.table, strict=True) if name in words}

    def _turnovers(self, sides: np.ndarray, top: int) -> list[Turnover]:
        """Ranked by the likelihood ratio of their counts. A word of one or two documents has not arrived."""
        best, chosen = np.zeros(len(self.counts)), np.zeros(len(self.counts), np.int64)
        totals = self.counts.sum(axis=1)
        for at, side in enumerate(sides):
            here, share = self.counts[:, side].sum(axis=1), self.periods.tokens[side].sum() / self.periods.tokens.sum()
            elsewhere, due = totals - here, here * (1 - share) / max(share, 1e-12)
            is_new = (np.minimum(here, due) >= self.min_count) & (_TURNOVER * elsewhere <= due)
            with np.errstate(invalid="ignore", divide="ignore"):
                ratio = xlogy(here, here / (totals * share)) + xlogy(elsewhere, elsewhere / (totals * (1 - share)))
            is_better = is_new & (ratio > best)
            best[is_better], chosen[is_better] = ratio[is_better], at
        ids, found = np.argsort(-best, kind="stable")[: min(np.count_nonzero(best), 20 * top)], []
        for word, (sample, counts) in zip(ids.tolist(), self.samples(ids), strict=True):
            side, shares = sides[chosen[word]], self.periods.shares
            if len(np.unique(shares.units[sample.shares[side[shares.periods[sample.shares]]]])) >= MIN_UNITS:
                figures = int(counts[side].sum()), int(counts[~side].sum())
                found.append(Turnover(self.corpus.words[word], self._label(side), *figures))
        return found[:top]

    def _quotation(self, sample: _Sample, direction: np.ndarray) -> Quotation:
        best = self.contexts.most_typical(sample.around, self.contexts.vectors(sample.around) @ direction)[:1]
        return next(self.corpus.quote(sample.starts[best], sample.stops[best]))

    def _label(self, side: np.ndarray) -> str:
        names = [self.periods.names[at] for at in np.flatnonzero(side)]
        if len(names) == 1:
            return names[0]
        if not self.periods.ordered:
            return "the others"
        years = [re.fullmatch(r"(\d+)-(\d+)", name) for name in (names[0], names[-1])]
        return f"{years[0][1]}-{years[1][2]}" if years[0] and years[1] else f"{names[0]} to {names[-1]}"

    def _backgrounds(self) -> tuple[np.ndarray, np.ndarray]:
        """The mean mention in each period and in each share. What changed for every word is no change of this one."""
        chances = np.minimum(1, _MIDDLING * len(self.corpus.ids) / self.corpus.counts) * self._has_vector
        expected = self.periods.tokens * (chances @ self.corpus.counts) / len(self.corpus.ids)
        kept = np.minimum(1, _BACKGROUND_MENTIONS / len(self.periods) / np.maximum(expected, 1))
        periods = self.periods.shares.periods
        sums, sizes = np.zeros((len(periods), self.contexts.table.shape[1]), np.float32), np.zeros_like(periods, "f4")
        for batch in map(self._in_periods, sampled_mentions(self.corpus, chances * kept.max(), self.seed + 1)):
            drawn = draws_at(batch.starts, self.seed + 2) * kept.max() < kept[self.periods.codes[batch.documents]]
            sample = self._sample(batch.take(drawn)).with_contexts()
            shares, mentions, own = self._sums(sample)
            sums[shares] += own
            sizes[shares] += mentions
        of_periods = sum_by(periods, sums, len(kept)) / np.maximum(sum_by(periods, sizes, len(kept)), 1)[:, None]
        return of_periods, (sums + _PRIOR_MENTIONS * of_periods[periods]) / (sizes[:, None] + _PRIOR_MENTIONS)

    def _tested_divisions(self) -> np.ndarray:
        """Of many dates, a few that are spread through the text. A change at any other shows at one of these."""
        if not self.periods.ordered or len(self.divisions) <= _TESTED_CUTS:
            return self.divisions
        later = self.divisions @ self.periods.tokens / self.periods.tokens.sum()
        wanted = (np.arange(_TESTED_CUTS) + 0.5) / _TESTED_CUTS
        return self.divisions[np.unique(np.abs(later - wanted[:, None]).argmin(axis=1))]

    def _in_periods(self, mentions: Mentions) -> Mentions:
        return mentions.take(self.periods.codes[mentions.documents] >= 0)

    def _sample(self, mentions: Mentions) -> _Sample:
        around = np.empty((len(mentions), 2 * _WINDOW), np.int32)
        for at, batch in enumerate(mentions.batches(2**14)):
            around[at * 2**14 :][: len(batch)] = self.contexts.around(batch)
        return _Sample(mentions.starts, mentions.stops, self.periods.shares_at(mentions.starts), around)

    def _sums(self, sample: _Sample) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The shares that hold any of the mentions, how many each has, and the sum of their vectors."""
        mentions = np.bincount(sample.shares)
        shares, places = np.flatnonzero(mentions), np.cumsum(mentions > 0) - 1
        sums = self.contexts.sums(sample.around, places[sample.shares], len(shares))
        return shares, mentions[shares].astype(np.float32), sums

    def _pooled(self, sample: _Sample) -> _Pooled:
        shares, mentions, sums = self._sums(sample)
        return _Pooled(
            shares, mentions, sums / mentions[:, None] - self._of_periods[self.periods.shares.periods[shares]]
        )

    def _residuals(self, pooled: _Pooled, weights: np.ndarray) -> np.ndarray:
        """The means, less as much of their shares' backgrounds as this word follows.

        To take all of it would give a word that does not follow it a difference, which no shuffle would have.
        """
        means = pooled.means + self._of_periods[self.periods.shares.periods[pooled.shares]]
        backgrounds = self._of_shares[pooled.shares]
        backgrounds -= weights @ backgrounds / weights.sum()
        slope = np.vdot(means, weights[:, None] * backgrounds) / max(weights @ _squares(backgrounds), 1e-12)
        return means - min(max(slope, 0), 1) * backgrounds

    def _division(self, pooled: _Pooled, counts: np.ndarray) -> int:
        """The one that explains most of how the word varies, of those that leave it enough mentions on each side."""
        later = self.divisions[:, self.periods.shares.periods[pooled.shares]]
        possible = later.any(axis=1) & ~later.all(axis=1)
        if not possible.any() or len(later) == 1:
            return 0 if possible.any() else -1
        fewer = np.minimum(self.divisions @ counts, ~self.divisions @ counts) * possible
        weights = _weights(pooled.mentions)
        after, centred = later * weights, pooled.means - weights @ pooled.means / weights.sum()
        sizes = after.sum(axis=1)
        explained = _squares(after @ centred) / np.maximum(sizes * (weights.sum() - sizes), 1e-9)
        return int(np.where(fewer >= min(self.min_count, fewer.max()), explained, -1).argmax())

    def _scores(self, pooled: _Pooled, untested: np.ndarray) -> np.ndarray:
        """In each deal, the largest of the ratios, in standard deviations of this word's own."""
        later = self._later[pooled.shares].reshape(len(pooled.shares), -1).T
        weights = _weights(pooled.mentions)
        ratios = difference_ratios(self._residuals(pooled, weights), weights, later).reshape(self._later.shape[1:])
        ratios = np.cbrt(np.fmax.reduce(ratios, axis=0))  # The cube root of a chi-square is nearly normal.
        possible = ratios[1:][np.isfinite(ratios[1:])]
        if np.isnan(ratios[0]) or len(possible) < FEWEST_SHUFFLES or not possible.std():
            return untested
        # The real deal was one that could be tested, so only such shuffles may stand for it.
        ratios[1:] = np.resize(possible, len(ratios) - 1)
        squares, others = (ratios - ratios.mean()) ** 2, len(ratios) - 1
        elsewhere = squares.sum() - squares * len(ratios) / others  # The scatter of all deals but this one
        return (ratios - ratios.mean()) / np.sqrt(np.maximum(elsewhere, 1e-12) / others)


def _chances(counts: np.ndarray) -> np.ndarray:
    total = counts.sum(axis=-1)
    rest = total - counts.max(axis=-1)
    return np.minimum(_ENOUGH_MENTIONS / np.maximum(rest, _ENOUGH_MENTIONS), _MOST_MENTIONS / np.maximum(total, 1))


def _weights(mentions: np.ndarray) -> np.ndarray:
    return mentions / (1 + _AGREEMENT * (mentions - 1))


def _mean(pooled: _Pooled, chosen: np.ndarray) -> tuple[np.ndarray, float]:
    """The mean mention in some of the shares, and the squared error that it has by chance."""
    mentions, means = pooled.mentions[chosen], pooled.means[chosen]
    weights = np.minimum(mentions, max(1, _LARGEST_SHARE * mentions.sum()))
    weights = weights / max(weights.sum(), 1)
    mean = weights @ means
    return mean, float(weights**2 @ _squares(means - mean) / (1 - weights @ weights)) if len(weights) > 1 else np.nan


def _distance(first: np.ndarray, second: np.ndarray) -> float:
    """For vectors of one length, it is 1 less their cosine. It also grows where a word's use narrows or widens."""
    return float(_squares(first - second) / max(_squares(first) + _squares(second), 1e-12))


def _squares(vectors: np.ndarray) -> np.ndarray:
    return np.einsum("...i,...i", vectors, vectors)


def _locate(
    means: dict[str, np.ndarray], others: dict[str, np.ndarray], word: WordDrift, side: int, name: str | None
) -> np.ndarray:
    return means[word.word][side] if name is None else others[name]
