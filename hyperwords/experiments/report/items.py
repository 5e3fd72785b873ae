"""A run's scores on parts of the test items: the two halves that tuning takes, and the jackknife's samples."""

from collections.abc import Mapping
from functools import cache

import numpy as np

from hyperwords.evaluation.measures import accuracy, spearman
from hyperwords.evaluation.significance import Measure, jackknife_weights
from hyperwords.experiments.results import Outcome, TaskItems

ALL, HALVES = 0, (1, 2)  # The parts of a task's items.


class Rescorer:
    """Every run gets the same parts, so that an item that is hard for two runs cancels out of their difference."""

    def __init__(self, tasks: Mapping[str, TaskItems]) -> None:
        self._parts = {name: split(task.items, task.units)[:, task.items] for name, task in tasks.items()}
        self._samples = {name: jackknife_weights(task.units[task.items]) for name, task in tasks.items()}
        self.on_parts, self.on_samples = cache(self._on_parts), cache(self._on_samples)

    def _on_parts(self, outcome: Outcome, metric: str) -> np.ndarray:
        return _measure(outcome, metric)(self._parts[outcome.task])

    def _on_samples(self, outcome: Outcome, metric: str, part: int) -> np.ndarray:
        return _measure(outcome, metric)(self._samples[outcome.task] * self._parts[outcome.task][part])


def split(items: np.ndarray, units: np.ndarray) -> np.ndarray:
    """The weights of all the items, and of two halves drawn at random, since many sets are sorted by topic or score."""
    shuffled = np.random.default_rng(1).permutation(np.unique(units[items]))
    return np.array([items & np.isin(units, part) for part in (shuffled, shuffled[::2], shuffled[1::2])], float)


def _measure(outcome: Outcome, metric: str) -> Measure:
    """Over the scored items alone. On a small corpus they are few, and scoring is that much quicker."""
    values = outcome.values[metric][outcome.scored]
    return accuracy(values) if outcome.gold is None else spearman(values, outcome.gold[outcome.scored])
