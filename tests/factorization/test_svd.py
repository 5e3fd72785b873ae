import importlib.util
import os
import tracemalloc

import numpy as np
import pytest
import scipy.sparse
from hypothesis import given
from hypothesis import strategies as st

from hyperwords.errors import HyperwordsError
from hyperwords.factorization.svd import truncated_svd
from hyperwords.formats.matrix import SparseMatrix, open_matrix, write_matrix
from hyperwords.settings import Runtime, Settings
from tests.reference.factorization import assert_is_svd

needs_sparsesvd = pytest.mark.skipif(
    not importlib.util.find_spec("sparsesvd") and os.environ.get("HYPERWORDS_REQUIRE_EXTRAS") != "1",
    reason="run `make sparsesvd`",
)
SOLVERS = ["lanczos", "arpack", pytest.param("sparsesvd", marks=needs_sparsesvd)]


def random_cells(height, width, density=0.05):
    return scipy.sparse.random(height, width, density, "csr", np.float32, np.random.default_rng(0)).toarray()


def svd(dense, runtime=None, **settings):
    matrix = SparseMatrix.from_scipy(scipy.sparse.csr_matrix(dense), "ppmi")
    return truncated_svd(matrix, Settings(**settings), runtime or Runtime(cpu=2))


@pytest.mark.parametrize("shape", [(900, 700), (700, 900)])
@pytest.mark.parametrize("tol", [1e-2, 1e-3, 1e-6])
def test_tol_bounds_every_residual(shape, tol):
    dense = random_cells(*shape)
    assert_is_svd(dense, *svd(dense, dim=40, tol=tol), 40, tol)


@given(shape=st.tuples(st.integers(1, 40), st.integers(1, 40)), dim=st.integers(1, 50))
def test_fewer_words_than_a_block(shape, dim):
    dense = random_cells(*shape, 0.6)
    assert_is_svd(dense, *svd(dense, dim=dim), min(dim, np.linalg.matrix_rank(dense)))


@pytest.mark.parametrize(
    ("diagonal", "dim"),
    [
        (np.ones(800), 50),
        (np.repeat([3, 2, 1], [100, 100, 1000]), 80),
        (np.r_[np.full(70, 5), np.linspace(4.9, 0.1, 1100)], 80),
        (np.r_[np.full(40, 100), np.geomspace(99, 1e-3, 900)], 45),
        (np.r_[np.ones(40), np.zeros(900)], 50),
    ],
)
def test_values_repeated_more_often_than_a_block_is_wide(diagonal, dim):
    dense = np.diag(diagonal).astype(np.float32)
    assert_is_svd(dense, *svd(dense, dim=dim), min(dim, np.count_nonzero(diagonal)))


@pytest.mark.parametrize("rank", [1, 5, 45])
def test_blocks_that_lose_rank(rank):
    dense = random_cells(800, rank, 0.3) @ random_cells(rank, 700, 0.3)
    assert_is_svd(dense, *svd(dense, dim=60), rank)


def test_values_that_float32_cannot_square():
    dense = random_cells(700, 700) * np.geomspace(1, 1e-40, 700, dtype=np.float32)
    assert_is_svd(dense, *svd(dense, dim=60), 60)


def test_same_bytes_at_any_cpu_and_memory():
    dense = random_cells(1500, 1200)
    first, *others = (svd(dense, Runtime(cpu=cpu, memory=memory), dim=20) for cpu, memory in [(1, "1G"), (3, "1K")])
    for factors in others:
        for ours, theirs in zip(first, factors, strict=True):
            np.testing.assert_array_equal(ours, theirs)


@pytest.mark.parametrize("solver", SOLVERS)
def test_solvers_agree_in_values_vectors_and_signs(solver):
    dense = random_cells(800, 650) * np.geomspace(1, 1e-3, 650, dtype=np.float32)
    dense[7] = dense[:, 9] = 0
    ours, theirs = svd(dense, dim=10, tol=1e-5), svd(dense, dim=10, tol=1e-5, seed=2, solver=solver)
    assert_is_svd(dense, *theirs, 10)
    for one, other in zip(ours, theirs, strict=True):
        assert other.dtype == np.float32
        np.testing.assert_allclose(one, other, atol=2e-3)
    assert (theirs.u.max(axis=0) == abs(theirs.u).max(axis=0)).all()
    assert not theirs.u[7].any() and not theirs.v[9].any()


@pytest.mark.parametrize("solver", SOLVERS[1:])
def test_libraries_take_a_dim_above_the_rank(solver):
    dense = random_cells(6, 9, 0.7)
    assert_is_svd(dense, *svd(dense, dim=20, solver=solver), 6)


def test_a_matrix_larger_than_memory_stays_on_disk(tmp_path):
    dense = (random_cells(4000, 8, 1) @ random_cells(8, 1000, 1)).astype(np.float32)
    whole = SparseMatrix.from_scipy(scipy.sparse.csr_matrix(dense), "ppmi")
    write_matrix(tmp_path / "m.npz", whole.shape, [whole.rows(0, 4000)], "ppmi")
    svd(np.eye(500), dim=1)  # Loads the kernels.
    tracemalloc.start()
    factors = truncated_svd(open_matrix(tmp_path / "m.npz"), Settings(dim=2), Runtime(cpu=2, memory="12M"))
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < 15 * 2**20 < (tmp_path / "m.npz").stat().st_size / 2
    np.testing.assert_allclose(factors.s**2, np.linalg.eigvalsh(dense.T @ dense)[:-3:-1], rtol=1e-3)


def test_a_job_that_cannot_fit_is_refused(monkeypatch):
    monkeypatch.setattr("hyperwords.native.memory.machine_memory", lambda: 2**34)
    with pytest.raises(HyperwordsError, match=r"needs [\d.]+[GT] of memory.*`dim`"):
        svd(scipy.sparse.eye(2_000_000, dtype=np.float32), dim=10_000)


def test_another_solvers_process_need_not_find_the_package(tmp_path, monkeypatch):
    (tmp_path / "hyperwords.py").write_text("raise ModuleNotFoundError")
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    dense = random_cells(60, 50, 0.3)
    assert_is_svd(dense, *svd(dense, dim=3, solver="arpack"), 3, 1e-3)
