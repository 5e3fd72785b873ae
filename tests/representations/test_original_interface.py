import numpy as np
import pytest
from scipy.sparse import csr_matrix

from hyperwords.errors import InputError, UsageError
from hyperwords.representations import matrix_serializer as serializer
from hyperwords.representations.embedding import DualEmbeddingWrapper, Embedding, EnsembleEmbedding, SVDEmbedding
from hyperwords.representations.explicit import Explicit, PositiveExplicit
from hyperwords.representations.representation_factory import create_representation
from tests.reference.original_files import save_embedding, save_exp_pmi, save_svd
from tests.reference.vectors import unit

pytestmark = [pytest.mark.usefixtures("in_tmp"), pytest.mark.filterwarnings("ignore:.*counts as zeros")]
approx = pytest.approx


def test_embedding():
    save_embedding("sgns", ["a", "b", "c", "zero"], [[3, 4], [0, 2], [-1, 0], [0, 0]])
    embedding = Embedding("sgns.words")
    assert (embedding.dim, embedding.wi["b"], embedding.iw[2]) == (2, 1, "c")
    assert embedding.represent("a") == approx([0.6, 0.8]) and embedding.represent("A").tolist() == [0, 0]
    assert embedding.similarity("a", "b") == approx(0.8)
    assert embedding.similarity("a", "unknown") == embedding.similarity("a", "zero") == 0
    assert embedding.closest("a", 2) == [(approx(1), "a"), (approx(0.8), "b")]
    assert len(embedding.closest("a")) == 4


@pytest.mark.parametrize("ask", ["represent('x')", "similarity('a', 'x')", "closest('x')"])
def test_an_unknown_word_is_zeros_with_a_warning(ask):
    save_exp_pmi("pmi", ["a"], ["b"], [[2]])
    for space in (Embedding.of(["a"], [[1]]), PositiveExplicit("pmi")):
        with pytest.warns(UserWarning, match="'x' is not in the vocabulary"):
            eval(f"space.{ask}", {"space": space})


def test_the_matrix_can_be_changed_and_the_file_is_not():
    save_embedding("sgns", ["a"], [[3, 4]])
    embedding = Embedding("sgns.words", normalize=False)
    embedding.m *= 2
    assert embedding.similarity("a", "a") == 100
    embedding.normalize()
    assert embedding.m[0] == approx([0.6, 0.8]) and np.load("sgns.words.npy").tolist() == [[3, 4]]


def test_extreme_lengths_are_normalised():
    assert Embedding.of(["huge", "tiny"], [[3e38, 3e38], [1e-44, 0]]).m == approx(np.array([[0.5**0.5] * 2, [1, 0]]))


@pytest.mark.parametrize("eig", [0, 0.5, -1])
def test_svd_weighs_both_sides(eig):
    ut, vt = np.random.default_rng(0).normal(size=(2, 2, 3))
    save_svd("svd", ["a", "b", "c"], ut, s := np.array([9.0, 4.0]), vt, ["x", "y", "z"])
    words, contexts = SVDEmbedding("svd", eig=eig), SVDEmbedding("svd", False, eig, True)
    assert words.m == approx(unit(ut.T * s**eig), rel=1e-5) and contexts.m == approx(vt.T * s**eig, rel=1e-5)
    assert contexts.iw == ["x", "y", "z"]


def test_a_singular_value_of_zero_gives_no_nan():
    save_svd("svd", ["a", "b"], np.ones((2, 2)), np.array([4.0, 0]), np.ones((2, 2)))
    assert SVDEmbedding("svd", False, -1).m.tolist() == [[0.25, 0]] * 2


def test_ensemble_and_dual_join_by_token():
    first, second = Embedding.of(["a", "b"], [[1, 0], [0, 2]], False), Embedding.of(["c", "a"], [[5, 5], [0, 3]], False)
    both = EnsembleEmbedding(first, second)
    assert both.iw == ["a", "b", "c"] and both.m.tolist() == [[1, 3], [0, 2], [5, 5]]
    dual = DualEmbeddingWrapper(first, second)
    assert dual.closest_contexts("b") == [(10, "c"), (6, "a")] and dual.similarity_first_order("b", "a") == 6
    with pytest.raises(UsageError, match="2 and of 1 dimensions"):
        EnsembleEmbedding(first, Embedding.of(["a"], [[1]]))


def test_explicit():
    save_exp_pmi("pmi", ["a", "b", "c"], ["x", "y", "z"], np.exp([[3, 4, -1], [0, 2, -np.inf], [-1, -np.inf, -2]]))
    assert Explicit("pmi", False).similarity_first_order("a", "z") == approx(-1)
    assert PositiveExplicit("pmi", False, neg=5).represent("a").toarray()[0] == approx(
        [3 - np.log(5), 4 - np.log(5), 0]
    )
    positive = PositiveExplicit("pmi")
    assert (positive.ci["y"], positive.ic[2]) == (1, "z")
    assert positive.closest_contexts("a") == [(approx(0.8), "y"), (approx(0.6), "x")]
    assert positive.closest("b", 2) == [(approx(1), "b"), (approx(0.8), "a")]
    assert positive.similarity("a", "b") == approx(0.8) and positive.similarity("a", "c") == 0
    assert positive.represent("unknown").shape == (1, 3) and positive.closest_contexts("unknown") == []
    positive.normalize("col")
    assert positive.m.toarray()[:2, :2] == approx(unit(np.array([[0.6, 0.8], [0, 1]]), 0))
    assert positive.lookup(["c", "b"]).tolist() == [-1, 1]


def test_serializer_reads_what_it_wrote():
    serializer.save_matrix("m", matrix := csr_matrix([[0, 1.5], [-2, 0], [0, 0]]))
    assert (serializer.load_matrix("m") != matrix).nnz == (serializer.load_matrix("m.npz") != matrix).nnz == 0
    serializer.save_vocabulary("v", words := ["b\u2028", "\u00a0", "a"])
    assert serializer.load_vocabulary("v") == ({"b\u2028": 0, "\u00a0": 1, "a": 2}, words)
    serializer.save_count_vocabulary("c", counts := [("a", 3_000_000_000), ("b", 0.5)])
    assert serializer.load_count_vocabulary("c") == dict(counts)


def test_create_representation_takes_docopts_strings():
    save_embedding("sgns", ["a"], [[3, 0]], c=[[0, 4]])
    args = {"<representation>": "SGNS", "<representation_path>": "sgns", "--neg": "1", "--w+c": True, "--eig": "0.5"}
    assert create_representation(args).represent("a") == approx([0.6, 0.8])


@pytest.mark.parametrize(
    ("words", "matrix", "message"),
    [(["a"], [[np.nan]], "NaN"), (["a"], [[-np.inf]], "infinite"), (["a", "b"], [[1]], "2 tokens for 1 rows")],
)
def test_bad_arrays_are_refused(words, matrix, message):
    save_embedding("sgns", words, matrix)
    with pytest.raises(InputError, match=message):
        Embedding("sgns.words", normalize=False)
