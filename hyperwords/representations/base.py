"""What dense and sparse representations have in common: a matrix, and the words that name its rows."""

import copy
import unicodedata
import warnings
from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from functools import cached_property
from itertools import pairwise, repeat
from typing import Any, Protocol, Self

import numpy as np
from numpy.typing import ArrayLike

from hyperwords.corpus.typed import spelled
from hyperwords.errors import InputError
from hyperwords.formats.artefact import PathLike
from hyperwords.progress import log
from hyperwords.settings import OPTIONS


class Representation(ABC):
    """A vector for each word.

    Attributes:
        m: The matrix, in float32, with a row for each word: a numpy array or a scipy CSR matrix.
        iw: The word of each row.
        wi: The row of each word.
        path: Where it came from.
        frequencies: How often each word occurs in the corpus, or None where that is not known.
        history: The settings that made it, from the text onward, as far as they are known.
        is_dense: Whether `m` is a numpy array.
        unit_rows: Whether the rows have been normalised, so that scores are cosines.
    """

    is_dense: bool
    can_guess = False  # Whether it has n-grams, which give a vector to a word that it never saw.

    def __init__(
        self, m: Any, words: Sequence[str], path: PathLike, frequencies: np.ndarray | None, history: dict[str, Any]
    ) -> None:
        self.m, self.iw, self.wi = m, list(words), index_of(words)
        self.path, self.frequencies, self.history, self.unit_rows = path, frequencies, history, False

    def __repr__(self) -> str:
        return f"<{type(self).__name__}: {self.m.shape[0]:,} words x {self.m.shape[1]:,}, from {self.path}>"

    @property
    def representation(self) -> "Representation":
        return self

    @property
    def word_vectors(self) -> Any:
        """A bridge."""
        from hyperwords.model.fitted import Weights
        from hyperwords.vectors.load_flags import Side
        from hyperwords.vectors.word_vectors import WordVectors

        stand_in = Weights(name=str(self.path), words=["a"], tables={"words": np.ones((1, 1))}, history=self.history)
        stand_in.is_ranked, stand_in.contexts = bool(self.history.get("ranked")), getattr(self, "ic", ())
        vectors = WordVectors(stand_in, **({} if self.unit_rows else {"nrm": "none"}))
        vectors._hold(Side(self.iw, self.m, self.frequencies))
        if self.can_guess:
            from hyperwords.vectors.guessing import Guesser

            vectors._guesser = Guesser(getattr(self, "_ngrams", None) or self._file, self.iw, vectors._numbers)
        return vectors

    def for_meaning(self) -> "Representation":
        """What an analysis of meaning takes: vectors that do not lean on spelling, unless --spelling asked for that."""
        return self

    def normalized(self, nrm: str = "row") -> Self:
        """A normalised copy."""
        other = copy.copy(self)
        other.normalize(nrm)
        return other

    def normalize(self, nrm: str = "row") -> None:
        """Scale to unit length each `row`, each `col`, `both` (columns, then rows) or `none`. Zeros stay zeros."""
        nrm = OPTIONS["nrm"].read(nrm)
        if nrm in ("col", "both"):
            self.m, self.unit_rows = self._unit_along(0), False
        if nrm in ("row", "both"):
            self.m, self.unit_rows = self._unit_along(1), True

    def take(self, rows: ArrayLike) -> np.ndarray:
        """These rows, as a dense array. A fastText model gives them without working out all of `m`."""
        taken = self.m[np.asarray(rows, np.int64)]
        return taken if self.is_dense else taken.toarray()

    @property
    def dim(self) -> int:
        """The length of a vector."""
        return self.m.shape[1]

    @abstractmethod
    def represent(self, w: str) -> Any:
        """The vector of exactly this word, or zeros if it is unknown."""

    def similarity(self, w1: str, w2: str) -> float:
        """The dot product of two words, which is their cosine once normalised. It is 0 if either is unknown."""
        if not (has(self.wi, w1) and has(self.wi, w2)):
            return 0.0
        return float(self.pair_scores([self.wi[w1]], [self.wi[w2]])[0])

    def closest(self, w: str, n: int = 10) -> list[tuple[float, str]]:
        """The `n` best `(score, word)` for a word, itself included. An unknown word scores 0 with all."""
        scores = self.scores([self.wi[w]])[0] if has(self.wi, w) else np.zeros(len(self.iw))
        return best(scores, self.iw, n)

    @abstractmethod
    def scores(self, rows: ArrayLike) -> np.ndarray:
        """The dot products of these rows with every row: float32, `len(rows)` x all words."""

    @abstractmethod
    def pair_scores(self, rows1: ArrayLike, rows2: ArrayLike) -> np.ndarray:
        """The dot product of each row in the first list with its partner in the second."""

    def lookup(self, words: Iterable[str], exact_case: bool = False) -> np.ndarray:
        """The row of each word, or -1 for one that is unknown or whose row is all zeros.

        Unless `exact_case`, words match when they are `folded`, and the most frequent form wins. One that has no
        match is tried again as the model's text would have it: cleaned, replaced, and joined if it is a phrase.
        """
        if exact_case:
            return self._find(self.wi, words)
        words = list(words)
        rows = self._find(self._folded_rows, map(folded, words))
        unknown = np.flatnonzero(rows < 0)
        rows[unknown] = self._find(self._folded_rows, map(folded, spelled([words[at] for at in unknown], self.history)))
        return rows

    def case_groups(self, exact_case: bool = False) -> np.ndarray:
        """For each row, the row that `lookup` gives for its word. An all-zero row with no other form has -1."""
        return self._find(self.wi, self.iw) if exact_case else self._find(self._folded_rows, self._folded_words)

    @cached_property
    def known(self) -> np.ndarray:
        """For each row, whether it holds anything. Some collections mark an absent word by a row of zeros."""
        return self._nonzero_rows()

    def require_frequencies(self, purpose: str) -> np.ndarray:
        """The frequencies, or an error that names what they were needed for."""
        if self.frequencies is None:
            raise InputError(
                self.path,
                f"{purpose} needs word frequencies, which the original's files and files of vectors do not have; "
                "leave it out, or build the representation with this version",
            )
        return self.frequencies

    def by_frequency(self) -> np.ndarray:
        """The rows, most frequent first. A file of vectors is taken to be in that order already."""
        if self.frequencies is not None or not self.history.get("ranked"):
            return np.argsort(-self.require_frequencies("--restrict"), kind="stable")
        if all(first < second for first, second in pairwise(self.iw)):
            log.warning("%s is in alphabetical order, so its first words may not be the most frequent", self.path)
        return np.arange(len(self.iw))

    def _find(self, index: dict[str, int], keys: Iterable[str]) -> np.ndarray:
        rows = np.fromiter(map(index.get, keys, repeat(-1)), np.int64)
        return np.where(self.known[rows], rows, -1)

    @cached_property
    def _folded_words(self) -> list[str]:
        return list(map(folded, self.iw))

    @cached_property
    def _folded_rows(self) -> dict[str, int]:
        lowered, rows = self._folded_words, np.flatnonzero(self.known)
        if lowered == self.iw and len(self.wi) == len(lowered):
            return self.wi
        if len(set(lowered)) < len(lowered) and self.frequencies is not None:
            rows = rows[np.argsort(-self.frequencies[rows], kind="stable")]
        return {lowered[row]: row for row in rows[::-1].tolist()}

    @abstractmethod
    def _unit_along(self, axis: int) -> Any:
        """A copy of the matrix whose sums of squares along this axis are 1 or 0."""

    @abstractmethod
    def _nonzero_rows(self) -> np.ndarray: ...


