import numpy as np
import pytest
from numba import njit

from hyperwords.native import simd
from hyperwords.native.simd import LANES, SHORT


@pytest.fixture
def values():
    return np.random.default_rng(0).normal(size=(SHORT, LANES)).astype(np.float32)


def test_arithmetic_agrees_with_numpy(values):
    @njit
    def compute(flat, out):
        a, b = simd.load(flat, 0), simd.load(flat, LANES)
        results = (
            simd.fma(a, b, 2.0) - 3 * a / b,
            simd.minimum(a, b) + simd.maximum(a, 0.5),
            simd.where_negative(a, b, simd.absolute(b)),
            simd.power_of_two(simd.rounded(a * 4)),
            simd.over_root(a, b * b + 1),
            simd.splat(simd.total(a)),
        )
        simd.store(out, simd.offsets((0, 1, 2, 3, 4, 5), LANES, 0), results)

    out = np.empty((6, LANES), np.float32)
    compute(values.ravel(), out.ravel())
    a, b = values[:2]
    expected = [
        a * b + 2 - 3 * a / b,
        np.minimum(a, b) + np.maximum(a, 0.5),
        np.where(a < 0, b, abs(b)),
        2 ** np.rint(a * 4),
        a / np.sqrt(b * b + 1),
        np.full(LANES, a.sum()),
    ]
    np.testing.assert_allclose(out, expected, rtol=1e-5, atol=1e-6)


@pytest.mark.parametrize("count", [1, 3, SHORT])
def test_totals_of_a_tuple(values, count):
    @njit
    def compute(flat, rows, out):
        places = simd.offsets(rows, LANES, 0)
        simd.store(out, 0, simd.totals(simd.load(flat, places), simd.absolute(simd.load(flat, places))))

    out = np.empty(2 * SHORT, np.float32)
    compute(values.ravel(), tuple(range(count)), out)
    expected = [np.pad(each[:count].sum(1), (0, SHORT - count)) for each in (values, abs(values))]
    np.testing.assert_allclose(out, np.concatenate(expected), atol=1e-5)


def test_two_additions_to_one_place_both_count(values):
    @njit
    def compute(flat, out):
        simd.add_into(out, (0, 0), simd.load(flat, (0, LANES)))

    out = np.ones(LANES, np.float32)
    compute(values.ravel(), out)
    np.testing.assert_allclose(out, 1 + values[0] + values[1], atol=1e-6)
