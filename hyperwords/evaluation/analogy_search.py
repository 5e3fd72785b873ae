"""Find the best candidate for each analogy, by both rules at once.

Thousands of questions are made of a few hundred words. So the cosines of those words with a tile of candidates are
taken once, and stay in cache while every question makes its pass over them. Memory does not grow with the vocabulary.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
from threadpoolctl import threadpool_limits

from hyperwords.evaluation.analogy_kernels import add_sparse_products, improve_answers
from hyperwords.native.simd import CACHE_LINE_FLOATS, padded
from hyperwords.native.threads import ordered_map
from hyperwords.progress import progress
from hyperwords.settings import Runtime

RULES = ("add", "mul")

_TILE = 256
_PASSES_IN_A_PIECE = 2**19  # Of one question over one tile. A piece is what a thread does between two merges.
_MOST_TILES_IN_A_PIECE = 16


def best_candidates(
    matrix: Any, word_of: np.ndarray, given: np.ndarray, epsilon: float, runtime: Runtime
) -> np.ndarray:
    """For each a, a*, b in `given`, the best row under each of the RULES, or -1. A tie goes to the first row.

    `word_of` has the word that each row counts as, or -1 for a row that is no candidate.
    """
    if len(word_of) != matrix.shape[0] or not 0 <= given.min() <= given.max() < len(word_of):
        raise ValueError("the questions and the candidates must be rows of the matrix")
    is_dense = isinstance(matrix, np.ndarray)
    given, word_of = np.ascontiguousarray(given, np.int64), np.ascontiguousarray(word_of, np.int64)
    words, places = np.unique(given, return_inverse=True)
    questions = places.reshape(given.shape)
    # Mapping cosines to (c+1)/2 gives the same order as adding 1 to them and doubling epsilon.
    shift, guard = np.array((1, 2 * epsilon) if is_dense else (0, epsilon), np.float32)

    if runtime.device == "cuda":
        from hyperwords.evaluation.analogy_gpu import search_on_gpu

        return search_on_gpu(matrix, word_of, words, questions, (shift, guard))

    cosines = (_dense_cosines if is_dense else _sparse_cosines)(matrix, words)
    candidates = np.flatnonzero(word_of >= 0)
    # A repeat of the last candidate cannot beat it.
    candidates = np.pad(candidates, (0, -len(candidates) % CACHE_LINE_FLOATS), "edge")
    tile = padded(int(np.clip(runtime.memory // (8 * len(words) * runtime.threads), 1, _TILE)))
    tiles = min(_PASSES_IN_A_PIECE // len(given), len(candidates) // (4 * runtime.threads * tile))
    # The rows of a sparse matrix differ so much in length that only small pieces keep all threads busy.
    piece = tile * int(np.clip(tiles, 1, _MOST_TILES_IN_A_PIECE if is_dense else 1))
    best = np.full((len(given), len(RULES)), -np.inf, np.float32)
    found = np.full(best.shape, -1)

    def search(job: tuple[np.ndarray, np.ndarray]) -> tuple[int, np.ndarray, np.ndarray]:
        rows, scores = job
        answers = np.full(scores.shape, -1)
        room = np.empty((len(words), 2), np.float32), np.empty(2 * tile, np.float32)
        for start in range(0, len(rows), tile):
            some = rows[start : start + tile]
            improve_answers(cosines(some), questions, given, some, word_of, shift, guard, room, scores, answers)
        return len(rows), scores, answers

    # Each piece starts from the best scores of the earlier ones, so that few of its tiles need a second look.
    jobs = ((candidates[start : start + piece], best.copy()) for start in range(0, len(candidates), piece))
    with threadpool_limits(1, "blas"), progress("analogies", len(candidates), "candidates") as advance:
        for done, scores, answers in ordered_map(search, jobs, runtime.threads):
            better = scores > best
            best[better], found[better] = scores[better], answers[better]
            advance(done)
    return found


def _dense_cosines(matrix: np.ndarray, words: np.ndarray) -> Callable[[np.ndarray], np.ndarray]:
    vectors = np.asarray(matrix[words], np.float32)
    return lambda rows: vectors @ np.asarray(matrix[rows], np.float32).T


def _sparse_cosines(matrix: Any, words: np.ndarray) -> Callable[[np.ndarray], np.ndarray]:
    by_context = _csr_arrays(_checked_rows(matrix, words).T.tocsr())

    def cosines(rows: np.ndarray) -> np.ndarray:
        product = np.zeros((len(rows), len(words)), np.float32)
        add_sparse_products(_csr_arrays(_checked_rows(matrix, rows)), by_context, product)
        return np.ascontiguousarray(product.T)

    return cosines


def _checked_rows(matrix: Any, rows: np.ndarray) -> Any:
    part = matrix[rows]
    part.check_format(full_check=True)
    return part


def _csr_arrays(matrix: Any) -> tuple[np.ndarray, ...]:
    """In fixed types, so that one compiled kernel serves every matrix."""
    return matrix.indptr.astype(np.int64), np.asarray(matrix.indices, np.int32), np.asarray(matrix.data, np.float32)
