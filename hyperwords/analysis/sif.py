"""A vector for each document, by smooth inverse frequency (Arora, Liang & Ma 2017)."""

from collections.abc import Iterator

import numpy as np
from scipy.sparse import csr_matrix

from hyperwords.analysis.embedded import EmbeddedCorpus
from hyperwords.corpus.encoded import ID_MASK
from hyperwords.formats.arrays import ArrayFile
from hyperwords.native.threads import ordered_map
from hyperwords.progress import progress

ARORA = (
    "Arora, S., Liang, Y. and Ma, T. (2017). A simple but tough-to-beat baseline for sentence embeddings. "
    "International Conference on Learning Representations."
)

DOCUMENTS_AT_ONCE = 2**12

SMOOTHING = 1e-3  # The paper's a: a word of this frequency has half the weight of a very rare one.
_TOKENS_AT_ONCE = 2**18
_MOST_TOKENS_SEARCHED = 2**21
_MOST_THREADS = 8


class Sif:
    """The weighted mean of a document's known words, less what all documents have in common.

    Attributes:
        weights: For each row of the matrix, from the share of the tokens that its word has.
        common: The direction that is taken out, or zeros.
    """

    def __init__(self, matrix: np.ndarray, shares: np.ndarray) -> None:
        self.matrix, self.weights = matrix, (SMOOTHING / (SMOOTHING + shares)).astype(np.float32)
        self.common = np.zeros(matrix.shape[1], np.float32)

    def sums(self, rows: np.ndarray, lengths: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The weighted sum of each document's known words, and their number. `rows` has -1 for the others."""
        # Counting first spares most of the work in a book, which repeats its words.
        size = len(self.matrix)
        keys, times = np.unique(
            (np.repeat(np.arange(len(lengths)) * size, lengths) + rows)[rows >= 0], return_counts=True
        )
        documents, rows = np.divmod(keys, size)
        starts = np.searchsorted(documents, np.arange(len(lengths) + 1))
        weighted = csr_matrix((self.weights[rows] * times.astype(np.float32), rows, starts), (len(lengths), size))
        return weighted @ self.matrix, np.bincount(documents, times, len(lengths)).astype(np.int64)

    def find_common(self, means: Iterator[np.ndarray]) -> None:
        """It is the first singular vector of the documents' means, which come in blocks."""
        squares = sum(block.T @ block for block in (each.astype(np.float64) for each in means))
        self.common = np.linalg.eigh(squares)[1][:, -1].astype(np.float32)

    def less_common(self, means: np.ndarray) -> np.ndarray:
        rest = means - np.multiply.outer(np.einsum("...d,d", means, self.common), self.common)
        # Where nothing is left but rounding, a cosine would still look like a score.
        return rest * (np.linalg.norm(rest, axis=-1) > 1e-5 * np.linalg.norm(means, axis=-1))[..., None]


def means_of(sums: np.ndarray, known: np.ndarray) -> np.ndarray:
    return sums / np.maximum(known, 1).astype(np.float32)[:, None]


class DocumentVectors:
    """Those of a corpus, which stay on disk.

    Attributes:
        known: How many tokens of each document have vectors. One with none has a vector of NaN.
    """

    def __init__(self, text: EmbeddedCorpus, keep_common: bool) -> None:
        self.sif, self._text = Sif(text.matrix, text.counts() / len(text.corpus.ids)), text
        self.known, self._dim = np.zeros(len(text.corpus.documents), np.int64), text.matrix.shape[1]
        self._means = ArrayFile.scratch(text.corpus.runtime.tmp, np.float32)
        threads = min(text.corpus.runtime.threads, _MOST_THREADS)
        with progress("adding up documents", len(text.corpus.ids), "tokens") as advance:
            for block in self._spans():
                bounds = text.corpus.documents.bounds[block.start : block.stop + 1]
                sums = np.zeros((len(block), self._dim))
                starts = range(bounds[0], bounds[-1], _TOKENS_AT_ONCE)
                pieces = (bounds.clip(start, start + _TOKENS_AT_ONCE) for start in starts)
                for some, known in ordered_map(self.sums_between, pieces, threads):
                    sums += some
                    self.known[block.start : block.stop] += known
                    advance(min(_TOKENS_AT_ONCE, int(known.sum())))
                self._means.append(means_of(sums.astype(np.float32), self.known[block.start : block.stop]).ravel())
        if not keep_common:
            self.sif.find_common(map(self._read_means, self._spans()))

    def sums_between(self, bounds: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """As `Sif.sums`, for the stretches of the corpus between these places."""
        ids = self._text.corpus.ids.read(bounds[0], bounds[-1]) & ID_MASK
        return self.sif.sums(self._text.rows.take(ids), np.diff(bounds))

    def strongest_stretch(self, document: int, direction: np.ndarray, length: int) -> tuple[int, int]:
        """Where the tokens lie that do most to move a document in this direction."""
        start, stop = self._text.corpus.documents.bounds[document : document + 2].tolist()
        ids = self._text.corpus.ids.read(start, min(stop, start + _MOST_TOKENS_SEARCHED)) & ID_MASK
        rows, places = np.unique(self._text.rows[ids], return_inverse=True)
        pulls = (rows >= 0) * self.sif.weights[rows] * (self.sif.matrix[rows] @ self.sif.less_common(direction))
        start += int(np.convolve(pulls[places], np.ones(min(length, len(ids))), "valid").argmax())
        return start, min(start + length, stop)

    def blocks(self) -> Iterator[np.ndarray]:
        for block in self._spans():
            vectors = self.sif.less_common(self._read_means(block))
            vectors[self.known[block.start : block.stop] == 0] = np.nan
            yield vectors

    def take(self, documents: np.ndarray) -> np.ndarray:
        """The vectors of a few, which must have known words."""
        return self.sif.less_common(np.vstack([self._read_means(range(at, at + 1)) for at in documents.tolist()]))

    def _spans(self) -> Iterator[range]:
        every = range(len(self.known))
        return (every[start : start + DOCUMENTS_AT_ONCE] for start in every[::DOCUMENTS_AT_ONCE])

    def _read_means(self, documents: range) -> np.ndarray:
        return self._means.read(documents.start * self._dim, documents.stop * self._dim).reshape(-1, self._dim)
