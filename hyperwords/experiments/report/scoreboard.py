"""The arithmetic under the tables: seeds averaged, the best configuration, and cross-validation."""

from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple, TypeVar

import numpy as np

from hyperwords.experiments.configuration import Configuration
from hyperwords.experiments.report.items import ALL, HALVES, Rescorer
from hyperwords.experiments.results import METRICS, Results, Run
from hyperwords.methods.records import METHODS

EITHER_RULE = ""  # As a column's metric, it leaves 3CosAdd or 3CosMul to be chosen like a setting.

Item = TypeVar("Item")
_Key = TypeVar("_Key", bound=Hashable)


class Column(NamedTuple):
    task: str
    metric: str


@dataclass(eq=False)
class Candidate:
    """One configuration, with all its seeds."""

    configuration: Configuration
    runs: list[Run]
    rescorer: Rescorer

    @property
    def method(self) -> str:
        return self.configuration.method

    @property
    def is_random(self) -> bool:
        """Whether the seed can change its scores. An SVD's only says where the solver starts."""
        return self.configuration.settings.draws or any(step.has_epochs for step in METHODS[self.method].step.chain())

    def value(self, name: str) -> Any:
        return getattr(self.configuration.settings, name)

    def score(self, columns: Sequence[Column]) -> float:
        """The mean over seeds and columns, by the better rule where there is a choice. NaN if a column has none."""
        return score_of(best_of([self], columns))

    def seed_scores(self, column: Column) -> list[float]:
        return [float(parts[ALL]) for parts in self.by_seed.get(column, {}).values()]

    @cached_property
    def by_seed(self) -> dict[Column, dict[Run, np.ndarray]]:
        """Each run's score on each part of the items."""
        scores: dict[Column, dict[Run, np.ndarray]] = {}
        for run in self.runs:
            for task, outcome in run.outcomes.items():
                for metric in outcome.values:
                    scores.setdefault(Column(task, metric), {})[run] = self.rescorer.on_parts(outcome, metric)
        return scores

    @cached_property
    def means(self) -> dict[Column, np.ndarray]:
        return {column: np.mean([*scores.values()], axis=0) for column, scores in self.by_seed.items()}


class Entry(NamedTuple):
    """One candidate by one rule, on one part of the items."""

    candidate: Candidate
    columns: tuple[Column, ...]
    part: int = ALL

    @property
    def score(self) -> float:
        return float(sum(self.candidate.means[column][self.part] for column in self.columns) / len(self.columns))

    @property
    def rule(self) -> str | None:
        return next((metric for _, metric in self.columns if metric in METRICS["analogy"]), None)

    def on(self, part: int) -> "Entry":
        return self._replace(part=part)


class Contender(NamedTuple):
    """One side of a comparison. Its score is the mean of its entries'."""

    entries: list[Entry]
    tried: int  # The number that they were chosen from.
    best: Entry  # Of those, the one that does best on all the items


class Scoreboard:
    def __init__(self, results: Results, rescorer: Rescorer | None = None) -> None:
        self.results, rescorer = results, rescorer or Rescorer(results.tasks)
        scored = grouped((run for run in results.runs if run.outcomes or run.tagging), lambda run: run.name)
        self.candidates = [Candidate(runs[0].configuration.without_seed(), runs, rescorer) for runs in scored.values()]
        every = (Column(name, metric) for name, task in results.tasks.items() for metric in METRICS[task.kind])
        self.columns = [column for column in every if any(column in each.by_seed for each in self.candidates)]

    @cached_property
    def headline(self) -> list[Column]:
        """A column for each task."""
        kinds = {task: self.results.tasks[task].kind for task, _ in self.columns}
        return [Column(task, EITHER_RULE if kind == "analogy" else "spearman") for task, kind in kinds.items()]

    @cached_property
    def deciding(self) -> list[Column]:
        """The headline columns that can be cross-validated. Half of a tiny set may have no correlation."""
        return [column for column in self.headline if cross_validate(self.candidates, [column])]

    @cached_property
    def by_size(self) -> dict[int, list[Candidate]]:
        """The candidates by the tokens that they were built from, most first."""
        return dict(sorted(grouped(self.candidates, lambda each: each.runs[0].tokens).items(), reverse=True))

    @cached_property
    def paths(self) -> list[str]:
        """Those that the sweep was given, which the report shows without their folders."""
        files = {str(file) for run in self.results.runs for file in run.configuration.settings.files()}
        return [self.results.grid, self.results.corpus, *self.results.tasks, *files]

    @property
    def main(self) -> list[Candidate]:
        """Those of the size of corpus on which most were tried."""
        return max(self.by_size.values(), key=len, default=[])

    def by_kind(self, columns: Iterable[Column]) -> dict[str, list[Column]]:
        return grouped(columns, lambda column: self.results.tasks[column.task].kind)


def by_rule(columns: Sequence[Column], rule: str) -> tuple[Column, ...]:
    return tuple(Column(task, rule if metric == EITHER_RULE else metric) for task, metric in columns)


def ranked(candidates: Iterable[Candidate], columns: Sequence[Column]) -> list[Entry]:
    """Each candidate by each rule for which it has a score, best first. Ties stay in the grid's order."""
    return sorted(_entries(candidates, columns, [ALL]), key=lambda entry: -entry.score)


def best_of(candidates: Iterable[Candidate], columns: Sequence[Column]) -> Contender | None:
    """The best on all the items, entered for the same items."""
    entries = ranked(candidates, columns)
    return Contender(entries[:1], len(entries), entries[0]) if entries else None


def cross_validate(candidates: Iterable[Candidate], columns: Sequence[Column]) -> Contender | None:
    """The best on each half, entered for the other half. None if no candidate has a score on both."""
    entries = _entries(candidates, columns, HALVES)

    def best_on(part: int) -> Entry:
        return max(entries, key=lambda entry: entry.on(part).score)

    if not entries:
        return None
    held_out = [best_on(tuned).on(other) for tuned, other in (HALVES, HALVES[::-1])]
    return Contender(held_out, len(entries), best_on(ALL))


def score_of(contender: Contender | None) -> float:
    return sum(entry.score for entry in contender.entries) / len(contender.entries) if contender else np.nan


def by_method(candidates: Iterable[Candidate]) -> dict[str, list[Candidate]]:
    return grouped(candidates, lambda candidate: candidate.method)


def grouped(items: Iterable[Item], key: Callable[[Item], _Key]) -> dict[_Key, list[Item]]:
    groups: dict[_Key, list[Item]] = {}
    for item in items:
        groups.setdefault(key(item), []).append(item)
    return groups


def _entries(candidates: Iterable[Candidate], columns: Sequence[Column], parts: Sequence[int]) -> list[Entry]:
    """Each candidate by each rule, if it has a score on these parts."""
    ways = dict.fromkeys(by_rule(columns, rule) for rule in METRICS["analogy"]) if columns else {}
    entries = (Entry(each, way) for each in candidates for way in ways if all(column in each.means for column in way))
    return [entry for entry in entries if not any(np.isnan(entry.on(part).score) for part in parts)]
