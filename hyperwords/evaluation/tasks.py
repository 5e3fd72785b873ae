"""Test sets in memory. Load one once, and score any number of models on it."""

import os
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from difflib import get_close_matches
from functools import cached_property
from pathlib import Path

import numpy as np

from hyperwords.corpus.preparation import Preparation
from hyperwords.errors import InputError
from hyperwords.evaluation.catalogue import CATALOGUE, locate
from hyperwords.evaluation.result import content_digest
from hyperwords.formats.analogies import Analogies, read_analogies
from hyperwords.formats.artefact import PathLike
from hyperwords.formats.word_pairs import NoScoresError, read_scored_pairs
from hyperwords.model.vocabulary import Vocabulary
from hyperwords.progress import log
from hyperwords.settings import Settings

Lookup = Callable[[Sequence[str]], np.ndarray]  # The row of each word, or -1.


@dataclass(frozen=True, eq=False)
class Task:
    name: str
    _digests: dict[bool, str] = field(default_factory=dict, init=False, repr=False)

    def covered(self, lookup: Lookup) -> np.ndarray:
        """The mask of the items whose words `lookup` finds."""
        raise NotImplementedError

    @property
    def units(self) -> np.ndarray:
        """A number for each item, the same for those that a bootstrap must draw together."""
        raise NotImplementedError

    def covered_by(
        self, words: Iterable[str], exact_case: bool = False, preparation: Preparation | None = None
    ) -> np.ndarray:
        """The mask of the items that these words of a corpus cover, with which to score several models alike."""
        vocabulary = Vocabulary(words, preparation=preparation)
        return self.covered(lambda asked: vocabulary.match(asked, exact_case))

    def digest(self, exact_case: bool) -> str:
        """A name for the items, which does not depend on the file that they came in."""
        if exact_case not in self._digests:
            self._digests[exact_case] = content_digest(self._items(), exact_case)
        return self._digests[exact_case]

    def _items(self) -> Iterable[str]:
        raise NotImplementedError


@dataclass(frozen=True, eq=False)
class SimilarityTask(Task):
    pairs: list[tuple[str, str]]
    gold: np.ndarray

    def rows(self, lookup: Lookup) -> np.ndarray:
        return lookup([word for pair in self.pairs for word in pair]).reshape(-1, 2)

    def covered(self, lookup: Lookup) -> np.ndarray:
        return self.rows(lookup).min(axis=1) >= 0

    @property
    def units(self) -> np.ndarray:
        return np.arange(len(self.pairs))

    def _items(self) -> Iterable[str]:
        return (f"{x}\t{y}\t{gold:.12g}" for (x, y), gold in zip(self.pairs, self.gold.tolist(), strict=True))


@dataclass(frozen=True, eq=False)
class AnalogyTask(Task):
    questions: Analogies

    def rows(self, lookup: Lookup) -> np.ndarray:
        """The rows of each question's a, a* and b."""
        return lookup(self.questions.words)[self.questions.given]

    def accepted(self, lookup: Lookup) -> tuple[np.ndarray, np.ndarray]:
        """Every answer that `lookup` finds: the number of its list, and its row."""
        lists, words = self._answers
        rows = lookup(words)
        return lists[rows >= 0], rows[rows >= 0]

    def covered(self, lookup: Lookup) -> np.ndarray:
        return (self.rows(lookup) >= 0).all(axis=1) & np.isin(self.questions.answers, self.accepted(lookup)[0])

    @cached_property
    def units(self) -> np.ndarray:
        """A set asks for each pair, b : b*, dozens of times with other examples, and these stand or fall together."""
        pairs = self.questions.answers * np.int64(len(self.questions.words)) + self.questions.given[:, 2]
        return np.unique(pairs, return_inverse=True)[1]

    @cached_property
    def _answers(self) -> tuple[np.ndarray, list[str]]:
        lists = self.questions.answer_lists
        return np.repeat(np.arange(len(lists)), list(map(len, lists))), [word for each in lists for word in each]

    def _items(self) -> Iterable[str]:
        words, answers = self.questions.words, ["/".join(each) for each in self.questions.answer_lists]
        numbers = zip(self.questions.given.tolist(), self.questions.answers.tolist(), strict=True)
        return (f"{words[a]}\t{words[a_star]}\t{words[b]}\t{answers[at]}" for (a, a_star, b), at in numbers)


AnyTask = SimilarityTask | AnalogyTask


def load_similarity_task(task: PathLike, settings: Settings | None = None) -> SimilarityTask:
    """Read a word similarity set, given its path or its name in the catalogue."""
    path, settings = _find(task, "ws", settings)
    pairs, gold = read_scored_pairs(path, settings.encoding, settings.column)
    _check_rows(task, path, len(pairs))
    return SimilarityTask(os.fspath(task), pairs, gold)


def load_analogy_task(task: PathLike, settings: Settings | None = None) -> AnalogyTask:
    """Read a set of analogies, given its path, its folder or its name in the catalogue."""
    path, settings = _find(task, "analogy", settings)
    questions = read_analogies(path, settings.encoding)
    _check_rows(task, path, len(questions))
    return AnalogyTask(os.fspath(task), questions)


def load_task(task: PathLike, settings: Settings | None = None) -> AnyTask:
    """Read a test set of either kind. The catalogue knows the kinds of its own; a file has scores or analogies."""
    meant = [] if Path(task).is_file() else get_close_matches(os.fspath(task), CATALOGUE, n=1, cutoff=0.8)
    if any(CATALOGUE[name].kind == "analogy" for name in meant) or (not meant and Path(task).is_dir()):
        return load_analogy_task(task, settings)
    try:
        return load_similarity_task(task, settings)
    except InputError as as_pairs:
        try:
            return load_analogy_task(task, settings)
        except InputError as as_analogies:
            raise as_analogies if isinstance(as_pairs, NoScoresError) else as_pairs from None


def _find(task: PathLike, kind: str, settings: Settings | None) -> tuple[PathLike, Settings]:
    """--encoding and --column describe the user's own files, not the catalogue's beside them."""
    path = locate(task, kind)
    return path, Settings() if settings is None or _is_catalogued(task, path) else settings


def _is_catalogued(task: PathLike, path: PathLike) -> bool:
    return os.fspath(task) in CATALOGUE and path != task


def _check_rows(task: PathLike, path: PathLike, rows: int) -> None:
    if _is_catalogued(task, path) and rows != (published := CATALOGUE[os.fspath(task)].rows):
        log.warning("%s has %d rows, and the published set has %d; delete it to fetch that", path, rows, published)
