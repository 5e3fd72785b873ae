"""PMI and the SVD on dense arrays, as the definitions give them."""

import numpy as np


def exp_pmi(counts, cds):
    counts = counts.astype(float)
    words, contexts = counts.sum(axis=1), counts.sum(axis=0)
    smoothed = np.array([total**cds if total else 0 for total in contexts])
    result = np.zeros(counts.shape)
    for word, context in zip(*counts.nonzero(), strict=True):
        result[word, context] = counts[word, context] * smoothed.sum() / (words[word] * smoothed[context])
    return result


def shifted_ppmi(exp_pmi, neg):
    with np.errstate(divide="ignore"):
        return np.maximum(np.log(exp_pmi) - np.log(neg), 0)


def assert_is_svd(matrix, u, s, v, count, tol=1e-3):
    """These are the `count` largest singular triplets, by their values, their residuals and their angles."""
    matrix, u, s, v = (np.asarray(array, float) for array in (matrix, u, s, v))
    assert (u.shape, s.shape, v.shape) == ((matrix.shape[0], count), (count,), (matrix.shape[1], count))
    exact = np.linalg.svd(matrix, compute_uv=False)
    np.testing.assert_allclose(s, exact[:count], rtol=max(1e-4, tol**2))
    bound = tol * s + 2e-7 * exact[0]  # The second term is the rounding of the vectors to float32.
    assert (np.linalg.norm(matrix @ v - u * s, axis=0) <= bound).all()
    assert (np.linalg.norm(matrix.T @ u - v * s, axis=0) <= bound).all()
    for vectors in (u, v):
        np.testing.assert_allclose(vectors.T @ vectors, np.eye(count), atol=1e-3)
