"""Vectors for words that a model never saw."""

from collections.abc import Mapping, Sequence
from itertools import islice

import numpy as np

from hyperwords.formats.arrays import row_lengths
from hyperwords.formats.fasttext import FastTextFile
from hyperwords.formats.ngrams import Ngrams
from hyperwords.progress import log
from hyperwords.vectors.matrix import VectorMatrix

_MOST_NAMED = 20
_WATCHED = 15  # Words
_WORDS_PER_DIMENSION = 20


class Guesser:
    """A model's n-grams. When the user moves the whole space, as by a rotation, their guesses move with it."""

    def __init__(
        self, ngrams: Ngrams | FastTextFile, words: Sequence[str], matrix: VectorMatrix, takes_any_string: bool
    ) -> None:
        """The words and the matrix are the model's own, which nothing changes."""
        self._ngrams, self._words, self._first, self.takes_any_string = ngrams, words, matrix, takes_any_string
        self._watched: np.ndarray | None = None
        self._move: tuple[np.ndarray, np.ndarray] | None = None  # The linear part, and the shift
        self._moved, self._named = ngrams, set[str]()

    @property
    def ngrams(self) -> Ngrams | None:
        """Those that can be saved. fastText's stay in its file."""
        return self._moved if isinstance(self._moved, Ngrams) else None

    def guess(self, words: Sequence[str]) -> np.ndarray:
        guesses = self._moved.guess(words)
        if self.ngrams and self.takes_any_string:
            guesses[~guesses.any(axis=1)] = self.ngrams.centre
        if self._move is None or self.ngrams:
            return guesses
        return (guesses @ self._move[0] + self._move[1]) * guesses.any(axis=1, keepdims=True)

    def warn(self, word: str) -> None:
        """A loop over a text may meet thousands of unknown words, so only the first few are named."""
        if len(self._named) < _MOST_NAMED and word not in self._named:
            self._named.add(word)
            last = "; so are others, but no more are named" * (len(self._named) == _MOST_NAMED)
            if len(parts := word.split()) > 1:
                last = last or f"; for the mean of its words, ask for {','.join(parts)!r}, or build with --phrases"
            log.warning("%r is not in the vocabulary, so its vector is guessed from its spelling%s", word, last)

    def follow(self, index: Mapping[str, int], matrix: VectorMatrix) -> None:
        """If most words have moved, find by least squares the map that took them there."""
        before, after = self._shared(index, matrix, _WATCHED)
        if self._watched is not None and np.array_equal(after, self._watched):
            return
        self._watched, self._move, self._moved = after, None, self._ngrams
        if before.shape == after.shape and 2 * (before == after).all(axis=1).sum() >= len(after):
            return
        before, after = self._shared(index, matrix, _WORDS_PER_DIMENSION * before.shape[1])
        solution = np.linalg.lstsq(np.pad(before, ((0, 0), (0, 1)), constant_values=1).astype(float), after)[0]
        self._move = linear, shift = solution[:-1].astype(np.float32), solution[-1].astype(np.float32)
        if isinstance(old := self._ngrams, Ngrams):
            offsets = before - old.centre
            stretch = float(row_lengths(offsets @ linear).sum() / (row_lengths(offsets).sum() or 1))
            self._moved = Ngrams(old.tokens, old.vectors @ linear, old.centre @ linear + shift, old.radius * stretch)

    def _shared(self, index: Mapping[str, int], matrix: VectorMatrix, most: int) -> tuple[np.ndarray, np.ndarray]:
        """The vectors that the first words had, and those that they have now."""
        pairs = ((row, index[word]) for row, word in enumerate(self._words) if word in index)
        then, now = np.array(list(islice(pairs, most)), np.int64).reshape(-1, 2).T
        return self._first.take(then), matrix.take(now)
