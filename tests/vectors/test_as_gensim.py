"""Each of gensim's methods, held against gensim itself on the same vectors."""

import pickle
from pathlib import Path

import gensim.models
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from hyperwords import KeyedVectors
from hyperwords.errors import UsageError
from tests.reference.extras import needs

pytestmark = [pytest.mark.usefixtures("in_tmp"), pytest.mark.filterwarnings("ignore:Call to deprecated")]

RANDOM = np.random.default_rng(0)
WORDS = [f"w{number}" for number in range(60)] + ["W1", "Paris", "café"]
MATRIX = (RANDOM.normal(size=(63, 5)) * RANDOM.uniform(0.2, 5, (63, 1))).astype(np.float32)
COUNTS = np.arange(630, 0, -10)
VECTOR = RANDOM.normal(size=5).astype(np.float32)

OURS, THEIRS = KeyedVectors.of(WORDS, MATRIX, COUNTS), gensim.models.KeyedVectors(5)
THEIRS.add_vectors(WORDS, MATRIX)
THEIRS.expandos["count"] = COUNTS


def assert_same(ours, theirs):
    if isinstance(theirs, list | tuple):
        assert len(ours) == len(theirs)
        for each in zip(ours, theirs, strict=True):
            assert_same(*each)
    elif isinstance(theirs, np.ndarray | np.floating | float):
        np.testing.assert_allclose(ours, theirs, rtol=1e-4, atol=1e-5)
        assert np.shape(ours) == np.shape(theirs)
    else:
        assert ours == theirs


ANSWERED = {
    "len": len,
    "in": lambda kv: ["w1" in kv, "W2" in kv, 3 in kv, 99 in kv, kv.has_index_for("Paris")],
    "items": lambda kv: [kv["W1"], kv[3], kv[["w2", "café"]], kv.get_index("Paris"), kv.get_index("no", -1)],
    "attributes": lambda kv: [kv.vectors, kv.vector_size, kv.index_to_key, kv.key_to_index, kv.get_normed_vectors()],
    "get_vector": lambda kv: [kv.get_vector("w3"), kv.get_vector("w3", norm=True), kv.get_vecattr("w3", "count")],
    "mean": lambda kv: kv.get_mean_vector(["w1", "no", VECTOR, "w2"], [1, 2, -3, 0.5]),
    "raw mean": lambda kv: kv.get_mean_vector(["w1", "w2"], pre_normalize=False, post_normalize=True),
    "one word": lambda kv: kv.most_similar("w1"),
    "analogy": lambda kv: kv.most_similar(positive=["w1", "w2"], negative=["w3"], topn=100),
    "negative": lambda kv: kv.most_similar(negative="w3", topn=3),
    "weights": lambda kv: kv.most_similar([("w1", 2.0), VECTOR], [("w2", -0.5)]),
    "vectors": lambda kv: [kv.most_similar(VECTOR), kv.most_similar(MATRIX[:2]), kv.similar_by_vector(VECTOR, 4, 9)],
    "all scores": lambda kv: [kv.most_similar("w1", topn=None), kv.most_similar("w1", topn=None, restrict_vocab=7)],
    "none": lambda kv: kv.most_similar("w1", topn=0),
    "clipped": lambda kv: kv.most_similar("w12", clip_start=10, clip_end=30),
    "by word": lambda kv: [kv.similar_by_word("w50", 5, restrict_vocab=20), kv.similar_by_key(4)],
    "cosmul": lambda kv: [kv.most_similar_cosmul(["w1", "w2"], ["w3"]), kv.most_similar_cosmul("w4", topn=None)],
    "to given": lambda kv: kv.most_similar_to_given("w1", WORDS[5:20]),
    "pairs": lambda kv: [kv.similarity("w1", "W1"), kv.distance("w1", "w9"), kv.rank("w1", "w9")],
    "sets": lambda kv: kv.n_similarity(["w1", "no", "w2"], ["w3", "w4"]),
    "distances": lambda kv: [kv.distances("w1"), kv.distances(VECTOR, ["w2", "w7"]), kv.closer_than("w1", "w9")],
    "others": lambda kv: [
        kv.norms if kv.fill_norms() is None else 0,
        kv.word_vec("w2"),
        kv.expandos["count"],
        kv.rank_by_centrality(WORDS[:5]),
    ],
    "cosines": lambda kv: [kv.cosine_similarities(VECTOR, MATRIX), kv.relative_cosine_similarity("w1", "w2", 3)],
    "for all": lambda kv: kv.vectors_for_all(["w3", "no", "w1"], copy_vecattrs=True).most_similar("w1"),
    "odd one": lambda kv: kv.doesnt_match(["w1", "w2", "no", "w3", "w4"]),
}


