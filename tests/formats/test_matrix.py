import struct
import zipfile

import numpy as np
import pytest
import scipy.sparse
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays

from hyperwords.errors import InputError
from hyperwords.factorization.pmi import shifted_ppmi
from hyperwords.formats.matrix import KINDS, Rows, SparseMatrix, open_matrix, write_matrix
from tests.reference import factorization as reference

DENSE = np.array([[0.5, 0, 30], [0, 0, 0], [7, 2, 0]])


def sparse(dense, holds="exp_pmi", shift=1):
    return SparseMatrix.from_scipy(scipy.sparse.csr_matrix(dense), holds, shift)


def save(path, matrix, cells=2):
    blocks = (matrix.rows(span.start, span.stop) for span in matrix.spans(cells))
    write_matrix(path, matrix.shape, blocks, matrix.holds, matrix.shift)
    return path


def save_as_the_original(path, save=np.savez_compressed, **changes):
    csr = scipy.sparse.csr_matrix(DENSE)
    save(path, **{"data": csr.data, "indices": csr.indices, "indptr": csr.indptr, "shape": csr.shape} | changes)
    return path


@given(
    dense=arrays(
        st.sampled_from([np.int64, np.float32, np.float64]),
        array_shapes(min_dims=2, max_dims=2, max_side=9),
        elements={"min_value": 0, "max_value": 2**62},
        fill=st.just(0),
    ),
    holds=st.sampled_from(KINDS),
    shift=st.integers(1, 20),
    cells=st.integers(1, 30),
)
def test_what_is_written_reads_back_here_and_in_scipy(tmp_path, dense, holds, shift, cells):
    path = save(tmp_path / "m.npz", sparse(dense, holds, shift), cells)
    matrix = open_matrix(path)
    assert (matrix.holds, matrix.shift, matrix.nnz) == (holds, shift, np.count_nonzero(dense))
    for read in (matrix.to_scipy(), scipy.sparse.load_npz(path)):
        assert read.dtype == dense.dtype
        np.testing.assert_array_equal(read.toarray(), dense)
    assert path.read_bytes() == save(tmp_path / "whole.npz", matrix, 1000).read_bytes()
    spans = matrix.spans(cells)
    assert [row for span in spans for row in span] == list(range(len(dense)))
    assert all(len(span) == 1 or np.count_nonzero(dense[span]) <= cells for span in spans)


def test_members_are_stored_whole_and_aligned_for_mapping(tmp_path):
    dense = np.random.default_rng(0).random((700, 900))  # Several pieces long.
    path = save(tmp_path / "m.npz", sparse(dense), 100_000)
    np.testing.assert_array_equal(open_matrix(path).rows(698, 700).data, dense[698:].ravel())
    with zipfile.ZipFile(path) as archive:
        assert archive.testzip() is None
        assert {entry.compress_type for entry in archive.infolist()} == {zipfile.ZIP_STORED}
        start = archive.getinfo("indices.npy").header_offset
    body = start + 30 + sum(struct.unpack_from("<2H", path.read_bytes(), start + 26))
    assert body % 64 == 0


def test_rows_that_no_block_has_are_empty(tmp_path):
    block = Rows(69_999, np.array([0, 1]), np.array([69_999], np.int32), np.array([3_000_000_001]))
    write_matrix(tmp_path / "m.npz", (70_001, 70_000), [block], "counts")
    assert dict(open_matrix(tmp_path / "m.npz").to_scipy().todok()) == {(69_999, 69_999): 3_000_000_001}
    with pytest.raises(ValueError, match="out of order"):
        write_matrix(tmp_path / "m.npz", (70_001, 70_000), [block, block], "counts")


@pytest.mark.parametrize(
    "write",
    [
        save_as_the_original,
        lambda path: save_as_the_original(path, np.savez, indices=np.array([0, 2, 0, 1], ">i8")),
        lambda path: scipy.sparse.save_npz(path, scipy.sparse.csr_array(DENSE)),
        lambda path: scipy.sparse.save_npz(path, scipy.sparse.csr_matrix(DENSE), compressed=False),
    ],
)
def test_files_of_others_hold_exp_pmi(tmp_path, write):
    write(tmp_path / "m.npz")
    matrix = open_matrix(tmp_path / "m.npz")
    assert (matrix.holds, matrix.rows(0, 3).indices.dtype) == ("exp_pmi", np.int32)
    np.testing.assert_array_equal(matrix.to_scipy().toarray(), DENSE)


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"indices": [0, 3, 0, 1]}, "outside its columns"),
        ({"indices": [0, -1, 0, 1]}, "outside its columns"),
        ({"indices": [0, 2**32, 0, 1]}, "outside its columns"),
        ({"indices": [0.0, 2, 0, 1]}, "wrong type"),
        ({"indptr": [0, 3, 2, 4]}, "do not fit"),
        ({"indptr": [0, 2, 2, 2**40]}, "do not fit"),
        ({"shape": [2**40, 3]}, "does not fit"),
        ({"shape": [3, 3, 3]}, "does not fit"),
        ({"data": [1, np.nan, 1, 1]}, "NaN"),
        ({"data": [1, np.inf, 1, 1]}, "infinite"),
        ({"data": [1, -1, 1, 1], "holds": "counts"}, "negative"),
        ({"data": np.array([1, None, 1, 1])}, "file of numbers"),
        ({"holds": "apples"}, "what it holds"),
        ({"format": "csc"}, "tocsr"),
    ],
)
def test_a_wrong_matrix_is_refused(tmp_path, changes, message):
    with pytest.raises(InputError, match=message):
        open_matrix(save_as_the_original(tmp_path / "m.npz", **changes)).to_scipy()


@pytest.mark.parametrize("write", [lambda path: save(path, sparse(DENSE)), save_as_the_original])
def test_a_damaged_file_is_refused_or_unharmed(tmp_path, write):
    path, random, refused = write(tmp_path / "m.npz"), np.random.default_rng(0), 0
    whole = path.read_bytes()
    for trial in range(200):
        damaged = bytearray(whole)
        damaged[random.integers(len(whole))] = random.integers(256)
        path.write_bytes(damaged[: random.integers(len(whole))] if trial % 10 == 0 else damaged)
        try:
            np.testing.assert_array_equal(open_matrix(path).to_scipy().toarray(), DENSE)
        except InputError:
            refused += 1
    assert refused > 60


@pytest.mark.parametrize(("own", "neg", "total"), [(1, None, 1), (1, 5, 5), (3, None, 3), (3, 3, 3), (3, 10, 10)])
def test_neg_is_the_total_shift(own, neg, total):
    for matrix, asked in ((sparse(reference.shifted_ppmi(DENSE, own), "ppmi", own), neg), (sparse(DENSE), total)):
        shifted = shifted_ppmi(matrix, asked, "m.npz")
        assert (shifted.holds, shifted.shift) == ("ppmi", total)
        expected = reference.shifted_ppmi(DENSE, total)
        np.testing.assert_allclose(shifted.to_scipy().toarray(), expected, atol=1e-6)
        assert shifted.to_scipy().nnz == np.count_nonzero(expected)


@pytest.mark.parametrize(
    ("matrix", "message"),
    [
        (sparse(DENSE, "ppmi", 5), "already shifted by neg=5.*counts2pmi"),
        (sparse(DENSE, "counts"), "counts2ppmi"),
        (sparse(-DENSE), "negative"),
    ],
)
def test_a_shift_that_cannot_be_had_is_refused(matrix, message):
    with pytest.raises(InputError, match=message):
        shifted_ppmi(matrix, 2, "m.npz").to_scipy()
