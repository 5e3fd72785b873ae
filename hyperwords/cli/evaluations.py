"""The results of `ws_eval`, `analogy_eval` and `pos_eval`. Their plain text is the original's line of scores."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import PurePath
from typing import Any

from hyperwords.analysis.arguments import analysis, open_vectors
from hyperwords.analysis.result import Result
from hyperwords.cli import console
from hyperwords.cli.loading import NamedModel
from hyperwords.evaluation.result import Evaluation
from hyperwords.evaluation.scores import evaluate
from hyperwords.evaluation.tagging import TaggingResult, TaggingTask
from hyperwords.evaluation.tasks import AnyTask, SimilarityTask
from hyperwords.progress import log
from hyperwords.rendering.elements import Element, Paragraph, Table, show, show_interval
from hyperwords.rendering.text import text_lines
from hyperwords.settings import Runtime, Settings
from hyperwords.stages.tagging import evaluate_tagging, random_vectors
from hyperwords.vectors.word_vectors import VectorsLike

_NAMES = {"spearman": "Spearman's rho", "add": "3CosAdd", "mul": "3CosMul"}
_UNKNOWN = {
    "zero": "An item with an unknown word counted as wrong.",
    "skip": "Items with an unknown word were left out.",
    "guess": "An unknown word was given a vector from its spelling.",
}
_LEVY_2014 = (
    "Omer Levy and Yoav Goldberg. 2014. Linguistic regularities in sparse and explicit word representations. "
    "In Proceedings of CoNLL, pages 171-180."
)


@dataclass(frozen=True, eq=False, repr=False)
class SetScores(Result):
    evaluations: Sequence[Evaluation]
    metrics: Sequence[str]
    _model: NamedModel

    def title(self) -> str:
        return "Word similarity" if "spearman" in self.metrics else "Analogies"

    def rows(self) -> Iterator[dict[str, Any]]:
        return (row for each in self.evaluations for row in each.rows(self._model.settings.seed))

    def as_json(self) -> Any:
        named = {"representation": self._model.name, "path": self._model.path}
        return [named | each.summary(self._model.settings.seed) for each in self.evaluations]

    def lines(self, form: str) -> Iterable[str]:
        if form != "txt":
            return super().lines(form)
        rows = []
        for each in self.evaluations:
            scores = [each.score(metric) if metric in each.measures() else None for metric in self.metrics]
            rows.append(_fields(self._model.name, self._model.path, scores) + [each.task] * (len(self.evaluations) > 1))
        return text_lines([Table([], rows, tabs=True)])

    def elements(self) -> Iterator[Element]:
        rows = [
            [
                *(PurePath(row["task"]).name, _NAMES[row["metric"]]),
                *(show(row["score"]), show_interval((row["low"], row["high"]))),
                f"{row['covered']:,} of {row['total']:,}",
            ]
            for row in self.rows()
        ]
        yield Table(["test set", "measure", "score", "95% interval", "items covered"], rows, "<<>>>", labels=2)

    def methods(self) -> str:
        if "spearman" in self.metrics:
            measured = "The order of each set's pairs by their vectors was compared with that by people's judgements."
        else:
            measured = "Each analogy was answered with the best word by 3CosAdd and 3CosMul, other than its own three."
        return f"{measured} {_UNKNOWN[self._model.settings.oov]} Intervals come from a bootstrap over the items."

    def works(self) -> Sequence[str]:
        return [] if "spearman" in self.metrics else [_LEVY_2014]


@analysis
def score_on_sets(vectors: VectorsLike, tasks: Sequence[AnyTask], *, model: NamedModel, command: str) -> SetScores:
    opened, evaluations = open_vectors(vectors), []
    metrics = ["spearman"] if isinstance(tasks[0], SimilarityTask) else ["add", "mul"]
    if "mul" in metrics and not opened.has_cosines:
        log.warning("3CosMul needs cosines, so it has no score under --nrm %s", model.settings.nrm)
    for task in tasks:
        evaluations.append(evaluation := evaluate(opened, task, model.settings, model.runtime))
        console.say(f"{command}: {_coverage(evaluation)}")
        for name, accuracy, covered, total in getattr(evaluation, "sections", list)():
            add, mul = map(_shown, accuracy.values())
            log.info("  %s", f"add {add:5}  mul {mul:5}  {covered:6,} of {total:6,}  {name}")
    return SetScores(evaluations, metrics, model)


@dataclass(frozen=True, eq=False, repr=False)
class TaggerScores(Result):
    tagging: TaggingResult
    _name: str
    _path: str
    _seed: int

    def title(self) -> str:
        return "Part-of-speech tagging"

    def rows(self) -> list[dict[str, Any]]:
        return [self.tagging.summary(self._seed)]

    def as_json(self) -> Any:
        return {"representation": self._name, "path": self._path} | self.tagging.summary(self._seed)

    def lines(self, form: str) -> Iterable[str]:
        if form != "txt":
            return super().lines(form)
        scores = [self.tagging.accuracy[part] for part in ("dev", "test")]
        return text_lines([Table([], [_fields(self._name, self._path, scores)], tabs=True)])

    def elements(self) -> Iterator[Element]:
        scores = self.tagging.accuracy
        rows = [[part, show(scores[part]), show(scores.get(f"{part}_unseen"))] for part in ("dev", "test")]
        yield Table(["part", "accuracy", "on words unseen in training"], rows, "<>>")
        yield Paragraph(f"In the test part, {self.tagging.coverage()}.")

    def methods(self) -> str:
        return "A tagger was trained on the vectors, and the epoch that did best on the dev part was scored."


@analysis
def score_by_tagger(
    vectors: VectorsLike | None, task: TaggingTask, *, name: str, path: str, settings: Settings, runtime: Runtime
) -> TaggerScores:
    opened = random_vectors(task, settings) if vectors is None else open_vectors(vectors)
    tagging = evaluate_tagging(opened, task, settings, runtime)
    dev, test = (_shown(tagging.accuracy.get(f"{part}_unseen")) for part in ("dev", "test"))
    console.say(f"pos_eval: {tagging.task}: {tagging.coverage()}")
    console.say(f"pos_eval: words unseen in training: {dev} on dev, {test} on test")
    return TaggerScores(tagging, name, path, settings.seed)


def _fields(name: str, path: str, scores: Sequence[float | None]) -> list[str]:
    """The original has a space before each tab."""
    *before, last = f"{name} {path}", *map(_shown, scores)
    return [*(f"{field} " for field in before), last]


def _shown(score: float | None) -> str:
    return show(score) or "n/a"


def _coverage(evaluation: Evaluation) -> str:
    """A score means little without its coverage, so --quiet does not hide it, nor what the unknown words cost."""
    on_all, on_covered = (
        "/".join(_shown(evaluation.score(metric, items)) for metric in evaluation.measures())
        for items in (None, evaluation.covered)
    )
    cost = f"; {on_all} on all, and {on_covered} on those covered (--oov skip)" * (on_all != on_covered)
    return f"{evaluation.task}: {evaluation.coverage()}{cost}"
