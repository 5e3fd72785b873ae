"""The words that name a model's rows, and the one way to find a word that a user typed among them."""

import re
import unicodedata
from collections.abc import Callable, Iterable, Sequence
from difflib import get_close_matches
from functools import cached_property
from itertools import islice, repeat
from typing import Any

import numpy as np

from hyperwords.corpus.preparation import Preparation

_MOST_KEYS = 5
_POSITION = re.compile(r"_(-?\d+|L|R)$")


class Vocabulary:
    """Words are strings, but for the integers that gensim's interface allows too.

    `has_vector` says which of some rows hold anything, since some collections mark an absent word by a row of zeros.
    """

    def __init__(
        self,
        words: Iterable[str],
        counts: np.ndarray | None = None,
        preparation: Preparation | None = None,
        has_vector: Callable[[np.ndarray], np.ndarray] = lambda rows: np.ones(len(rows), bool),
    ) -> None:
        self.words, self.counts, self.preparation = list(words), counts, preparation or Preparation()
        self.index, self._has_vector = index_of(self.words), has_vector

    def find(self, word: str) -> int:
        """The row of exactly this word or, failing that, of the word as the text was prepared; or -1."""
        if word in self.index:
            return self.index[word]
        return self.index.get(self.preparation.spell([word], self.index)[0], -1)

    def lookup(self, words: Iterable[str], exact_case: bool = False) -> np.ndarray:
        """The row of each word that has a vector, or -1.

        A word is tried as it is typed, then as the text was prepared (cleaned, replaced, and joined if it is a phrase),
        and then in another letter case, of which the most frequent wins. With `exact_case`, only the first will do.
        """
        words = list(words)
        rows = self._rows(self.index, words)
        absent = np.flatnonzero(rows < 0)
        if exact_case or not len(absent):
            return rows
        typed = [str(words[at]) for at in absent]
        prepared = self.preparation.spell(typed, self.index)
        rows[absent] = self._rows(self.index, prepared)
        for forms in (typed, prepared):
            if (left := rows[absent] < 0).any():
                rows[absent[left]] = self._rows(self._by_fold, map(folded, forms))[left]
        return rows

    def match(self, words: Iterable[str], exact_case: bool = False) -> np.ndarray:
        """The same for the words of a test set, whose letter case means nothing: the most frequent one always wins."""
        if exact_case:
            return self.lookup(words, exact_case)
        words = list(words)
        rows = self._rows(self._by_fold, map(folded, words))
        absent = np.flatnonzero(rows < 0)
        found = self.lookup([words[at] for at in absent])
        rows[absent[found >= 0]] = self._rows(self._by_fold, (folded(self.words[row]) for row in found[found >= 0]))
        return rows

    def case_groups(self, exact_case: bool = False) -> np.ndarray:
        """For each row, the row that `match` gives for its word."""
        return self._rows(self.index, self.words) if exact_case else self._rows(self._by_fold, self._folded)

    def row_of_context(self, context: str) -> int:
        """The row of the word that a context names, as `war` and `war_-1` name war; or -1."""
        return self.index.get(context, self.index.get(_POSITION.sub("", context), -1))

    def extend(self, words: Sequence[str]) -> None:
        """Add words that are not here yet. The corpus has none of them."""
        self.index.update(zip(words, range(len(self.words), len(self.words) + len(words)), strict=True))
        self.words += words
        if self.counts is not None:
            self.counts = np.pad(self.counts, (0, len(words)))

    def forget(self) -> None:
        """Call this after a change to the words, or to which of them have vectors."""
        vars(self).pop("_folded", None)
        vars(self).pop("_by_fold", None)

    def why_unknown(self, word: str) -> str:
        """The message for a word that has no vector, with what may have been meant."""
        problem = "has a vector of zeros" if word in self.index else "is not in the vocabulary"
        token = self.preparation.spell([word])[0] or word
        guesses = dict.fromkeys([*self._keys_holding(token), *self.similar_spellings(token)])
        remedy = f"did you mean {', '.join(guesses)}?" if guesses else "try another word"
        return f"{word!r} {problem}; {remedy}"

    def similar_spellings(self, word: str, n: int = 3) -> list[str]:
        """The known words that are spelt most like this one, whatever their letter case."""
        wanted = folded(word)
        # Comparing is slow, and a slip seldom changes the length by much, or both ends of a word.
        candidates = [
            other
            for other in self._by_fold
            if abs(len(other) - len(wanted)) <= 3 and (other[:1] == wanted[:1] or other[-1:] == wanted[-1:])
        ]
        rows = self._rows(self._by_fold, get_close_matches(wanted, candidates, n))
        return [str(self.words[row]) for row in rows[rows >= 0]]

    def _keys_holding(self, word: str) -> list[str]:
        """The first known keys that have the word as a whole part, as `депутат_NOUN` and `/c/en/teapot` have."""
        wanted = "_".join(folded(word).split())
        whole = re.compile(rf"(?<![^\W_]){re.escape(wanted)}(?![^\W_])")
        holding = (row for row, key in enumerate(self._folded) if wanted and wanted in key and whole.search(key))
        known = (row for row in holding if self._has_vector(np.array([row]))[0])
        return [str(self.words[row]) for row in islice(known, _MOST_KEYS)]

    def _rows(self, index: dict[str, int], keys: Iterable[str]) -> np.ndarray:
        rows = np.fromiter(map(index.get, keys, repeat(-1)), np.int64)
        found = np.flatnonzero(rows >= 0)
        rows[found[~self._has_vector(rows[found])]] = -1
        return rows

    @cached_property
    def _folded(self) -> list[str]:
        return list(map(folded, map(str, self.words)))

    @cached_property
    def _by_fold(self) -> dict[str, int]:
        if self._folded == self.words and len(self.index) == len(self.words):
            return self.index
        rows = np.flatnonzero(self._has_vector(np.arange(len(self.words))))
        if self.counts is not None:
            rows = rows[np.argsort(-self.counts[rows], kind="stable")]
        return {self._folded[row]: row for row in rows[::-1].tolist()}


def folded(word: str) -> str:
    """In lower case with its accents composed. Not casefold(), which would make one word of Maße and Masse."""
    return unicodedata.normalize("NFC", word.lower())


def index_of(tokens: Sequence[Any]) -> dict[Any, int]:
    """The place of each token. One that is listed twice has its first."""
    index = dict(zip(tokens, range(len(tokens)), strict=True))
    if len(index) < len(tokens):
        index.update(zip(reversed(tokens), reversed(range(len(tokens))), strict=True))
    return index


def is_positional(context: str) -> bool:
    """Whether it is named as `word_-1` or `word_L` is."""
    return bool(_POSITION.search(context))
