from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from hyperwords.factorization import joining, subwords
from hyperwords.factorization.joining import Space, join
from hyperwords.formats.ngrams import ngram_matrix, ngrams_of
from tests.reference.vectors import unit

STEMS, ENDINGS = ["walk", "jump", "paint", "climb", "shout", "kick"], ["", "s", "ed", "ing", "er"]
WORDS = [stem + ending for stem in STEMS for ending in ENDINGS]


def made_of_parts():
    random = np.random.default_rng(0)
    stems, endings = random.normal(size=(len(STEMS), 1, 20)), random.normal(size=(len(ENDINGS), 20))
    return (5 + stems + endings / 2).reshape(len(WORDS), 20).astype(np.float32)


@given(seed=st.integers(0, 99), weight=st.floats(0.1, 3), dim=st.integers(1, 9))
def test_joining_is_the_svd_of_the_centred_spaces_side_by_side(monkeypatch, seed, weight, dim):
    monkeypatch.setattr(joining, "_ROWS_AT_ONCE", 7)
    random = np.random.default_rng(seed)
    first, second = ((1 + random.normal(size=shape)).astype(np.float32) for shape in ((30, 4), (40, 5)))
    rows = random.permutation(40)[:30]
    parts = [unit(unit(each) - unit(each).mean(axis=0)) for each in (first, second[rows])]
    u, s, _ = np.linalg.svd(np.hstack([parts[0], weight * parts[1]]), full_matrices=False)
    spaces = [Space(first, np.arange(30)), Space(second, rows, weight)]
    expected, joined = unit((u * s)[:, :dim]), join(spaces, dim)
    assert np.allclose(joined @ joined.T, expected @ expected.T, atol=2e-3)
    assert np.array_equal(join(spaces, dim, threads=3), joined)


@pytest.mark.parametrize(("steps", "tolerance"), [(subwords.STEPS, 0.03), (60, 1e-5)])
def test_the_fit_is_a_ridge_regression_on_the_shared_ngrams(monkeypatch, steps, tolerance):
    monkeypatch.setattr(subwords, "STEPS", steps)
    vectors, seen = made_of_parts(), Counter(ngram for word in WORDS for ngram in ngrams_of(word, 3, 6))
    ngrams = subwords.fit_ngrams(WORDS, vectors, 3, 6, threads=2)
    assert sorted(ngrams.tokens) == sorted(ngram for ngram, count in seen.items() if count > 1)
    x = unit(np.array([[ngram in f"<{word}>" for ngram in ngrams.tokens] for word in WORDS], float))
    best = np.linalg.solve(x.T @ x + subwords.RIDGE * np.eye(x.shape[1]), x.T @ unit(vectors - vectors.mean(axis=0)))
    assert np.allclose(ngrams.vectors, best, atol=tolerance)


@given(words=st.lists(st.text("abİß😀<", max_size=7), max_size=12), minn=st.integers(1, 3), more=st.integers(0, 9))
def test_the_shared_ngrams_are_those_that_a_count_of_strings_gives(words, minn, more):
    seen = Counter(ngram for word in words for ngram in ngrams_of(word, minn, minn + more))
    tokens, holds = subwords._shared_ngrams(words, minn, minn + more)
    assert [seen[token] for token in tokens] == [count for _, count in seen.most_common() if count > 1]
    expected = ngram_matrix(words, {token: at for at, token in enumerate(tokens)}, minn, minn + more)
    assert np.array_equal(holds.toarray(), expected.toarray())


def test_a_word_that_is_held_out_is_guessed_in_its_place():
    vectors = made_of_parts()
    for word in (stem + "ing" for stem in STEMS):
        without = vectors * (np.array(WORDS) != word)[:, None]  # A row of zeros stands for no vector.
        ngrams = subwords.fit_ngrams(WORDS, without, 3, 6)
        guess, nothing = ngrams.guess([word.upper(), "zzz"])
        assert WORDS[np.linalg.norm(vectors - guess, axis=1).argmin()] == word and not nothing.any()


def test_only_the_commonest_ngrams_are_kept_and_there_may_be_none(monkeypatch):
    monkeypatch.setattr(subwords, "MOST_NGRAMS", 4)
    ngrams = subwords.fit_ngrams(WORDS, made_of_parts(), 3, 6)
    assert sorted(ngrams.tokens) == ["ed>", "er>", "ing", "ng>"]
    ngrams = subwords.fit_ngrams(["a", "b"], np.eye(2, dtype=np.float32), 3, 6)
    assert not ngrams.tokens and not ngrams.guess(["ab"]).any()
