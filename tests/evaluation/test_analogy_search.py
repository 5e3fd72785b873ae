import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse

from hyperwords.evaluation.analogy_search import best_candidates
from hyperwords.settings import Runtime
from tests.reference.evaluation import analogy_scores


def search(vectors, word_of, questions, epsilon=0.001, dense=True, **runtime):
    matrix = vectors if dense else sparse.csr_matrix(vectors)
    return best_candidates(matrix, word_of, questions, epsilon, Runtime(**runtime))


@given(
    size=st.sampled_from([1, 3, 4, 17, 300, 600]),
    dim=st.sampled_from([2, 17]),
    dense=st.booleans(),
    epsilon=st.sampled_from([0.001, 0.5]),
    memory=st.sampled_from([1, 2**30]),
    seed=st.integers(0, 99),
)
def test_the_search_finds_what_the_reference_does(size, dim, dense, epsilon, memory, seed):
    random = np.random.default_rng(seed)
    vectors = random.normal(size=(size, dim)).astype(np.float32)
    vectors = vectors if dense else np.maximum(vectors, 0)
    vectors /= np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1e-9)
    word_of = np.choose(random.choice(3, size, p=[0.7, 0.2, 0.1]), [np.arange(size), 0, -1])
    word_of[0] = 0
    questions = random.choice(word_of[word_of >= 0], (5, 3))
    found = search(vectors, word_of, questions, epsilon, dense, cpu=3, memory=memory)
    for question, rows in zip(questions, found, strict=True):
        scores = analogy_scores(vectors, word_of, question, epsilon, dense)
        ours = np.where(rows >= 0, scores[rows, [0, 1]], -np.inf)
        assert ours == pytest.approx(scores.max(axis=0), rel=1e-3, abs=1e-5)


@pytest.mark.parametrize("cpu", [1, 4])
def test_a_tie_goes_to_the_first_row(cpu):
    found = search(np.ones((2000, 1), np.float32), np.arange(2000), np.array([[0, 1, 3]]), cpu=cpu, memory=1)
    assert found.tolist() == [[2, 2]]


@pytest.mark.parametrize("dense", [True, False])
def test_a_later_tile_wins_by_the_least_margin(dense):
    vectors = np.full((1000, 1), 0.5, np.float32)
    vectors[:3, 0], vectors[900] = (0, 1, 1), 0.5 + 2**-23
    assert search(vectors, np.arange(1000), np.array([[0, 1, 2]]), dense=dense, cpu=1).tolist() == [[900, 900]]


def test_the_best_may_score_below_zero():
    vectors = np.array([[1, 0], [0, 1], [0, 1], [1, 0], [0.8, -0.6]], np.float32)
    assert search(vectors, np.arange(5), np.array([[0, 1, 2]]))[0, 0] == 3


def test_a_row_that_does_not_exist_is_refused():
    with pytest.raises(ValueError, match="must be rows"):
        search(np.eye(4, dtype=np.float32), np.arange(4), np.array([[0, 1, 4]]))
