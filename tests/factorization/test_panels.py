import numpy as np
import pytest
import scipy.sparse
from hypothesis import given
from hypothesis import strategies as st

from hyperwords.factorization import panels
from hyperwords.formats.matrix import SparseMatrix
from hyperwords.settings import Runtime


@given(
    shape=st.tuples(st.integers(1, 60), st.integers(1, 60)),
    density=st.sampled_from([0, 0.05, 0.9]),
    columns=st.sampled_from([1, 32, 45]),
    dtype=st.sampled_from([np.float32, np.float64]),
    runtime=st.builds(Runtime, cpu=st.integers(1, 3), memory=st.sampled_from([1, 2**30])),
)
def test_products_equal_numpy(monkeypatch, shape, density, columns, dtype, runtime):
    monkeypatch.setattr(panels, "_CACHED_ROWS", 7)
    random = np.random.default_rng(0)
    cells = scipy.sparse.random(*shape, density, "csr", np.float32, random)
    arranged = panels.arrange(SparseMatrix.from_scipy(cells, "ppmi"), runtime)
    for matrix, dense in zip(arranged, (cells.toarray(), cells.T.toarray()), strict=True):
        block = random.standard_normal((dense.shape[1], columns)).astype(dtype)
        np.testing.assert_allclose(matrix @ block, dense.astype(float) @ block, atol=200 * np.finfo(dtype).eps)


def test_indices_beyond_sixteen_bits():
    random = np.random.default_rng(0)
    cells = scipy.sparse.random(70_000, 140_000, 1e-6, "csr", np.float32, random)
    forward, backward = panels.arrange(SparseMatrix.from_scipy(cells, "ppmi"), Runtime())
    block = random.random((140_000, 2), np.float32)
    np.testing.assert_allclose(backward @ (forward @ block), cells.T @ (cells @ block), rtol=1e-5)
    with pytest.raises(ValueError, match="140000 rows"):
        backward @ block
