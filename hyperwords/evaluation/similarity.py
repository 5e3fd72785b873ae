"""Word similarity: how well the order of the pairs by cosine agrees with their order by people's scores."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from hyperwords.errors import InputError
from hyperwords.evaluation.measures import spearman
from hyperwords.evaluation.result import Evaluation, Scorable, scored_items, signature
from hyperwords.evaluation.significance import Measure
from hyperwords.evaluation.tasks import SimilarityTask
from hyperwords.formats.arrays import unit_rows
from hyperwords.settings import Settings

_ROUNDING = 1e-6  # Scores that are this close, for their size, differ only by float32's rounding.


@dataclass(frozen=True, eq=False, repr=False)
class SimilarityResult(Evaluation):
    predicted: np.ndarray  # 0 for a pair that is neither covered nor guessed.
    gold: np.ndarray

    def measures(self) -> dict[str, Measure]:
        return {"spearman": spearman(self.predicted, self.gold)}


def evaluate_similarity(
    vectors: Scorable,
    task: SimilarityTask,
    settings: Settings | None = None,
    items: np.ndarray | None = None,
) -> SimilarityResult:
    """Score vectors. The mask `items` takes the place of --oov: those count, covered or not."""
    settings = replace(settings or Settings(), **vectors.load_flags)
    words, guess = [word for pair in task.pairs for word in pair], settings.oov == "guess"
    rows = vectors.vocabulary.match(words, settings.exact_case)
    predicted, covered, guessed = score_pairs(vectors, words, rows, guess)
    signed = signature(task.digest(settings.exact_case), settings, (), items)
    masks = covered, scored_items(covered, settings, items)
    result = SimilarityResult(task.name, signed, *masks, predicted, task.gold, guessed=guessed if guess else None)
    _require_correlation(result)
    return result


def score_pairs(
    vectors: Scorable, words: Sequence[str], rows: np.ndarray, guess: bool
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """For words that come two by two, and their rows or -1: each pair's score, or 0 if it has none; whether both its
    words are known; and whether one was guessed."""
    first, second = rows[::2], rows[1::2]
    known, guessed, scores = (first >= 0) & (second >= 0), np.zeros(len(first), bool), np.zeros(len(first))
    scores[known] = vectors.pair_scores(first[known], second[known])
    if guess:
        found = vectors.guess([word if row < 0 else "" for word, row in zip(words, rows.tolist(), strict=True)])
        found[rows >= 0] = vectors.take(rows[rows >= 0])
        found = unit_rows(found) if vectors.has_cosines else found
        guessed = ~known & found.any(axis=1).reshape(-1, 2).all(axis=1)
        scores[guessed] = np.einsum("ij,ij->i", found[::2], found[1::2])[guessed]
    return scores, known, guessed


def _require_correlation(result: SimilarityResult) -> None:
    known = result.answered & result.scored
    predicted = result.predicted[known]
    if len(predicted) < 2:
        problem = "too few pairs are in the vocabulary; check the set's language, or lower --thr"
    elif result.gold[result.scored].min() == result.gold[result.scored].max():
        problem = "the gold scores are all the same; name another --column"
    elif math.isclose(predicted.min(), predicted.max(), rel_tol=_ROUNDING):
        problem = "the vectors give every pair the same score; build them from more text"
    else:
        return
    raise InputError(result.task, f"{result.coverage()}, and {problem}")
