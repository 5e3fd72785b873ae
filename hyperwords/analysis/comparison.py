"""Whether one model scores better than another, and on which words the two disagree."""

import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from hyperwords.analysis.arguments import Positive, Seed, analysis, open_vectors
from hyperwords.analysis.figures.canvas import plain
from hyperwords.analysis.figures.estimates import Estimate, draw_rows, fit_rows
from hyperwords.analysis.neighbours import overlap, shared_words, top_neighbours
from hyperwords.analysis.result import Result
from hyperwords.corpus.preparation import check_comparable
from hyperwords.errors import InputError, UsageError
from hyperwords.evaluation.scores import evaluate
from hyperwords.evaluation.significance import ERROR_RATE, SAMPLES, Interval, paired_bootstrap
from hyperwords.evaluation.tasks import AnyTask, SimilarityTask, load_task
from hyperwords.formats.artefact import PathLike
from hyperwords.rendering.elements import Element, Paragraph, Table, show, show_interval
from hyperwords.settings import Runtime, Settings
from hyperwords.vectors.word_vectors import VectorsLike, WordVectors

_HOLM = (
    "Holm, S. (1979). A simple sequentially rejective multiple test procedure. Scandinavian Journal of Statistics 6."
)
_METRICS = {"spearman": "Spearman", "add": "3CosAdd", "mul": "3CosMul"}
_NEIGHBOURS_SHOWN = 4
_NEIGHBOURS, _FEWEST_NEIGHBOURS = 50, 10  # Shorter lists tie at no overlap for too many words.
_FEWEST_UNITS = 20  # The bootstrap of fewer finds differences that are not there.
_SAMPLES_PER_TASK = 200  # Keeps the smallest p that can come out below 0.05, however many it is adjusted for.


@dataclass(frozen=True)
class ScoreDifference:
    """Two scores on the items that both models cover."""

    task: str
    metric: str  # spearman, add or mul
    covered: int
    total: int
    first: float
    second: float
    difference: float  # The first less the second
    interval: Interval  # 95%, for this difference by itself
    p_value: float  # Adjusted by Holm's method for all the scores of the comparison
    better: str | None = None  # "first" or "second", where p is below 0.05

    @property
    def name(self) -> str:
        return f"{Path(self.task).name}, {_METRICS[self.metric]}"


class Disagreement(NamedTuple):
    word: str
    overlap: float  # The share of its neighbours that the two have in common
    only_first: list[str]  # Nearest first
    only_second: list[str]


@dataclass(frozen=True)
class Comparison(Result):
    """Its rows are the `scores` or, where no test set was given, the `disagreements`."""

    first: str
    second: str
    scores: list[ScoreDifference]
    words: int  # How many words' neighbours were compared, and among how many they were sought
    neighbours: int  # For each word
    overlap: float  # The mean over those words
    disagreements: list[Disagreement]  # The least overlap first, and then the most frequent

    def title(self) -> str:
        return "Two models compared"

    def rows(self) -> Sequence[ScoreDifference] | Sequence[dict[str, Any]]:
        return self.scores or [each._asdict() for each in self.disagreements]

    def elements(self) -> Iterator[Element]:
        yield Table([], [["first", self.first], ["second", self.second]])
        heading = ["task", "measure", "items", "first", "second", "difference", "95% interval", "p", "better"]
        yield Table(heading, list(map(_cells, self.scores)), "<<>>>>>><", labels=2)
        share = f"{self.overlap:.0%} of a word's {self.neighbours:,}" if self.disagreements else "all"
        yield Paragraph(f"Among {self.words:,} shared words, the two agree on {share} neighbours.")
        rows = [
            [word, f"{overlap:.0%}", *(", ".join(own[:_NEIGHBOURS_SHOWN]) for own in lists)]
            for word, overlap, *lists in self.disagreements
        ]
        yield Table(["word", "overlap", "only in the first", "only in the second"], rows, "<>")

    def methods(self) -> str:
        analogies = ", which draws the analogies that ask for one pair of words together"
        scoring = (
            "Both models were scored on the items of each test set that both cover. Each difference has a 95% interval "
            f"from a paired bootstrap{analogies * any(each.metric != 'spearman' for each in self.scores)}. "
            "The p-values are adjusted for the number of scores (Holm 1979). "
        )
        return scoring * bool(self.scores) + (
            f"For each of {self.words:,} words that both models have, the overlap is the share of its "
            f"{self.neighbours:,} nearest neighbours among those words that is the same in both."
        )

    def works(self) -> list[str]:
        return [_HOLM] if self.scores else []

    @property
    def has_figure(self) -> bool:
        return bool(self.scores)

    def draw(self, figure: Any) -> None:
        if not self.scores:
            raise UsageError("the figure shows the differences in score; add test sets such as bruni_men and google")
        fit_rows(figure, len(self.scores))
        axes = figure.subplots()
        draw_rows(axes, [Estimate(each.name, each.difference, each.interval) for each in self.scores])
        first, second = (plain(self.record.shareable(each), 60) for each in (self.first, self.second))
        axes.set_xlabel(f"The score of {first}\nless that of {second}")


