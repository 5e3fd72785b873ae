"""A corpus beside the vectors of its words, and the à la carte transform that is fitted to the two."""

from itertools import repeat
from os import PathLike
from pathlib import Path

import numpy as np
from scipy.sparse import csr_matrix

from hyperwords.analysis.mentions import Contexts, Mentions, ids_around, sampled_mentions
from hyperwords.corpus.corpus import Corpus
from hyperwords.errors import InputError
from hyperwords.formats.arrays import map_array, unit_rows
from hyperwords.formats.clashes import note_input
from hyperwords.native.threads import ordered_map
from hyperwords.progress import log
from hyperwords.vectors.word_vectors import WordVectors

_POOR_COVERAGE = 0.5
_ENOUGH_TOKENS = 4_000_000  # To fit a transform on. Of a larger corpus, stretches from all over it are read.
_MOST_EXAMPLES = 10_000  # Words that it is fitted on
_FEWEST_EXAMPLES = 10
_ENOUGH_MENTIONS = 100  # Of one such word. More would cost time, and hardly move its mean.
_WORDS_TO_CHOOSE_ON = 2_000  # Of those, for the choice of the ridge
_CONTEXT_WORDS_AT_ONCE = 2**19
_MOST_THREADS = 4
_RIDGES = np.logspace(-6, 0, 7)  # As shares of the mean squared singular value


class EmbeddedCorpus:
    """`rows` has, for each of the corpus's ids, its row of `matrix` or -1."""

    def __init__(self, vectors: WordVectors, corpus: Corpus) -> None:
        self.vectors, self.corpus, self.matrix = vectors, corpus, matrix_to_average(vectors)
        self.rows = _rows_of(vectors, corpus)
        covered = corpus.counts[self.rows >= 0].sum() / len(corpus.ids)
        if not covered:
            raise InputError(
                corpus.name, f"none of its words is in {vectors.name}; check the language and the cleaning"
            )
        report = log.warning if covered < _POOR_COVERAGE else log.info
        report("%.1f%% of the %s tokens have vectors; the rest are left out", 100 * covered, f"{len(corpus.ids):,}")

    def counts(self) -> np.ndarray:
        """For each row, how often this corpus has its word."""
        known = self.rows >= 0
        return np.bincount(self.rows[known], self.corpus.counts[known], len(self.matrix))

    def contexts(self, win: int) -> Contexts:
        return Contexts(self.corpus, self.rows, self.matrix, win)

    def pooled_contexts(self, mentions: Mentions, pools: np.ndarray, win: int) -> tuple[np.ndarray, np.ndarray]:
        """For each pool, the sum of its mentions' mean contexts, and how many have one. No mention's own is formed."""
        count, step = int(pools.max(initial=-1)) + 1, _CONTEXT_WORDS_AT_ONCE // (2 * win)

        def added(start: int) -> tuple[np.ndarray, np.ndarray]:
            order = start + np.argsort(pools[start : start + step], kind="stable")
            ids = ids_around(self.corpus, mentions.take(order), win)
            rows = np.where(ids >= 0, self.rows[ids], -1)
            known = (rows >= 0).sum(axis=1)
            ends = np.cumsum(np.bincount(pools[order], known, count), dtype=np.int64)
            cells = np.repeat(1 / np.maximum(known, 1).astype(np.float32), known), rows[rows >= 0], np.append(0, ends)
            sums = csr_matrix(cells, (count, len(self.matrix))) @ self.matrix
            return sums, np.bincount(pools[order][known > 0], minlength=count)

        sums, sizes = np.zeros((count, self.matrix.shape[1]), np.float32), np.zeros(count, np.int64)
        threads = min(self.corpus.runtime.threads, _MOST_THREADS)
        for some, seen in ordered_map(added, range(0, len(pools), step), threads):
            sums += some
            sizes += seen
        return sums, sizes


