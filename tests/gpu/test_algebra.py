"""The SVD and the analogy search on the GPU."""

import numpy as np
import pytest
import scipy.sparse

from hyperwords.evaluation.analogy_search import best_candidates
from hyperwords.factorization.svd import truncated_svd
from hyperwords.formats.matrix import SparseMatrix
from hyperwords.settings import Runtime, Settings
from tests.reference.evaluation import analogy_scores
from tests.reference.factorization import assert_is_svd

pytestmark = pytest.mark.usefixtures("gpu")

CUDA = Runtime(device="cuda")


def random_cells(height, width, density=0.05):
    return scipy.sparse.random(height, width, density, "csr", np.float32, np.random.default_rng(0)).toarray()


def svd(dense, **settings):
    return truncated_svd(SparseMatrix.from_scipy(scipy.sparse.csr_matrix(dense), "ppmi"), Settings(**settings), CUDA)


@pytest.mark.parametrize(("shape", "tol"), [((600, 450), 1e-3), ((450, 600), 1e-6), ((9, 30), 1e-3)])
def test_tol_bounds_every_residual_of_a_matrix_in_bands(shape, tol, monkeypatch):
    monkeypatch.setattr("hyperwords.factorization.gpu._BAND_CELLS", 4000)
    dense = random_cells(*shape, 0.05 if min(shape) > 100 else 0.5)
    dense[3] = dense[:, 4] = 0
    factors = svd(dense, dim=8, tol=tol)
    assert_is_svd(dense, *factors, 8, tol)
    assert not factors.u[3].any() and not factors.v[4].any()


def test_blocks_that_lose_rank():
    dense = random_cells(500, 5, 0.3) @ random_cells(5, 450, 0.3)
    assert_is_svd(dense, *svd(dense, dim=8), 5)


def search(vectors, word_of, questions, dense=True):
    matrix = vectors if dense else scipy.sparse.csr_matrix(vectors)
    return best_candidates(matrix, word_of, questions, 0.001, CUDA)


@pytest.mark.parametrize("dense", [True, False])
@pytest.mark.parametrize("size", [3, 100])
def test_the_search_finds_what_the_reference_does(size, dense, monkeypatch):
    monkeypatch.setattr("hyperwords.evaluation.analogy_gpu._MOST_TILE_ROWS", 16)
    random = np.random.default_rng(size)
    vectors = random.normal(size=(size, 9)).astype(np.float32)
    vectors = vectors if dense else np.maximum(vectors, 0)
    vectors /= np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1e-9)
    word_of = np.choose(random.choice(3, size, p=[0.7, 0.2, 0.1]), [np.arange(size), 0, -1])
    word_of[0] = 0
    questions = random.choice(word_of[word_of >= 0], (12, 3))
    for question, rows in zip(questions, search(vectors, word_of, questions, dense), strict=True):
        scores = analogy_scores(vectors, word_of, question, 0.001, dense)
        ours = np.where(rows >= 0, scores[rows, [0, 1]], -np.inf)
        assert ours == pytest.approx(scores.max(axis=0), rel=1e-3, abs=1e-5)


def test_a_tie_goes_to_the_first_row(monkeypatch):
    monkeypatch.setattr("hyperwords.evaluation.analogy_gpu._MOST_TILE_ROWS", 16)
    assert search(np.ones((40, 1), np.float32), np.arange(40), np.array([[0, 1, 3]])).tolist() == [[2, 2]]
