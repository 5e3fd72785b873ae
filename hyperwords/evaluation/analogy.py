"""Analogies: how often the best candidate for a : a* :: b : ? is an accepted answer."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np

from hyperwords.errors import InputError
from hyperwords.evaluation.analogy_search import RULES, best_candidates
from hyperwords.evaluation.measures import accuracy
from hyperwords.evaluation.result import Evaluation, Scorable, scored_items, signature
from hyperwords.evaluation.significance import Measure
from hyperwords.evaluation.tasks import AnalogyTask
from hyperwords.formats.arrays import unit_rows
from hyperwords.settings import Runtime, Settings


class SectionScore(NamedTuple):
    name: str
    accuracy: dict[str, float | None]  # By rule. None where the rule does not apply or no question counts.
    covered: int
    total: int


@dataclass(frozen=True, eq=False, repr=False)
class AnalogyResult(Evaluation):
    """`predicted` and `right` are by rule: add, and mul where the scores are cosines."""

    predicted: dict[str, np.ndarray]  # The row of each answer, or -1 for a question that was not asked.
    right: dict[str, np.ndarray]
    section_names: list[str]
    section_of: np.ndarray
    candidates: int  # The words among which each answer was sought. The fewer they are, the easier the questions.

    def coverage(self) -> str:
        return f"{super().coverage()}, among {self.candidates:,} candidates"

    def measures(self) -> dict[str, Measure]:
        return {rule: accuracy(right) for rule, right in self.right.items()}

    def sections(self) -> list[SectionScore]:
        """The score of each section, or nothing for a set that has none."""
        if self.section_names == [""]:
            return []

        def count(mask: np.ndarray) -> list[int]:
            return np.bincount(self.section_of[mask], minlength=len(self.section_names)).tolist()

        covered, scored, total = count(self.covered), count(self.scored), count(np.ones_like(self.covered))
        right = {rule: count(mask) for rule, mask in self.right.items()}
        return [
            SectionScore(
                name,
                {rule: right[rule][at] / scored[at] if rule in right and scored[at] else None for rule in RULES},
                covered[at],
                total[at],
            )
            for at, name in enumerate(self.section_names)
        ]

    def summary(self, seed: int = 1) -> dict[str, Any]:
        sections = [
            {"name": each.name, **each.accuracy, "covered": each.covered, "total": each.total}
            for each in self.sections()
        ]
        no_mul = {} if "mul" in self.right else {"mul": None, "mul_interval": None}
        return super().summary(seed) | no_mul | {"candidates": self.candidates, "sections": sections}


def evaluate_analogies(
    vectors: Scorable,
    task: AnalogyTask,
    settings: Settings | None = None,
    runtime: Runtime | None = None,
    items: np.ndarray | None = None,
) -> AnalogyResult:
    """Score vectors. The mask `items` takes the place of --oov: those count, covered or not."""
    settings = replace(settings or Settings(), **vectors.load_flags)
    word_of = _candidates(vectors, settings)

    def lookup(words: Sequence[str]) -> np.ndarray:
        rows = vectors.vocabulary.match(words, settings.exact_case)
        return np.where(rows >= 0, word_of[rows], -1)

    covered = task.covered(lookup)
    scored = scored_items(covered, settings, items)
    matrix, given, guessed = vectors.normalized, task.rows(lookup), None
    asked = covered & scored
    if settings.oov == "guess":
        matrix, given = _with_guesses(vectors, task, given, settings)
        guessed = ~covered & (given >= 0).all(axis=1) & np.isin(task.questions.answers, task.accepted(lookup)[0])
        asked |= guessed & scored
    if not asked.any():
        remedy = "raise --restrict" if settings.restrict else "lower --thr"
        problem = f"{covered.sum():,} of {len(covered):,} covered, so no question can be asked"
        raise InputError(task.name, f"{problem}; check the set's language, or {remedy}")

    found = np.full((len(covered), len(RULES)), -1)
    # A guessed word is never an answer: the candidates would then come from the questions.
    searched = np.pad(word_of, (0, matrix.shape[0] - len(word_of)), constant_values=-1)
    found[asked] = best_candidates(matrix, searched, given[asked], settings.epsilon, runtime or Runtime())
    predicted = dict(zip(RULES if vectors.has_cosines else ["add"], found.T, strict=False))

    lists, answers = task.accepted(lookup)
    size = len(word_of)  # A list and a row make one number, which np.isin can look for.
    right = {
        rule: (rows >= 0) & np.isin(task.questions.answers * size + word_of[rows], lists * size + answers)
        for rule, rows in predicted.items()
    }
    signed = signature(task.digest(settings.exact_case), settings, ("epsilon", "restrict"), items)
    sections = task.questions.section_names, task.questions.sections
    candidates = len(np.unique(word_of[word_of >= 0]))
    outcomes = covered, scored, predicted, right
    return AnalogyResult(task.name, signed, *outcomes, *sections, candidates, units=task.units, guessed=guessed)


def _with_guesses(
    vectors: Scorable, task: AnalogyTask, given: np.ndarray, settings: Settings
) -> tuple[np.ndarray, np.ndarray]:
    """The matrix with a row more for each unknown word that can be guessed, and the questions in those rows."""
    words = task.questions.words
    guesses = unit_rows(vectors.guess(words)) if vectors.has_cosines else vectors.guess(words)
    added = np.flatnonzero((vectors.vocabulary.match(words, settings.exact_case) < 0) & guesses.any(axis=1))
    rows = np.full(len(words), -1)
    rows[added] = len(vectors.known) + np.arange(len(added))
    return np.vstack([vectors.normalized, guesses[added]]), np.maximum(given, rows[task.questions.given])


def _candidates(vectors: Scorable, settings: Settings) -> np.ndarray:
    """For each row, the row of the word that it counts as, or -1 if it is no candidate."""
    word_of = vectors.vocabulary.case_groups(settings.exact_case)
    word_of[~vectors.known] = -1
    if settings.restrict is not None and settings.restrict < len(word_of):
        word_of[vectors.by_frequency()[settings.restrict :]] = -1
    return word_of
