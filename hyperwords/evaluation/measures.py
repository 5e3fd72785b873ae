"""The scores, as functions of each item's weight. A fold, a section and a bootstrap sample are all just weights."""

import numpy as np

from hyperwords.evaluation.significance import Measure


def accuracy(right: np.ndarray) -> Measure:
    """The share of the items that are right. NaN where there are none."""

    def measure(weights: np.ndarray) -> np.ndarray:
        with np.errstate(invalid="ignore"):
            return (weights * right).sum(axis=1) / weights.sum(axis=1)

    return measure


def spearman(predicted: np.ndarray, gold: np.ndarray) -> Measure:
    """Spearman's rho with ties averaged. NaN where either side is constant."""

    def measure(weights: np.ndarray) -> np.ndarray:
        x, y = _centred_ranks(predicted, weights), _centred_ranks(gold, weights)
        xy, xx, yy = ((weights * product).sum(axis=1) for product in (x * y, x * x, y * y))
        with np.errstate(invalid="ignore"):
            return xy / np.sqrt(xx * yy)

    return measure


def _centred_ranks(values: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Each value's mean rank less the mean of all ranks, were each item repeated as often as its weight says."""
    _, tie, sizes = np.unique(values, return_inverse=True, return_counts=True)
    tied = np.add.reduceat(weights[:, np.argsort(tie)], np.cumsum(sizes) - sizes, axis=1)
    up_to = np.cumsum(tied, axis=1)
    return (up_to - (tied + up_to[:, -1:]) / 2)[:, tie]
