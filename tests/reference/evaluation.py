"""Analogies one question and one candidate at a time, in float64."""

import numpy as np


def analogy_scores(vectors, word_of, question, epsilon, dense):
    """Each row's score under 3CosAdd and 3CosMul: minus infinity for a row that may not be the answer."""
    vectors = np.asarray(vectors, np.float64)
    scores = np.full((len(vectors), 2), -np.inf)
    for row, vector in enumerate(vectors):
        if word_of[row] >= 0 and word_of[row] not in question:
            a, a_star, b = (vector @ vectors[word] for word in question)
            scores[row, 0] = a_star - a + b
            if dense:
                a, a_star, b = (a + 1) / 2, (a_star + 1) / 2, (b + 1) / 2
            scores[row, 1] = a_star * b / (a + epsilon)
    return scores
