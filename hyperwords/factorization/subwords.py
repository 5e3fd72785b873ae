"""Vectors for character n-grams, fitted so that those of a word add up to its vector.

It is a ridge regression for each dimension. fastText learns its n-grams while it trains, and pays for them at every
token. Here a word is paid for once.
"""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from scipy.sparse import csr_array, hstack

from hyperwords.factorization.panels import WIDTH, sparse_times
from hyperwords.formats.arrays import row_blocks
from hyperwords.formats.ngrams import Ngrams, evened, marked
from hyperwords.native.threads import ordered_map
from hyperwords.progress import progress

RIDGE = 1.5
STEPS = 5
MOST_NGRAMS = 2_000_000  # As many as fastText has buckets.
_BYTES_PER_NGRAM, _MOST_BYTES = 6 * 4 * WIDTH, 2**30  # That one thread works in, and all the others together


def fit_ngrams(words: Sequence[str], vectors: np.ndarray, minn: int, maxn: int, threads: int = 1) -> Ngrams:
    """A word whose row is zeros takes no part."""
    known = np.asarray(vectors.any(axis=1))
    words = [word if is_known else "" for word, is_known in zip(words, known.tolist(), strict=True)]
    centre = (vectors.sum(axis=0, dtype=np.float64) / max(known.sum(), 1)).astype(np.float32)
    distances = np.concatenate([np.linalg.norm(block - centre, axis=1) for block in row_blocks(vectors)])
    tokens, holds = _shared_ngrams(words, minn, maxn)
    diagonal = (np.bincount(holds.indices, holds.data**2, len(tokens)) + RIDGE).astype(np.float32)[:, None]
    table = np.empty((len(tokens), vectors.shape[1]), np.float32)

    held_by = holds.T.tocsr()

    def times(block: np.ndarray) -> np.ndarray:
        image = sparse_times(held_by, sparse_times(holds, block))
        image += np.float32(RIDGE) * block
        return image

    def fit(columns: slice) -> int:
        directions = _ratio(vectors[:, columns] - centre[columns], distances[:, None]).astype(np.float32, copy=False)
        count = directions.shape[1]
        directions = np.pad(directions, [(0, 0), (0, WIDTH - count)])
        table[:, columns] = _solve(times, sparse_times(held_by, directions), diagonal)[:, :count]
        return count

    blocks = [slice(start, start + WIDTH) for start in range(0, vectors.shape[1], WIDTH)]
    threads = min(threads, _MOST_BYTES // (_BYTES_PER_NGRAM * len(tokens) + 1) + 1)
    with progress("fitting n-grams", vectors.shape[1], "dimensions") as advance:
        for done in ordered_map(fit, blocks, threads):
            advance(done)
    return Ngrams(tokens, table, centre, float(distances[known].sum() / max(known.sum(), 1)))


def _shared_ngrams(words: Sequence[str], minn: int, maxn: int) -> tuple[list[str], Any]:
    """Those in two words or more, the commonest first, and which words hold them, as `ngram_matrix` would say.

    One that is in a single word could only learn it by heart.
    """
    spelt = list(map(marked, words))
    text, owner = "".join(spelt), np.repeat(np.arange(len(words), dtype=np.int32), list(map(len, spelt)))
    letters, owner = np.frombuffer(text.encode("utf-32-le", "surrogatepass"), "<u4"), np.append(owner, -1)
    starts, run, tokens, parts = np.arange(len(text)), np.zeros(len(text), np.int64), list[str](), []
    for length in range(1, maxn + 1):  # A run is numbered by the one that is a letter shorter, and by that letter.
        within = owner[starts + length - 1] == owner[starts]
        starts, longer = starts[within], run[within] << 21 | letters[starts[within] + length - 1]
        _, firsts, run = np.unique(longer, return_index=True, return_inverse=True)
        if length >= minn:
            holds = csr_array(
                (np.ones(len(run), bool), (owner[starts], run.astype(np.int32))), (len(words), len(firsts))
            )
            holds.sum_duplicates()  # scipy 1.13.0 does not do so by itself.
            shared = np.flatnonzero(np.bincount(holds.indices) > 1)
            tokens += [text[start : start + length] for start in starts[firsts[shared]].tolist()]
            parts.append(holds[:, shared])
    holds = hstack(parts, "csr")
    commonest = np.argsort(-np.bincount(holds.indices, minlength=len(tokens)), kind="stable")[:MOST_NGRAMS]
    holds = holds[:, commonest]
    return [tokens[at] for at in commonest.tolist()], evened(holds.indices, holds.indptr, len(commonest))


def _solve(times: Callable[[np.ndarray], np.ndarray], residual: np.ndarray, diagonal: np.ndarray) -> np.ndarray:
    """Conjugate gradients for times(x) = residual, on each column. Dividing by the matrix's diagonal evens out common
    and rare n-grams, so that a larger vocabulary needs no more steps."""
    solution, direction = np.zeros_like(residual), residual / diagonal
    size = _dots(residual, direction)
    for _ in range(STEPS):
        image = times(direction)
        step = _ratio(size, _dots(direction, image))
        residual -= np.multiply(step, image, out=image)  # From here on it is only room to work in.
        solution += np.multiply(step, direction, out=image)
        scaled = np.divide(residual, diagonal, out=image)
        size, before = _dots(residual, scaled), size
        direction *= _ratio(size, before)
        direction += scaled
    return solution


def _dots(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    return np.einsum("ij,ij->j", first, second)


def _ratio(above: np.ndarray, below: np.ndarray) -> np.ndarray:
    """0 where there is nothing to divide by, as in a column that is solved already."""
    return np.divide(above, below, out=np.zeros_like(above), where=below > 0)