@analysis
def compare(
    first: VectorsLike,
    second: VectorsLike,
    tasks: PathLike | Sequence[PathLike | AnyTask] = (),
    *,
    top: Positive = 10,
    neighbours: Positive | None = None,
    words: Positive = 5_000,
    labels: tuple[str, str] | None = None,
    exact_case: bool = False,
    column: int | None = None,
    epsilon: float = 0.001,
    restrict: int | None = None,
    encoding: str = "utf-8",
    seed: Seed = 1,
    cpu: int | None = None,
) -> Comparison:
    """Score both on each task, and find the `top` of their `words` most frequent words whose neighbours differ most.

    A task is a path, or a name such as `simlex999`. `labels` name the two models in what is printed.
    """
    scoring: dict[str, Any] = {"exact_case": exact_case, "column": column, "epsilon": epsilon, "restrict": restrict}
    settings, runtime = Settings(**scoring, encoding=encoding, seed=seed, oov="skip"), Runtime(cpu=cpu)
    first, second = open_vectors(first), open_vectors(second)
    check_comparable({"the first model": first.preparation, "the second": second.preparation})
    tasks = [tasks] if isinstance(tasks, str | os.PathLike) else tasks
    fewest = 2 * (neighbours or _FEWEST_NEIGHBOURS)
    if words < fewest:
        raise UsageError(f"among so few words, any two lists would overlap; raise --words to {fewest:,} or more")
    shared = shared_words([first, second], at_least=fewest)
    if shared.words == sorted(shared.words):  # As in the original's files, which do not say which are frequent.
        words = len(shared.words)
    names = shared.words[:words]
    neighbours = neighbours or min(_NEIGHBOURS, len(names) // 2)

    loaded = [task if isinstance(task, AnyTask) else load_task(task, settings) for task in tasks]
    samples = max(SAMPLES, _SAMPLES_PER_TASK * len(loaded))
    scores = [each for task in loaded for each in _differences((first, second), task, samples, settings, runtime)]

    ours, theirs = (
        top_neighbours(space, rows, rows, neighbours).places
        for space, rows in zip((first, second), shared.rows[:, : len(names)], strict=True)
    )

    def only(own: np.ndarray, other: np.ndarray) -> list[str]:
        return [names[place] for place in own[~np.isin(own, other)]]

    overlaps = overlap(ours, theirs)
    disagreements = [
        Disagreement(names[at], float(overlaps[at]), only(ours[at], theirs[at]), only(theirs[at], ours[at]))
        for at in np.argsort(overlaps, kind="stable")[:top]
        if overlaps[at] < 1
    ]
    labels = labels or (first.name, second.name)
    return Comparison(*labels, _judged(scores), len(names), neighbours, float(overlaps.mean()), disagreements)


def _cells(score: ScoreDifference) -> list[str]:
    scores = [show(score.first), show(score.second), show(score.difference, "+z.3f")]
    verdict = [show_interval(score.interval, "+z.3f"), show(score.p_value), score.better or "unclear"]
    return [Path(score.task).name, _METRICS[score.metric], f"{score.covered:,} of {score.total:,}", *scores, *verdict]


def holm(p_values: Sequence[float]) -> list[float]:
    """Adjust p-values so that the chance of any false finding among them all stays at the level (Holm 1979)."""
    order, adjusted = np.argsort(p_values), np.empty(len(p_values))
    adjusted[order] = np.maximum.accumulate(np.sort(p_values) * np.arange(len(p_values), 0, -1))
    return np.minimum(adjusted, 1).tolist()


def _differences(
    spaces: Sequence[WordVectors], task: AnyTask, samples: int, settings: Settings, runtime: Runtime
) -> Iterator[ScoreDifference]:
    first, second = (evaluate(space, task, settings, runtime) for space in spaces)
    both = first.covered & second.covered
    units = len(np.unique(task.units[both]))
    coverage = f"both cover {both.sum():,} of {len(both):,} items"
    if units < _FEWEST_UNITS:
        what = "pairs" if isinstance(task, SimilarityTask) else f"different pairs to find, not {units}"
        raise InputError(task.name, f"{coverage}, and an interval needs {_FEWEST_UNITS} {what}; use another set")

    for metric in filter(second.measures().__contains__, first.measures()):
        scores = first.score(metric, both), second.score(metric, both)
        if not np.isfinite(scores).all():
            raise InputError(task.name, f"{coverage}, and these all have the same score; use another set")
        ours, theirs = (result.measures()[metric] for result in (first, second))
        difference, interval, p_value = paired_bootstrap(ours, theirs, both, settings.seed, samples, task.units)
        yield ScoreDifference(task.name, metric, int(both.sum()), len(both), *scores, difference, interval, p_value)


def _judged(scores: Sequence[ScoreDifference]) -> list[ScoreDifference]:
    judged = []
    for score, p_value in zip(scores, holm([score.p_value for score in scores]), strict=True):
        better = ("first" if score.difference > 0 else "second") if p_value < ERROR_RATE else None
        judged.append(replace(score, p_value=p_value, better=better))
    return judged