def matrix_to_average(vectors: WordVectors) -> np.ndarray:
    """Our own models have the unit rows of their vectors.txt. Others' keep the lengths that published work uses."""
    if not vectors.is_dense:
        raise InputError(vectors.name, "this needs dense vectors, and PPMI is sparse; use its SVD, or a trainer's")
    return np.ascontiguousarray(vectors.unit if vectors.provenance.method else vectors.matrix)


def fit_transform(text: EmbeddedCorpus, win: int, seed: int = 1) -> np.ndarray:
    """The matrix that best turns each frequent word's mean context into the word's own vector (Khodak et al. 2018).

    Words weigh as the logarithm of their counts. A ridge, chosen by leaving each word out, steadies a small corpus.
    """
    every, dim = max(len(text.corpus.ids) // _ENOUGH_TOKENS, 1), text.matrix.shape[1]
    counts, examples = text.corpus.counts / every, np.flatnonzero(text.rows >= 0)[:_MOST_EXAMPLES]
    # Rare words' contexts are noisy, so they serve only where the others are too few for the dimensions.
    examples = examples[: max(np.count_nonzero(counts[examples] >= 20), 3 * dim)]
    chances = np.zeros(len(counts))
    chances[examples] = _ENOUGH_MENTIONS / counts[examples]
    mentions = Mentions.joined(sampled_mentions(text.corpus, chances, seed, every))
    sums, seen = text.pooled_contexts(mentions, np.searchsorted(examples, mentions.ids), win)
    met = np.flatnonzero(seen)
    if len(met) < _FEWEST_EXAMPLES:
        problem = f"only {len(met)} of its words have vectors and contexts, which is too few to fit a transform"
        raise InputError(text.corpus.name, f"{problem}; use more text, or give --transform")
    roots = np.sqrt(np.log1p(counts[examples[met], None]))
    transform, cosine = _ridge(sums[met] / seen[met, None] * roots, text.matrix[text.rows[examples[met]]] * roots)
    log.info("the transform finds a word's vector from its contexts with a mean cosine of %.2f", cosine)
    return transform


def read_transform(transform: np.ndarray | str | PathLike[str], dim: int) -> np.ndarray:
    name: str | PathLike[str] = "the transform"
    if isinstance(transform, str | PathLike):
        note_input(transform)
        name, transform = transform, map_array(Path(transform), 2)
    matrix = np.array(transform, np.float64)
    if matrix.shape != (dim, dim):
        raise InputError(name, f"these vectors need {dim} x {dim} numbers, not {matrix.shape}; use their own transform")
    if not (np.isfinite(matrix).all() and matrix.any()):
        raise InputError(name, "a value is NaN or infinite, or all are 0; fit it again, or leave it out")
    return matrix


def _rows_of(vectors: WordVectors, corpus: Corpus) -> np.ndarray:
    """Where both texts were prepared alike, there is no other spelling to try, which is slow for a million words."""
    ours, theirs = corpus.preparation, vectors.preparation
    if ours.clean and theirs.clean and not ours.differences(theirs):
        return np.fromiter(map(vectors.index.get, corpus.words, repeat(-1)), np.int64, len(corpus.words))
    return vectors.lookup(list(corpus.words))


def _ridge(contexts: np.ndarray, words: np.ndarray) -> tuple[np.ndarray, float]:
    """The transform, and the mean cosine between a word and what a fit without it makes of its contexts."""
    squares, directions = np.linalg.eigh(contexts.T @ contexts)
    products, tried = directions.T @ (contexts.T @ words), slice(None, None, -(-len(words) // _WORDS_TO_CHOOSE_ON))
    turned, words = contexts[tried] @ directions, words[tried]

    def errors(ridge: float) -> np.ndarray:
        leverage = turned**2 @ (1 / (squares + ridge))
        return (words - turned @ (products / (squares + ridge)[:, None])) / (1 - leverage)[:, None]

    ridge = min(_RIDGES * squares.mean(), key=lambda ridge: np.linalg.norm(errors(ridge)))
    cosines = (unit_rows(words - errors(ridge)) * unit_rows(words)).sum(axis=1)
    return (directions / (squares + ridge) @ products).T, float(cosines.mean())
