"""SGNS on arbitrary word-context pairs, such as dependency contexts, as in word2vecf (Levy & Goldberg 2014)."""

import math
from collections.abc import Mapping, Sequence

import numpy as np

from hyperwords.counting.counts import Counts
from hyperwords.counting.pairs import EncodedPairs
from hyperwords.errors import HyperwordsError
from hyperwords.formats.arrays import ArrayFile
from hyperwords.formats.vocabulary import most_frequent_first
from hyperwords.settings import Runtime
from hyperwords.training.model import Examples, Model, Reads
from hyperwords.training.trainer import generator

TokenCounts = Mapping[str, float]

_CELLS_AT_ONCE = 2**22
_GOLDEN_RATIO = (5**0.5 - 1) / 2


class _GivenPairs(Model):
    unit = "pairs"
    seed: int

    def _shuffled(
        self, span: range, epoch: int, words: np.ndarray, contexts: np.ndarray, weights: np.ndarray | None
    ) -> Examples:
        order = generator("pairs", self.seed, epoch, span.start).permutation(len(words))
        reads = Reads(inputs=words[order], targets=contexts[order])
        return Examples(reads, np.arange(len(order)), None if weights is None else weights[order])

    def no_examples(self) -> HyperwordsError:
        return HyperwordsError(
            "no pair has a weight, and both its word and its context in the vocabularies; check them"
        )


class ListedPairs(_GivenPairs):
    """Streams a file of pairs. Given vocabularies, it keeps to their tokens and draws negatives by their counts."""

    def __init__(
        self, pairs: EncodedPairs, seed: int, vocabularies: tuple[TokenCounts, TokenCounts] | None = None
    ) -> None:
        self.pairs, self.seed, self.size, self.digest = pairs, seed, len(pairs), pairs.digest
        word_counts, context_counts = vocabularies or (None, None)
        self.words, self.frequencies, self._word_rows = _rows(pairs.words, pairs.word_totals, word_counts)
        self.targets, self.target_counts, self._context_rows = _rows(
            pairs.contexts, pairs.context_totals, context_counts
        )
        if not (self.frequencies.any() and self.target_counts.any()):
            raise self.no_examples()

    def examples(self, span: range, epoch: int) -> Examples:
        words, contexts, weights = self.pairs.read(span.start, span.stop)
        words, contexts = self._word_rows[words], self._context_rows[contexts]
        known = (words >= 0) & (contexts >= 0)
        return self._shuffled(span, epoch, words[known], contexts[known], None if weights is None else weights[known])


class CountedPairs(_GivenPairs):
    """Lays the counts end to end, and visits each unit of their length once an epoch: a cell as often as its count."""

    def __init__(self, counts: Counts, digest: str, seed: int, runtime: Runtime) -> None:
        self.words, self.frequencies = counts.words, counts.frequencies
        self.targets, self.target_counts = counts.contexts, counts.context_totals
        self.digest, self.seed, self._indptr = digest, seed, counts.matrix.indptr
        ends, contexts = ArrayFile.scratch(runtime.tmp, np.float64), ArrayFile.scratch(runtime.tmp, np.int32)
        self._total = 0.0
        for span in counts.matrix.spans(_CELLS_AT_ONCE):
            rows = counts.matrix.rows(span.start, span.stop)
            running = self._total + rows.data.cumsum(dtype=np.float64)
            ends.append(running)
            contexts.append(rows.indices)
            self._total = running.max(initial=self._total)
        self._ends, self._contexts = ends.map(), contexts.map()
        self.size = math.ceil(self._total)
        # Strides of this length reach every unit, and spread any run of them evenly over the whole.
        self._stride = round(self.size * _GOLDEN_RATIO)
        while math.gcd(self._stride, self.size) != 1:
            self._stride += 1

    def examples(self, span: range, epoch: int) -> Examples:
        random = generator("counts", self.seed, epoch)
        first = (int(random.integers(self.size)) + span.start * self._stride) % self.size
        units = np.sort((first + np.arange(len(span)) * self._stride) % self.size)
        places = (units + random.random()) * (self._total / self.size)
        cells = np.searchsorted(self._ends, places, "right").clip(max=len(self._ends) - 1)
        return self._shuffled(
            span, epoch, np.searchsorted(self._indptr, cells, "right") - 1, self._contexts[cells], None
        )


def _rows(
    tokens: Sequence[str], totals: np.ndarray, given: TokenCounts | None
) -> tuple[Sequence[str], np.ndarray, np.ndarray]:
    """The tokens to train and their counts, and the row of each of `tokens`, or -1."""
    if given is None:
        return tokens, totals, np.arange(len(tokens), dtype=np.int32)
    names, counts = list(given), np.array(list(given.values()))
    order = most_frequent_first(names, counts)
    rows = {names[index]: row for row, index in enumerate(order)}
    return list(rows), counts[order], np.array([rows.get(token, -1) for token in tokens], np.int32)