@pytest.mark.parametrize("ask", ANSWERED.values(), ids=ANSWERED)
def test_the_answers_are_gensims(ask):
    assert_same(ask(OURS), ask(THEIRS))


@given(st.lists(st.sampled_from(WORDS), min_size=3, max_size=6, unique=True), st.integers(1, 3), st.integers(1, 70))
def test_any_sum_has_gensims_neighbours(words, positives, topn):
    for name in ("most_similar", "most_similar_cosmul"):
        assert_same(*(getattr(kv, name)(words[:positives], words[positives:], topn) for kv in (OURS, THEIRS)))
    assert OURS.doesnt_match(words) == THEIRS.doesnt_match(words)


@pytest.mark.parametrize(
    ("ask", "error"),
    [
        (lambda kv: kv["paris"], KeyError),
        (lambda kv: kv.most_similar(["w1", "no"]), KeyError),
        (lambda kv: kv.most_similar_cosmul("no"), KeyError),
        (lambda kv: kv.distances("w1", ["no"]), KeyError),
        (lambda kv: kv.get_mean_vector(["no"], ignore_missing=False), KeyError),
        (lambda kv: kv.get_vecattr("w1", "colour"), KeyError),
        (lambda kv: kv.most_similar(), ValueError),
        (lambda kv: kv.doesnt_match(["no"]), ValueError),
        (lambda kv: kv.n_similarity([], ["w1"]), ZeroDivisionError),
    ],
)
def test_the_errors_are_of_gensims_types(ask, error):
    for kv in (OURS, THEIRS):
        with pytest.raises(error):
            ask(kv)


def test_zeros_never_pass_in_silence():
    with pytest.warns(UserWarning, match="none of these"):
        assert OURS.n_similarity(["no"], ["w1"]) == THEIRS.n_similarity(["no"], ["w1"]) == 0
    with_zeros = KeyedVectors.of(["a", "b", "zero"], [[1, 0], [1, 1], [0, 0]])
    assert [word for word, _ in with_zeros.most_similar("a")] == ["b"]
    with pytest.raises(KeyError, match="a vector of zeros"):
        with_zeros.similarity("a", "zero")


@pytest.mark.parametrize(
    "options", [{}, {"restrict_vocab": 40}, {"case_insensitive": False}, {"dummy4unknown": True}], ids=str
)
def test_scores_are_gensims(options):
    random, typed = np.random.default_rng(1), [*WORDS, "paris", "W7", "no"]
    Path("pairs").write_bytes(
        "".join(f"{a}\t{b}\t{at}\n" for at, (a, b) in enumerate(random.choice(typed, (80, 2)))).encode()
    )
    (*ours, unknown), (*theirs, expected) = (kv.evaluate_word_pairs("pairs", **options) for kv in (OURS, THEIRS))
    np.testing.assert_allclose([*map(tuple, ours)], [*map(tuple, theirs)], atol=2e-3)  # A word with itself ties at 1.
    assert unknown == pytest.approx(expected)

    lines = []
    for number in range(80):
        a, b, c = random.choice(WORDS[2:], 3, replace=False).tolist()
        answer = THEIRS.most_similar([b, c], [a])[number % 2][0] if number % 7 else "no"
        lines += [f": part {number}"] * (number % 40 == 0) + [f"{a} {b} {c} {answer}"]
    Path("questions").write_bytes("\n".join(lines).encode())
    ours, theirs = (kv.evaluate_word_analogies("questions", **options) for kv in (OURS, THEIRS))
    assert_same(ours, theirs)
    assert 0.2 < ours[0] < 0.8


@pytest.mark.parametrize("binary", [False, True])
def test_files_go_both_ways(binary):
    for writer, reader in ((OURS, gensim.models.KeyedVectors), (THEIRS, KeyedVectors)):
        writer.save_word2vec_format("vectors", "counts", binary=binary, prefix="_")
        read = reader.load_word2vec_format("vectors", "counts", binary=binary, limit=62)
        assert (read.index_to_key, read.get_vecattr("_w1", "count")) == ([f"_{word}" for word in WORDS[:62]], 620)
        np.testing.assert_array_equal(read.vectors, MATRIX[:62])


