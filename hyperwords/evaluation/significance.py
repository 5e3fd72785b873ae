"""How far a score can be trusted: the percentile bootstrap over a test set's items (Efron & Tibshirani 1993).

Items that stand or fall together are drawn together, or the interval would be too narrow. `units` gives such items
one number.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

# A score as a function of how many times each item counts: (samples x items) weights give one score for each sample.
Measure = Callable[[np.ndarray], np.ndarray]

SAMPLES = 1_000
CONFIDENCE = 0.95
_WEIGHTS_AT_ONCE = 2**18


class Interval(NamedTuple):
    low: float
    high: float


class Difference(NamedTuple):
    """The first score less the second."""

    value: float
    interval: Interval
    p_value: float  # Two-sided, for the claim that there is no difference.


def bootstrap_interval(
    measure: Measure, items: np.ndarray, seed: int = 1, samples: int = SAMPLES, units: np.ndarray | None = None
) -> Interval:
    """The 95% interval of a score on the items that the mask `items` selects."""
    return _interval(_resampled(measure, items, seed, samples, units))


def paired_bootstrap(
    first: Measure,
    second: Measure,
    items: np.ndarray,
    seed: int = 1,
    samples: int = SAMPLES,
    units: np.ndarray | None = None,
) -> Difference:
    """Compare two scores on the same samples of the items, so that an item that is hard for both cancels out."""

    def difference(weights: np.ndarray) -> np.ndarray:
        return first(weights) - second(weights)

    differences = _resampled(difference, items, seed, samples, units)
    against = min(np.count_nonzero(differences <= 0), np.count_nonzero(differences >= 0))
    p_value = min(1.0, 2 * (int(against) + 1) / (len(differences) + 1))
    return Difference(float(difference(items[None].astype(float))[0]), _interval(differences), p_value)


def _resampled(measure: Measure, items: np.ndarray, seed: int, samples: int, units: np.ndarray | None) -> np.ndarray:
    """The scores of the samples that have one. A few pairs may all be drawn alike, and then have no correlation."""
    random, places = np.random.default_rng(seed), np.flatnonzero(items)
    distinct, unit_of = np.unique(places if units is None else units[places], return_inverse=True)
    step = max(1, _WEIGHTS_AT_ONCE // len(items))
    scores = np.empty(samples)
    for start in range(0, samples, step):
        draws = random.integers(len(distinct), size=(min(step, samples - start), len(distinct)))
        weights = np.zeros((len(draws), len(items)))
        weights[:, places] = [np.bincount(drawn, minlength=len(distinct))[unit_of] for drawn in draws]
        scores[start : start + step] = measure(weights)
    return scores[np.isfinite(scores)]


def _interval(scores: np.ndarray) -> Interval:
    if not len(scores):
        raise ValueError("no sample of these items has a score")
    return Interval(*np.quantile(scores, [(1 - CONFIDENCE) / 2, (1 + CONFIDENCE) / 2]).tolist())
