"""How far a number can be trusted: the error rate, the interval, the bootstrap and the jackknife.

Items that stand or fall together are resampled together, or an interval would be too narrow. `units` gives such items
one number.

The percentile bootstrap (Efron & Tibshirani 1993) serves a score on a test set. Its 1,000 samples cannot see the far
tails that many comparisons call for, and it is too narrow with few units. There, each source of chance gives a
variance, and their sum is read against Student's t.
"""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np

from hyperwords.corpus.groups import MIN_UNITS

# A score as a function of how many times each item counts: (samples x items) weights give one score for each sample.
Measure = Callable[[np.ndarray], np.ndarray]

ERROR_RATE = 0.05  # Of every test and interval
CONFIDENCE = 1 - ERROR_RATE
SAMPLES = 1_000
_WEIGHTS_AT_ONCE = 2**18
_MOST_LEFT_OUT = 100  # Groups of items, for the jackknife


class Interval(NamedTuple):
    low: float
    high: float


class Difference(NamedTuple):
    """The first score less the second."""

    value: float
    interval: Interval
    p_value: float  # Two-sided, for the claim that there is no difference.


class Variance(NamedTuple):
    value: Any  # A number, or an array for several scores at once
    degrees_of_freedom: float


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


def jackknife_weights(units: np.ndarray) -> np.ndarray:
    """Groups x items: each row leaves out one random group of the items. Items of one unit are in one group."""
    distinct, unit_of = np.unique(units, return_inverse=True)
    groups = min(len(distinct), _MOST_LEFT_OUT)
    group_of = np.random.default_rng(2).permutation(len(distinct))[unit_of] % groups
    return (group_of != np.arange(groups)[:, None]).astype(float)


def jackknife_variance(scores: np.ndarray) -> Variance:
    """The variance of a score, from its values along the last axis: one without each unit in turn."""
    freedom = scores.shape[-1] - 1
    return Variance(scores.var(axis=-1) * freedom, freedom)


def variance_of_mean(scores: np.ndarray) -> Variance:
    """From two or more independent scores."""
    return Variance(float(scores.var(ddof=1)) / len(scores), len(scores) - 1)


def margin(variances: Sequence[Variance], tail: float = ERROR_RATE / 2) -> Any:
    """How far above the truth chance takes a score, with the probability `tail` (Welch and Satterthwaite).

    It is infinite if a variance could not be estimated.
    """
    from scipy.special import stdtrit  # Slow to import, and no query needs it

    total = np.asarray(sum(each.value for each in variances), float)
    with np.errstate(invalid="ignore", divide="ignore"):
        freedom = 1 / sum((each.value / total) ** 2 / each.degrees_of_freedom for each in variances)
    return np.select([total > 0, total == 0], [-stdtrit(freedom, tail) * np.sqrt(total), 0], np.inf)[()]


def mean_and_interval(values: np.ndarray, weights: np.ndarray, units: np.ndarray) -> tuple[float, Interval | None]:
    """A weighted mean, with the jackknife's interval. There is none with too few units."""
    units = np.unique(units, return_inverse=True)[1]
    sums, sizes = np.bincount(units, values * weights), np.bincount(units, weights)
    mean = float(sums.sum() / sizes.sum())
    if len(sizes) < MIN_UNITS:
        return mean, None
    variance = jackknife_variance((sums.sum() - sums) / (sizes.sum() - sizes))
    # Where a unit's values are alike, it adds variance as the square of its size.
    reach = float(margin([variance._replace(degrees_of_freedom=max(effective_number(sizes**2) - 1, 1))]))
    return mean, Interval(mean - reach, mean + reach)


def effective_number(weights: np.ndarray) -> float:
    """How many equal weights these are worth (Kish 1965)."""
    return float(weights.sum() ** 2 / (weights**2).sum())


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
    return Interval(*np.quantile(scores, [ERROR_RATE / 2, 1 - ERROR_RATE / 2]).tolist())
