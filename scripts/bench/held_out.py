"""Scores on the half of each test set that played no part in choosing blend's settings, with their intervals."""

import zlib
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from hyperwords.evaluation.analogy import evaluate_analogies
from hyperwords.evaluation.measures import accuracy, spearman
from hyperwords.evaluation.significance import Measure
from hyperwords.evaluation.similarity import evaluate_similarity
from hyperwords.evaluation.tasks import load_analogy_task, load_similarity_task
from hyperwords.settings import Runtime, Settings
from hyperwords.vectors.word_vectors import WordVectors

MEASURES = ("similarity", "semantic", "syntactic", "unseen")
_SEMANTIC = 8_869  # The questions that come first in Google's set, and in its German translation.
_FEWEST_PAIRS = 10
_SAMPLES = 1_000

Outcomes = dict[str, np.ndarray]  # For each test set, by its place: what a model answered, and which items it covers.


class Score(NamedTuple):
    value: float
    samples: np.ndarray  # The same draws of the items for every model, so that two can be subtracted.


class Tests:
    def __init__(self, similarity: Sequence[str], analogies: str) -> None:
        self.pairs, self.analogies = [load_similarity_task(name) for name in similarity], load_analogy_task(analogies)

    def words(self) -> set[str]:
        paired = (word for task in self.pairs for pair in task.pairs for word in pair)
        return {word.lower() for word in (*paired, *self.analogies.questions.words)}

    def outcomes(self, space: WordVectors, runtime: Runtime) -> Outcomes:
        found: Outcomes = {}
        settings = Settings(oov="guess" if space.can_guess else "zero")
        for at, task in enumerate(self.pairs):
            pairs = evaluate_similarity(space, task, settings)
            found |= {f"predicted{at}": pairs.predicted, f"covered{at}": pairs.covered}
        answers = evaluate_analogies(space, self.analogies, Settings(restrict=30_000), runtime)
        return found | {"right": answers.right["add"], "covered": answers.covered, "guesses": np.array(space.can_guess)}

    def scores(self, runs: Sequence[Outcomes], everyone: Sequence[Outcomes]) -> dict[str, Score]:
        """The mean over a system's runs, on the items that everyone covers or, for `unseen`, that nobody does."""
        parts: dict[str, list[Score]] = {name: [] for name in MEASURES}
        for at, task in enumerate(self.pairs):
            covered, half = np.array([run[f"covered{at}"] for run in everyone]), _held_out(task.pairs)
            measures = [spearman(run[f"predicted{at}"], task.gold) for run in runs]
            parts["similarity"] += _score(measures, half & covered.all(axis=0), task.units)
            if runs[0]["guesses"]:
                parts["unseen"] += _score(measures, half & ~covered.any(axis=0), task.units)
        asked = self.analogies.questions
        targets = zip(asked.given[:, 2].tolist(), asked.answers.tolist(), strict=True)
        items = _held_out((asked.words[b], asked.answer_lists[answer][0]) for b, answer in targets)
        items &= np.all([run["covered"] for run in everyone], axis=0)
        measures, is_semantic = [accuracy(run["right"]) for run in runs], np.arange(len(items)) < _SEMANTIC
        parts["semantic"] += _score(measures, items & is_semantic, self.analogies.units)
        parts["syntactic"] += _score(measures, items & ~is_semantic, self.analogies.units)
        return {name: _mean(scores) for name, scores in parts.items() if scores}


def _held_out(pairs: Iterable[tuple[str, str]]) -> np.ndarray:
    return np.array([zlib.crc32(" ".join(sorted(map(str.lower, pair))).encode()) % 2 == 1 for pair in pairs])


def _score(measures: Sequence[Measure], items: np.ndarray, units: np.ndarray) -> list[Score]:
    """Nothing for a set that has too few of these items."""
    if items.sum() < _FEWEST_PAIRS:
        return []
    distinct, unit_of = np.unique(units[items], return_inverse=True)
    count = len(distinct)
    draws = np.random.default_rng(int(items.sum())).multinomial(count, np.full(count, 1 / count), _SAMPLES)
    weights = np.zeros((1 + _SAMPLES, len(items)), np.float32)
    weights[0, items], weights[1:, items] = 1, draws[:, unit_of]
    values = np.mean([measure(weights) for measure in measures], axis=0)
    return [Score(float(values[0]), values[1:])]


def _mean(scores: Sequence[Score]) -> Score:
    return Score(float(np.mean([each.value for each in scores])), np.mean([each.samples for each in scores], axis=0))
