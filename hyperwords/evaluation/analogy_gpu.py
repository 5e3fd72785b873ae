"""The analogy search on a GPU. The candidates go there a tile at a time, and each question has a thread."""

from typing import Any

import numpy as np

from hyperwords.evaluation.analogy_kernels import apply_rules, is_among
from hyperwords.native.cuda import Array, cuda, kernel, launch_threads, require_gpu_memory, sparse, xp
from hyperwords.progress import progress

_TILE_NUMBERS = 2**25  # In a tile's cosines, and in its dense rows.
_MOST_TILE_ROWS = 2**13


def search_on_gpu(
    matrix: Any,
    word_of: np.ndarray,
    words: np.ndarray,
    questions: np.ndarray,
    constants: tuple[float, float],
) -> np.ndarray:
    """What `best_candidates` returns. `questions` indexes `words`, and `constants` are 3CosMul's shift and epsilon."""
    dense = isinstance(matrix, np.ndarray)
    what = f"asking about {len(words):,} words with vectors of {matrix.shape[1]:,} numbers"
    require_gpu_memory(8 * len(words) * matrix.shape[1] + 16 * _TILE_NUMBERS, what, "ask fewer questions at a time")

    def send(rows: np.ndarray) -> Array:
        part = matrix[rows].astype(np.float32)
        if dense:
            return xp.asarray(part)
        part.check_format(full_check=True)
        return sparse.csr_matrix(part)

    vectors = (send(words) if dense else send(words).toarray(order="C")).T
    asked = xp.asarray(np.ascontiguousarray(questions)), xp.asarray(np.ascontiguousarray(words[questions]))
    best, found = xp.full((len(questions), 2), -np.inf, np.float32), xp.full((len(questions), 2), -1, np.int64)
    candidates = np.flatnonzero(word_of >= 0)
    tile = int(np.clip(_TILE_NUMBERS // max(len(words), matrix.shape[1] * dense), 1, _MOST_TILE_ROWS))
    with progress("analogies", len(candidates), "candidates") as advance:
        for start in range(0, len(candidates), tile):
            rows = candidates[start : start + tile]
            cosines, offered = xp.ascontiguousarray(send(rows) @ vectors), (xp.asarray(rows), xp.asarray(word_of[rows]))
            launch_threads(_improve_answers, len(questions), cosines, asked, offered, constants, best, found)
            advance(len(rows))
    return found.get()


@kernel
def _improve_answers(
    cosines: Array,
    asked: tuple[Array, Array],
    offered: tuple[Array, Array],
    constants: tuple[float, float],
    best: Array,
    found: Array,
) -> None:
    """`cosines` is candidates x words, so that all threads read the same short row at about the same time."""
    (questions, banned), (rows, word_of), (shift, epsilon) = asked, offered, constants
    for q in range(cuda.grid(1), len(questions), cuda.gridsize(1)):
        a, a_star, b = questions[q, 0], questions[q, 1], questions[q, 2]
        best_add, best_mul = best[q, 0], best[q, 1]
        for x in range(len(rows)):
            add, mul = apply_rules(cosines[x, a], cosines[x, a_star], cosines[x, b], shift, epsilon)
            if (add > best_add or mul > best_mul) and not is_among(word_of[x], banned[q]):
                if add > best_add:
                    best_add, found[q, 0] = add, rows[x]
                if mul > best_mul:
                    best_mul, found[q, 1] = mul, rows[x]
        best[q, 0], best[q, 1] = best_add, best_mul