class Vectors(Protocol):
    """What a score or an analysis takes: `WordVectors`, or a Representation."""

    @property
    def representation(self) -> Representation: ...


def has(index: dict[str, int], token: str) -> bool:
    """The original's methods answer for an unknown word with zeros, which must not pass unnoticed."""
    if token not in index:
        warnings.warn(f"{token!r} is not in the vocabulary, so it counts as zeros", stacklevel=3)
    return token in index


def folded(word: str) -> str:
    """In lower case with its accents composed. Not casefold(), which would make one word of Maße and Masse."""
    return unicodedata.normalize("NFC", word.lower())


def index_of(tokens: Sequence[str]) -> dict[str, int]:
    """The place of each token. One that is listed twice has its first."""
    index = dict(zip(tokens, range(len(tokens)), strict=True))
    if len(index) < len(tokens):
        index.update(zip(reversed(tokens), reversed(range(len(tokens))), strict=True))
    return index


def best(scores: np.ndarray, names: Sequence[str] | np.ndarray, n: int) -> list[tuple[float, Any]]:
    """The `n` highest `(score, name)`, ties in the order given. Minus infinity leaves a name out."""
    if n <= 0 or not len(scores):
        return []
    # Each of the n highest peaks is a score, and they are far quicker to find than the n highest scores.
    peaks = np.maximum.reduceat(scores, np.arange(0, len(scores), len(scores) // (16 * n) + 1))
    places = np.flatnonzero(scores >= (np.partition(peaks, -n)[-n] if n < len(peaks) else -np.inf))
    places = places[scores[places] > -np.inf]
    places = places[np.argsort(-scores[places], kind="stable")[:n]]
    return [(float(scores[place]), names[place]) for place in places.tolist()]


def inverse_lengths(squares: np.ndarray) -> np.ndarray:
    """The factors that give unit length to vectors with these sums of squares."""
    return 1 / np.sqrt(np.where(squares > 0, squares, 1))
