"""The arithmetic of the analogy search, on one tile of candidates."""

import numpy as np

from hyperwords.native import simd
from hyperwords.native.jit import inline, kernel
from hyperwords.native.simd import LANES, load

_WITHIN_ROUNDING = 1 - 1e-6


@inline
def apply_rules(a: float, a_star: float, b: float, shift: float, epsilon: float) -> tuple[float, float]:
    """3CosAdd and 3CosMul (Levy & Goldberg 2014), from a candidate's cosines with a question's three words."""
    return a_star - a + b, (a_star + shift) * (b + shift) / (a + shift + epsilon)


@kernel
def improve_answers(
    cosines: np.ndarray,
    questions: np.ndarray,
    banned: np.ndarray,
    rows: np.ndarray,
    word_of: np.ndarray,
    shift: float,
    epsilon: float,
    best: np.ndarray,
    found: np.ndarray,
) -> None:
    """Where one of the candidates `rows` beats a question's `best` score under a rule, make it the one `found`.

    `cosines` is words x candidates, and `questions` indexes its rows. No form of a `banned` word may be an answer.
    The candidates are a whole number of cache lines.
    """
    for q in range(len(questions)):
        a, a_star, b = cosines[questions[q, 0]], cosines[questions[q, 1]], cosines[questions[q, 2]]
        best_add, best_mul = best[q, 0], best[q, 1]
        if not _may_beat(a, a_star, b, shift, epsilon, best_add, best_mul):
            continue
        for x in range(len(rows)):
            add, mul = apply_rules(a[x], a_star[x], b[x], shift, epsilon)
            if (add > best_add or mul > best_mul) and not is_among(word_of[rows[x]], banned[q]):
                if add > best_add:
                    best_add, found[q, 0] = add, rows[x]
                if mul > best_mul:
                    best_mul, found[q, 1] = mul, rows[x]
        best[q, 0], best[q, 1] = best_add, best_mul


@inline
def _may_beat(
    a: np.ndarray, a_star: np.ndarray, b: np.ndarray, shift: float, epsilon: float, best_add: float, best_mul: float
) -> bool:
    """Few tiles hold a new best, so this asks only whether one might, with no branch and no division."""
    lead, nearly_mul = simd.splat(0), best_mul * _WITHIN_ROUNDING
    for x in range(0, len(a), LANES):
        near_a, near_a_star, near_b = load(a, x), load(a_star, x), load(b, x)
        lead = simd.maximum(lead, near_a_star - near_a + near_b - best_add)
        divisor = simd.absolute(near_a + shift + epsilon)
        lead = simd.maximum(lead, (near_a_star + shift) * (near_b + shift) - divisor * nearly_mul)
    return simd.total(lead) > 0


@inline
def is_among(word: int, three: np.ndarray) -> bool:
    return (word == three[0]) | (word == three[1]) | (word == three[2])


@kernel
def add_sparse_products(rows: tuple[np.ndarray, ...], columns: tuple[np.ndarray, ...], product: np.ndarray) -> None:
    """Add a CSR matrix times another to a dense one. scipy would build the result as a sparse one, in two passes."""
    row_starts, contexts, row_values = rows
    context_starts, words, word_values = columns
    for row in range(len(product)):
        sums = product[row]
        for cell in range(row_starts[row], row_starts[row + 1]):
            context, value = contexts[cell], row_values[cell]
            # Unsigned, so that numba does not test each index for counting from the end.
            for other in range(np.uint64(context_starts[context]), np.uint64(context_starts[context + 1])):
                sums[np.uint32(words[other])] += value * word_values[other]
