from types import SimpleNamespace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.sparse import csr_matrix

import hyperwords as hw
from hyperwords.analysis import neighbours
from hyperwords.analysis.neighbours import overlap, shared_words, top_neighbours
from hyperwords.errors import InputError


def space(words, counts=None, zero=""):
    return hw.WordVectors.of(list(words), [[word not in zero] for word in words], counts)


@given(st.integers(0, 999), st.integers(1, 11), st.booleans(), st.sampled_from([1, 40, 2**23]))
def test_neighbours_are_those_of_a_stable_sort(monkeypatch, seed, k, dense, at_once):
    monkeypatch.setattr(neighbours, "_SCORES_AT_ONCE", at_once)
    random = np.random.default_rng(seed)
    m = random.integers(0, 3, (20, 3)).astype(np.float32)  # Many ties
    vectors = SimpleNamespace(unit=m if dense else csr_matrix(m), is_dense=dense, dim=3)
    rows, candidates = random.permutation(20)[:9], random.permutation(20)[:12]
    found = top_neighbours(vectors, rows, candidates, k)
    for row, places, scores in zip(rows, *found, strict=True):
        others = [place for place in range(12) if candidates[place] != row]
        assert places.tolist() == sorted(others, key=lambda place: -m[row] @ m[candidates[place]])[:k]
        assert scores.tolist() == (m[candidates[places]] @ m[row]).tolist()


def test_overlap_ignores_order():
    first, second = np.array([[1, 2], [1, 2], [1, 2]]), np.array([[2, 1], [3, 1], [3, 4]])
    assert overlap(first, second).tolist() == [1, 0.5, 0]


def test_shared_words_have_a_vector_everywhere_and_are_frequent_in_all():
    spaces = [space("abcdxz", [9, 8, 7, 6, 5, 4], zero="z"), space("bcAzda", [9, 8, 7, 6, 5, 1])]
    shared = shared_words(spaces)
    assert shared.words == list("bcda")
    assert all(
        [each.words[row] for row in rows] == shared.words for each, rows in zip(spaces, shared.rows, strict=True)
    )
    assert shared_words(spaces, min_count=5).words == list("bcd")
    assert shared_words(spaces, restrict=2).words == list("bc")
    assert shared_words(spaces, among={"a", "d", "q"}).words == list("da")


@pytest.mark.parametrize(
    ("limits", "said"),
    [
        ({"at_least": 4}, "share 3 of their words, and at least 4"),
        ({"min_count": 3}, "`min_count` leaves 1 of the 3"),
        ({"restrict": 1}, "`restrict` leaves 1 of the 3"),
        ({"among": {"q"}}, "share 0 of the listed words"),
    ],
)
def test_too_few_shared_words_is_an_error_with_the_count(limits, said):
    with pytest.raises(InputError, match=said):
        shared_words([space("abc", [3, 2, 1]), space("abcd", [3, 2, 1, 1])], **limits)
