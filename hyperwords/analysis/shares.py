"""A share in each group, with an interval that allows for mentions which come in bursts.

It serves a word's share of the tokens, and a sense's share of the mentions.
"""

from typing import NamedTuple

import numpy as np
from scipy.special import betaincinv, ndtri

from hyperwords.corpus.documents import Documents
from hyperwords.corpus.groups import MIN_UNITS, Groups, Units
from hyperwords.evaluation.significance import (
    ERROR_RATE,
    Interval,
    Variance,
    effective_number,
    jackknife_variance,
    margin,
)

KORN = (
    "Korn, E. L. and Graubard, B. I. (1998). Confidence intervals for proportions with small expected number of "
    "positive counts estimated from survey data. Survey Methodology 24(2), 193\u2013201."
)


class Share(NamedTuple):
    hits: int
    total: int
    units: int
    value: float  # NaN where the total is 0
    interval: Interval | None  # None with too few units


class MentionCounts:
    """`counts` has a row for each kind of mention, with how many are in each of the units' pieces."""

    def __init__(self, documents: Documents, units: Units, kinds: int = 1) -> None:
        self._documents, self._units = documents, units
        self.counts = np.zeros((kinds, len(units.codes)), np.int32)

    def add(self, places: np.ndarray, kinds: np.ndarray | int = 0) -> None:
        pieces = np.searchsorted(self._units.bounds, places, "right") - 1
        np.add.at(self.counts, (np.broadcast_to(kinds, pieces.shape), pieces), 1)

    def shares(self, hits: np.ndarray, totals: np.ndarray, groups: Groups | None = None) -> list[Share]:
        """One for each group, or else one for the whole corpus."""
        if groups is None:
            return shares_by_group(hits, totals, self._units.codes, np.zeros(len(hits), np.int8), 1)
        documents = self._documents.at(self._units.bounds[:-1]).clip(max=len(groups.codes) - 1)
        return shares_by_group(hits, totals, self._units.codes, groups.codes[documents], len(groups.names))


def shares_by_group(
    hits: np.ndarray, totals: np.ndarray, units: np.ndarray, groups: np.ndarray, count: int
) -> list[Share]:
    """Each item, such as a document, has some hits among its total, a unit, and one of `count` groups or -1.

    The interval is Clopper and Pearson's, for as many independent trials as the group is worth (Korn & Graubard 1998).
    Leaving out each unit in turn says how many those are. A group may by chance have none of the units that dwell
    on a word, so its units are taken to differ at least as much as those of the groups do on average.
    """
    counted = (groups >= 0) & (totals > 0)
    width = int(units.max(initial=0)) + 1
    cells, which = np.unique(groups[counted].astype(np.int64) * width + units[counted], return_inverse=True)
    cuts = np.searchsorted(cells // width, np.arange(1, count))
    sums = (np.split(np.bincount(which, each[counted], len(cells)), cuts) for each in (hits, totals))
    own = list(zip(*sums, strict=True))
    effects = [_design_effect(*each) for each in own]
    crowding = np.array([sizes @ sizes / max(sizes.sum(), 1) - 1 for _, sizes in own])
    weights = np.array([effective_number(sizes) - 1 if len(sizes) else 0 for _, sizes in own]) * np.isfinite(effects)
    # The correlation of the trials within a unit
    usual = weights @ (np.nan_to_num(effects) - 1) / (weights @ crowding) if weights @ crowding > 0 else 1
    larger = np.fmax(effects, 1 + np.clip(usual, 0, 1) * crowding)
    # What each group says of the correlation serves them all, so they share their degrees of freedom too.
    student = margin([Variance(1.0, max(weights.sum(), MIN_UNITS - 1))]) / ndtri(1 - ERROR_RATE / 2)
    return [_share(found, sizes, effect * student**2) for (found, sizes), effect in zip(own, larger, strict=True)]


def _design_effect(hits: np.ndarray, totals: np.ndarray) -> float:
    """How many times larger the share's variance is than it would be for independent trials."""
    if len(hits) < MIN_UNITS or not 0 < (share := hits.sum() / totals.sum()) < 1:
        return np.nan
    variance = jackknife_variance((hits.sum() - hits) / (totals.sum() - totals))
    return float(variance.value * totals.sum() / (share * (1 - share)))


def _share(hits: np.ndarray, totals: np.ndarray, effect: float) -> Share:
    figures = int(hits.sum()), int(totals.sum()), len(hits)
    share = figures[0] / figures[1] if figures[1] else np.nan
    if len(hits) < MIN_UNITS:
        return Share(*figures, share, None)
    trials = totals.sum() / effect
    successes, failures = share * trials, (1 - share) * trials
    low = betaincinv(successes, failures + 1, ERROR_RATE / 2) if share > 0 else 0
    high = betaincinv(successes + 1, failures, 1 - ERROR_RATE / 2) if share < 1 else 1
    return Share(*figures, share, Interval(float(low), float(high)))
