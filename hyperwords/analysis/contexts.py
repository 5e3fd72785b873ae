"""What the words around a mention say of its meaning: the vector that `senses`, `drift` and `concordance` give it."""

import numpy as np

from hyperwords.analysis.embedded import EmbeddedCorpus
from hyperwords.analysis.mentions import Mentions, ids_around
from hyperwords.analysis.sif import SMOOTHING
from hyperwords.corpus.corpus import Corpus
from hyperwords.formats.arrays import unit_rows
from hyperwords.native.jit import kernel
from hyperwords.vectors.word_vectors import WordVectors

_MOST_WORDS = 100_000  # The corpus's most frequent. Rarer ones would add memory, and few contexts have them.
_WORDS_TO_WHITEN_ON = 20_000


class WeightedContexts:
    """Contexts in which near words count for more than far ones, and rare words for more than frequent ones.

    What all words have in common, the `centre`, is taken from their vectors. Frequencies are those of the vectors' own
    text where they are known, since a corpus may be no more than some passages that have the word.

    Attributes:
        ids: Those of the corpus's words that have a vector. A context is an array of places in this, with -1 for none.
        table: Their vectors, at unit length.
        frequencies: Their shares of all tokens.
    """

    def __init__(self, vectors: WordVectors, corpus: Corpus, win: int) -> None:
        text = EmbeddedCorpus(vectors, corpus)
        rows, counts = text.rows, text.counts() if vectors.counts is None else vectors.counts
        self.corpus, self.win, self.ids = corpus, win, np.flatnonzero(rows >= 0)[:_MOST_WORDS]
        self._places = np.full(len(rows) + 1, -1, np.int32)  # The last is for the id -1.
        self._places[self.ids] = np.arange(len(self.ids))
        frequencies = counts / counts.sum()
        weights = SMOOTHING / (SMOOTHING + frequencies)
        # A corpus on one subject would put the centre there, so where the vectors have no counts, Zipf's law stands in.
        usual = 1 / np.arange(1, len(counts) + 1) / np.log(len(counts) + 1) if vectors.counts is None else frequencies
        shares = (usual / (SMOOTHING + usual)).astype(np.float32)
        self.centre, top = shares @ vectors.unit / shares.sum(), np.argsort(-usual, kind="stable")[:_WORDS_TO_WHITEN_ON]
        scaled = (vectors.unit[top] - self.centre) * np.sqrt(shares[top, None] / shares.sum())
        self._scatter = scaled.T @ scaled
        self.table = unit_rows(vectors.unit[rows[self.ids]] - self.centre)
        self.frequencies, self.weights = frequencies[rows[self.ids]], weights[rows[self.ids]].astype(np.float32)
        nearness = np.arange(1, win + 1, dtype=np.float32) / win
        self._nearness = np.concatenate([nearness, nearness[::-1]])

    def whitening(self, power: float) -> np.ndarray:
        """A turn onto the contexts' principal axes, the greatest first. With a `power` of 1, all then vary alike."""
        variances, axes = np.linalg.eigh(self._scatter)
        return (axes / np.maximum(variances, 1e-3 * variances.mean() + 1e-12) ** (power / 2))[:, ::-1]

    def around(self, mentions: Mentions) -> np.ndarray:
        """A row for each mention, with the words of its context. A word is no context of itself."""
        ids = ids_around(self.corpus, mentions, self.win)
        return np.where(ids == mentions.ids[:, None], -1, self._places[ids])

    def vectors(self, around: np.ndarray, weights: np.ndarray | None = None) -> np.ndarray:
        """A unit vector for each context, or zeros for an empty one. `weights` take the place of the words' own."""
        return self.sums(around, np.arange(len(around)), len(around), weights)

    def sums(self, around: np.ndarray, groups: np.ndarray, count: int, weights: np.ndarray | None = None) -> np.ndarray:
        """The same, added up in each of `count` groups."""
        sums, weights = np.zeros((count, self.table.shape[1]), np.float32), self.weights if weights is None else weights
        _add_contexts(around, weights, self._nearness, self.table, groups, sums, np.empty(sums.shape[1], np.float32))
        return sums

    def most_typical(self, around: np.ndarray, fits: np.ndarray) -> np.ndarray:
        """The contexts in the order of how well they fit. A scrap of two or three words makes a poor quotation."""
        return np.argsort(-fits * np.minimum((around >= 0).sum(axis=1), 12), kind="stable")

    def typical_words(self, around: np.ndarray, sources: np.ndarray, direction: np.ndarray, top: int) -> list[str]:
        """The words that do most to pull these contexts in a direction. Each counts once for a source, as a book."""
        pairs = np.unique((sources[:, None] * len(self.table) + around)[around >= 0])
        words, times = np.unique(pairs % len(self.table), return_counts=True)
        pulls = self.table[words] @ direction
        scores = np.log(times + 0.1) * self.weights[words] * pulls
        best = [at for at in np.argsort(-scores, kind="stable")[:top] if pulls[at] > 0]
        return [self.corpus.words[each] for each in self.ids[words[best]].tolist()]


@kernel
def _add_contexts(
    around: np.ndarray,
    weights: np.ndarray,
    nearness: np.ndarray,
    table: np.ndarray,
    groups: np.ndarray,
    sums: np.ndarray,
    vector: np.ndarray,
) -> None:
    """`vector` is working space."""
    for mention in range(len(around)):
        vector[:] = 0
        for at in range(len(nearness)):
            word = around[mention, at]
            if word >= 0:
                weight, row = weights[word] * nearness[at], table[word]
                for dimension in range(len(vector)):
                    vector[dimension] += weight * row[dimension]
        square = np.float32(0)
        for dimension in range(len(vector)):
            square += vector[dimension] * vector[dimension]
        if square > 0:
            scale, total = np.float32(1) / np.sqrt(square), sums[groups[mention]]
            for dimension in range(len(vector)):
                total[dimension] += scale * vector[dimension]
