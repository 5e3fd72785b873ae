"""Whether a lead is more than chance: the choice of items, the seeds, and the luck of the best among many.

A report may give a false verdict with the probability ERROR_RATE. That is divided among its sections, then among their
comparisons, and last among all the configurations that were tried for either side (Bonferroni). Held-out halves do
not spare us the last step: both halves have the same seeds, and the luckiest configuration tends to win both.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from hyperwords.evaluation.significance import ERROR_RATE, Variance, jackknife_variance, margin, variance_of_mean
from hyperwords.experiments.report.scoreboard import Column, Contender, Entry, grouped, score_of

ADVICE_RATE = ERROR_RATE / 2
SECTION_RATE = ERROR_RATE / 8  # For each of the four other sections that give verdicts.

_FEWEST_UNITS = 20  # Fewer items may all agree by chance, and then show no variance.
_ROUNDING = 1e-12


class Lead(NamedTuple):
    """The first score less the second."""

    value: float
    margin: float
    seeds_known: bool  # If not, the margin lacks their spread, and can only be too small.

    @property
    def is_close(self) -> bool:
        return abs(self.value) <= self.margin + _ROUNDING

    @property
    def is_clear(self) -> bool:
        return self.seeds_known and not self.is_close


def compare(first: Contender, second: Contender, error_rate: float) -> Lead:
    """Both are on the same tasks. `error_rate` is this comparison's share."""
    return _lead(first, second, error_rate / (first.tried + second.tried))


def clear_winner(contenders: Sequence[Contender | None], error_rate: float) -> Contender | None:
    """The one that is clearly ahead of each of the others, if there are others."""
    order = sorted(filter(None, contenders), key=score_of, reverse=True)
    tried = sum(each.tried for each in order)
    if len(order) > 1 and all(_lead(order[0], other, error_rate / tried).is_clear for other in order[1:]):
        return order[0]
    return None


def _lead(first: Contender, second: Contender, tail: float) -> Lead:
    differences = (ours - theirs for ours, theirs in zip(_jackknifed(first), _jackknifed(second), strict=True))
    over_items = [jackknife_variance(each) for each in differences]
    over_seeds = [*_seed_variances(first), *_seed_variances(second)]
    has_items = sum(each.degrees_of_freedom + 1 for each in over_items) >= _FEWEST_UNITS
    width = margin([*over_items, *filter(None, over_seeds)], tail) if has_items else np.inf
    return Lead(score_of(first) - score_of(second), width, seeds_known=None not in over_seeds)


def _jackknifed(contender: Contender) -> list[np.ndarray]:
    """For each task, its share of the contender's score on each of the jackknife's samples."""
    shares = [
        [_on_samples(entry, column) / len(entry.columns) for column in entry.columns] for entry in contender.entries
    ]
    return [np.mean(task, axis=0) for task in zip(*shares, strict=True)]


def _on_samples(entry: Entry, column: Column) -> np.ndarray:
    outcomes = [run.outcomes[column.task] for run in entry.candidate.by_seed[column]]
    return np.mean([entry.candidate.rescorer.on_samples(each, column.metric, entry.part) for each in outcomes], axis=0)


def _seed_variances(contender: Contender) -> Iterator[Variance | None]:
    """None for one that has not been measured. Runs with the same seed may share their luck, so they are summed."""
    for seeds, entries in grouped(contender.entries, lambda entry: tuple(_by_seed(entry))).items():
        if len(seeds) > 1:
            totals = np.sum([[*_by_seed(entry).values()] for entry in entries], axis=0)
            yield variance_of_mean(totals / len(contender.entries))
        elif any(entry.candidate.is_random for entry in entries):
            yield None


def _by_seed(entry: Entry) -> dict[int, float]:
    """The entry's score with each seed that has one on all its tasks."""
    columns = [entry.candidate.by_seed[column] for column in entry.columns]
    return {
        run.configuration.settings.seed: sum(scores[run][entry.part] for scores in columns) / len(columns)
        for run in entry.candidate.runs
        if all(run in scores for scores in columns)
    }
