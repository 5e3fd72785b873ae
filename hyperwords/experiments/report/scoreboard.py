"""The arithmetic under the tables: seeds averaged, the best configuration, cross-validation and paired tests."""

from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple, TypeVar

import numpy as np

from hyperwords.evaluation.measures import accuracy, spearman
from hyperwords.evaluation.significance import Difference, Measure, paired_bootstrap
from hyperwords.experiments.configuration import Configuration
from hyperwords.experiments.results import METRICS, Results, Run

ALL, HALVES = 0, (1, 2)  # The parts of a task's items.

Item = TypeVar("Item")
Key = TypeVar("Key", bound=Hashable)


class Column(NamedTuple):
    task: str
    metric: str


@dataclass(eq=False)
class Candidate:
    """One configuration, with all its seeds."""

    configuration: Configuration
    runs: list[Run]
    by_seed: dict[Column, np.ndarray]  # Seeds x parts.

    @property
    def method(self) -> str:
        return self.configuration.method

    def value(self, name: str) -> Any:
        return getattr(self.configuration.settings, name)

    def score(self, columns: Sequence[Column], part: int = ALL) -> float:
        """The mean over seeds and columns. NaN if any column has no score."""
        means = [self._means[column][part] if column in self._means else np.nan for column in columns]
        return float(sum(means) / len(means)) if means else np.nan

    def spread(self, column: Column) -> float:
        """The standard deviation over seeds. NaN with fewer than two."""
        scores = self.by_seed.get(column, np.empty((0, 1)))[:, ALL]
        return float(scores.std(ddof=1)) if len(scores) > 1 else np.nan

    @cached_property
    def _means(self) -> dict[Column, np.ndarray]:
        return {column: scores.mean(axis=0) for column, scores in self.by_seed.items()}


# Who is scored on which part of the items. The score is the mean of the entries.
Entrant = list[tuple[Candidate, int]]


class Scoreboard:
    def __init__(self, results: Results) -> None:
        self.results = results
        self._parts = {name: split(task.items, task.units)[:, task.items] for name, task in results.tasks.items()}
        scored = grouped((run for run in results.runs if run.outcomes or run.tagging), lambda run: run.name)
        self.candidates = [self._candidate(runs) for runs in scored.values()]
        every = (Column(name, metric) for name, task in results.tasks.items() for metric in METRICS[task.kind])
        self.columns = [column for column in every if any(column in each.by_seed for each in self.candidates)]

    @cached_property
    def headline(self) -> list[Column]:
        """A column for each task. Analogies go by 3CosMul, unless that would leave some configurations out."""
        tasks = grouped(self.columns, lambda column: column.task).values()
        return [max(reversed(columns), key=lambda column: len(self._having(column))) for columns in tasks]

    @cached_property
    def deciding(self) -> list[Column]:
        """The headline columns that can be cross-validated. Half of a tiny set may have no correlation."""
        return [column for column in self.headline if cross_validate(self._having(column), [column])]

    @cached_property
    def by_size(self) -> dict[int, list[Candidate]]:
        """The candidates by the tokens that they were built from, most first."""
        return dict(sorted(grouped(self.candidates, lambda each: each.runs[0].tokens).items(), reverse=True))

    @property
    def main(self) -> list[Candidate]:
        """Those of the size of corpus on which most were tried."""
        return max(self.by_size.values(), key=len, default=[])

    def by_kind(self, columns: Iterable[Column]) -> dict[str, list[Column]]:
        return grouped(columns, lambda column: self.results.tasks[column.task].kind)

    def difference(
        self, first: Entrant, second: Entrant, columns: Sequence[Column], second_columns: Sequence[Column] = ()
    ) -> Difference:
        """The first's mean score less the second's, with both scored on the same resamplings of the items.

        `second_columns` gives the second other metrics of the same tasks.
        """
        tasks = [self.results.tasks[column.task] for column in columns]
        units = np.concatenate([task.units[task.items] * len(tasks) + at for at, task in enumerate(tasks)])
        measures = self._measure(first, columns), self._measure(second, second_columns or columns)
        return paired_bootstrap(*measures, np.ones(len(units), bool), units=units)

    def _measure(self, entrant: Entrant, columns: Sequence[Column]) -> Measure:
        ends = np.cumsum([self.results.tasks[column.task].items.sum() for column in columns])

        def measure(weights: np.ndarray) -> np.ndarray:
            scores = []
            for column, own in zip(columns, np.split(weights, ends[:-1], axis=1), strict=True):
                for candidate, part in entrant:
                    chosen = own * self._parts[column.task][part]
                    scores.append(np.mean([seed(chosen) for seed in _measures(candidate.runs, column)], axis=0))
            return np.mean(scores, axis=0)

        return measure

    def _candidate(self, runs: list[Run]) -> Candidate:
        columns = {
            Column(task, metric) for run in runs for task, each in run.outcomes.items() for metric in each.values
        }
        by_seed = {
            column: np.array([measure(self._parts[column.task]) for measure in _measures(runs, column)])
            for column in columns
        }
        return Candidate(runs[0].configuration.without_seed(), runs, by_seed)

    def _having(self, column: Column) -> list[Candidate]:
        return [candidate for candidate in self.candidates if column in candidate.by_seed]


def split(items: np.ndarray, units: np.ndarray) -> np.ndarray:
    """The weights of all the items, and of two halves drawn at random, since many sets are sorted by topic or score."""
    shuffled = np.random.default_rng(1).permutation(np.unique(units[items]))
    return np.array([items & np.isin(units, part) for part in (shuffled, shuffled[::2], shuffled[1::2])], float)


def ranked(candidates: Iterable[Candidate], columns: Sequence[Column], part: int = ALL) -> list[Candidate]:
    """Those that have a score, best first. Ties stay in the grid's order."""
    scores = {candidate: candidate.score(columns, part) for candidate in candidates}
    return sorted((each for each, score in scores.items() if np.isfinite(score)), key=lambda each: -scores[each])


def best_score(candidates: Iterable[Candidate], column: Column) -> float:
    return next((best.score([column]) for best in ranked(candidates, [column])), np.nan)


def cross_validate(candidates: Iterable[Candidate], columns: Sequence[Column]) -> Entrant:
    """The best on each half, entered for the other half. Empty if none has a score on both."""
    able = [each for each in candidates if np.isfinite([each.score(columns, half) for half in HALVES]).all()]
    return [(ranked(able, columns, tuned)[0], held) for tuned, held in (HALVES, HALVES[::-1])] if able else []


def score_of(entrant: Entrant, columns: Sequence[Column]) -> float:
    return float(np.mean([candidate.score(columns, part) for candidate, part in entrant])) if entrant else np.nan


def by_method(candidates: Iterable[Candidate]) -> dict[str, list[Candidate]]:
    return grouped(candidates, lambda candidate: candidate.method)


def grouped(items: Iterable[Item], key: Callable[[Item], Key]) -> dict[Key, list[Item]]:
    groups: dict[Key, list[Item]] = {}
    for item in items:
        groups.setdefault(key(item), []).append(item)
    return groups


def _measures(runs: list[Run], column: Column) -> list[Measure]:
    """Over the scored items alone. On a small corpus they are few, and the bootstrap is that much quicker."""
    outcomes = (run.outcomes[column.task] for run in runs if column.task in run.outcomes)
    found = ((each.values[column.metric], each.gold, each.scored) for each in outcomes if column.metric in each.values)
    return [accuracy(own[mask]) if gold is None else spearman(own[mask], gold[mask]) for own, gold, mask in found]
