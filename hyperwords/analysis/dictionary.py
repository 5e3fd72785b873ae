"""The words that stand for a concept: a user's seeds, and the words that are nearest to them."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass

import numpy as np

from hyperwords.analysis.embedded import EmbeddedCorpus
from hyperwords.analysis.mentions import Query, expand, is_pattern
from hyperwords.analysis.result import Result
from hyperwords.errors import InputError, UsageError
from hyperwords.formats.arrays import unit_rows
from hyperwords.progress import log
from hyperwords.rendering.elements import Element, Table, show

_FEWEST_TO_TRUST = 20  # Mentions of a word that the user did not name
_SHARE_TO_TRUST = 5e-6  # Of the tokens, where that is more


@dataclass(frozen=True)
class DictionaryWord:
    word: str
    seed: str | None  # As it was typed. None for a word that was added.
    cosine: float  # With the mean of the seeds
    count: int | None  # In the corpus. None for a phrase that is not one token.


@dataclass(frozen=True)
class Dictionary(Result):
    """Its rows can be pruned, and given back as the concept. Each word weighs the same."""

    words: list[DictionaryWord]
    min_count: int  # Of a word that was added

    @property
    def seeds(self) -> list[str]:
        return list(dict.fromkeys(each.seed for each in self.words if each.seed))

    @property
    def added(self) -> list[str]:
        return [each.word for each in self.words if each.seed is None]

    def title(self) -> str:
        return f"A dictionary for {self.seeds[0]}"

    def rows(self) -> list[DictionaryWord]:
        return self.words

    def as_json(self) -> list[DictionaryWord]:
        return self.words

    def elements(self) -> Iterator[Element]:
        rows = [[each.word, each.seed or "", show(each.cosine), show(each.count, ",")] for each in self.words]
        yield Table(["word", "seed", "cosine", "count"], rows, "<<>>")

    def lines(self, form: str) -> Iterable[str]:
        """Plain text has a word on each line, so that it too can be given back."""
        return [each.word for each in self.words] if form == "txt" else super().lines(form)

    def methods(self) -> str:
        text = f"The concept was given by {', '.join(each.word for each in self.words if each.seed)}."
        if self.added:
            text += (
                f" We added the {len(self.added):,} words that are nearest to the mean of their vectors, of those "
                f"that were seen {self.min_count:,} times or more: {', '.join(self.added)}."
            )
        return text


class Concept:
    """A direction among the vectors, from seeds that are words, phrases or patterns, and `added` words near them.

    `weights` has the weight of each row in a document. A phrase with no vector of its own is what its words add to one.
    """

    def __init__(
        self, text: EmbeddedCorpus, weights: np.ndarray, seeds: Sequence[str], added: int, min_count: int | None
    ) -> None:
        self._text, self._added, self._counts = text, added, text.counts()
        seen = self._counts if text.vectors.counts is None else text.vectors.counts
        if min_count is None:
            min_count = max(_FEWEST_TO_TRUST, round(_SHARE_TO_TRUST * seen.sum()))
        self._trusted = (self._counts > 0) & (seen >= min_count)
        self._typed = list(dict.fromkeys(seeds))
        spelt = {seed: self._spelt(seed) for seed in self._typed}
        self._check([seed for seed in spelt if not spelt[seed]])
        self._seed_of = {rows: seed for seed in reversed(spelt) for rows in spelt[seed]}
        self._entries = list(dict.fromkeys(rows for each in spelt.values() for rows in each))
        self._vectors = unit_rows(np.array([weights[list(rows)] @ text.matrix[list(rows)] for rows in self._entries]))

        self._trusted[[rows[0] for rows in self._entries if len(rows) == 1]] = False
        self._candidates = np.flatnonzero(self._trusted & bool(added))
        self._theirs = unit_rows(text.matrix[self._candidates])
        if len(self._candidates) < added:
            log.warning("only %s other words are frequent enough to be added; lower --min-count", len(self._candidates))
        self.dictionary = Dictionary(list(self._words()), min_count)

    def direction(self, without: str | None = None, expanded: bool = True) -> np.ndarray:
        """Without a seed, the words to add are found again from the others."""
        total = self._vectors[[self._seed_of[rows] != without for rows in self._entries]].sum(axis=0)
        return unit_rows(total + self._theirs[self._nearest(total)].sum(axis=0) * expanded)

    def hits(self) -> np.ndarray:
        """How often each document has a seed, or a word that was added."""
        hits = np.zeros(len(self._text.corpus.documents), np.int64)
        with suppress(InputError):  # The corpus has none of them.
            for batch in Query(self._text.corpus, [*self._typed, *self.dictionary.added]).mentions():
                np.add.at(hits, batch.documents, 1)
        return hits

    def _spelt(self, seed: str) -> list[tuple[int, ...]]:
        """The rows of each word or phrase that the seed stands for. A rare form of a pattern has too poor a vector."""
        vectors = self._text.vectors
        if (row := int(vectors.lookup([seed])[0])) >= 0 and (not is_pattern(seed) or vectors.words[row] == seed):
            return [(row,)]
        if is_pattern(seed) and " " not in seed:
            present = {vectors.words[row]: row for row in np.flatnonzero(self._counts).tolist()}
            rows = [present[word] for word in expand(seed, present) or expand(seed.lower(), present)]
            rows.sort(key=lambda row: -self._counts[row])
            return [(row,) for row in [row for row in rows if self._trusted[row]] or rows[:1]]
        parts = [self._spelt(part) for part in words] if len(words := seed.replace("_", " ").split()) > 1 else []
        return [tuple(row for each in parts for row in each[0])] if parts and all(parts) else []

    def _check(self, missing: list[str]) -> None:
        if not self._typed:
            raise UsageError("--concept has no word; name some")
        shown, vectors = ", ".join(map(repr, missing)), self._text.vectors
        if len(missing) == len(self._typed):
            close = vectors.vocabulary.similar_spellings(missing[0])
            remedy = f"did you mean {', '.join(close)}?" if close else "list other words"
            raise InputError(vectors.name, f"the concept needs a word, and the vocabulary lacks {shown}; {remedy}")
        if missing:
            log.warning("seeds that have no vector count only as hits: %s", shown)

    def _nearest(self, vector: np.ndarray) -> np.ndarray:
        return np.argsort(-(self._theirs @ vector), kind="stable")[: self._added]

    def _words(self) -> Iterator[DictionaryWord]:
        centre, words = unit_rows(self._vectors.sum(axis=0)), self._text.vectors.words
        for rows, vector in zip(self._entries, self._vectors, strict=True):
            count = int(self._counts[rows[0]]) if len(rows) == 1 else None
            yield DictionaryWord(
                " ".join(words[row] for row in rows), self._seed_of[rows], float(vector @ centre), count
            )
        for at in self._nearest(centre).tolist():
            row = self._candidates[at]
            yield DictionaryWord(words[row], None, float(self._theirs[at] @ centre), int(self._counts[row]))