def test_to_gensim_serves_for_the_rest():
    with pytest.raises(AttributeError, match="wmdistance is gensim's own; to_gensim"):
        OURS.wmdistance(["w1"], ["w2"])
    with pytest.raises(AttributeError, match="mapfile_path is gensim's own"):
        OURS.mapfile_path = "vectors"
    assert_same(OURS.to_gensim().rank_by_centrality(WORDS), THEIRS.rank_by_centrality(WORDS))
    assert OURS.to_gensim().get_vecattr("w1", "count") == 620
    with pytest.raises(UsageError, match="append is not supported"):
        OURS.save_word2vec_format("vectors", append=True)


def test_a_word_is_at_no_distance_from_itself():
    assert {OURS.distance(word, word) for word in WORDS} == {0}


def _keep_some(kv):
    """As the scripts do that align two periods' vectors."""
    kept = WORDS[20::-1]
    kv.vectors = np.array([kv.vectors[kv.key_to_index[word]] for word in kept])
    kv.key_to_index, kv.index_to_key = {word: row for row, word in enumerate(kept)}, kept


CHANGES = {
    "in place": lambda kv: kv.vectors.__setitem__(slice(None), kv.vectors @ MATRIX[:5]),
    "one row": lambda kv: kv.vectors[2].__imul__(-9),
    "assigned": lambda kv: setattr(kv, "vectors", MATRIX[::-1].copy()),
    "one word": lambda kv: kv.__setitem__("w2", VECTOR),
    "new words": lambda kv: kv.add_vectors(["w2", "x", 700], MATRIX[7:10] + 1),
    "replaced": lambda kv: kv.add_vectors(["w2", "x"], MATRIX[7:9] + 1, replace=True),
    "unit": lambda kv: kv.init_sims(replace=True),
    "fewer": _keep_some,
}


@pytest.mark.parametrize("change", CHANGES.values(), ids=CHANGES)
def test_a_change_is_seen_by_queries_and_by_save_and_not_by_the_file(change):
    ours, theirs = KeyedVectors.load(OURS.save("before")), OURS.to_gensim()
    ours.most_similar("w1")
    change(ours), change(theirs)
    theirs.fill_norms(force=True)
    for kv in (ours, KeyedVectors.load(ours.save("after")), pickle.loads(pickle.dumps(ours))):
        assert_same(kv.most_similar("w1", topn=70), theirs.most_similar("w1", topn=70))
        assert_same([kv.matrix, kv.index_to_key], [theirs.vectors, theirs.index_to_key])
        assert kv.get_vecattr("w1", "count") == 620
    np.testing.assert_array_equal(KeyedVectors.load("before").matrix, MATRIX)


def test_a_view_that_is_held_may_change_the_vectors_between_any_two_queries():
    kv = KeyedVectors.of(WORDS, MATRIX.copy())
    row = kv.vectors[2]
    for sign in (1, -1, 1):
        row[:] = sign * 50 * kv["w1"]
        assert kv.most_similar("w1", topn=None)[2] == pytest.approx(sign) == kv.unit[1] @ kv.unit[2]
    del row
    assert np.shares_memory(kv.unit, kv.unit)  # With no view left, it is worked out once.


def test_vectors_can_be_built_by_hand():
    kv = KeyedVectors(5)
    for number, vector in enumerate(MATRIX):
        kv[100 + number] = vector
    kv.add_vector("100", VECTOR)
    assert KeyedVectors.load(kv.save("own")).index_to_key == [*range(100, 163), "100"]
    assert kv.most_similar(101)[0][0] in kv and kv[101].tolist() == MATRIX[1].tolist()
    OURS.save_word2vec_format("file")
    kv["w3"] = VECTOR
    kv.intersect_word2vec_format("file")
    assert kv["w3"].tolist() == MATRIX[3].tolist() and kv.vectors_lockf.tolist() == [1] * 64 + [0]
    with pytest.raises(KeyError):
        kv.most_similar("W3")
    with pytest.raises(UsageError, match="give a row of 5"):
        kv["w4"] = [1, 2]
    kv.vectors = MATRIX
    with pytest.raises(UsageError, match="63 vectors for 65 words"):
        kv.most_similar("100")


@needs("torch")
def test_torch_can_train_loaded_vectors_and_the_file_stays():
    import torch

    loaded = KeyedVectors.load(OURS.save("model"), mmap="r")
    layer = torch.nn.Embedding.from_pretrained(torch.from_numpy(loaded.vectors), freeze=False)
    layer.weight.data[0] -= 1
    assert_same([loaded["w0"], KeyedVectors.load("model")["w0"]], [MATRIX[0] - 1, MATRIX[0]])
