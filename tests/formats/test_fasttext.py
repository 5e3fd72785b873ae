import gzip
import pickle
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import hyperwords as hw
from hyperwords.errors import InputError, UsageError
from hyperwords.formats.fasttext import FastTextFile
from tests.reference.extras import needs
from tests.reference.fasttext import model_file, word_vector

WORDS = ["the", "</s>", "größe", "日本語", "a"]
MATRIX = np.random.default_rng(0).normal(size=(len(WORDS) + 97, 6)).astype(np.float32)
WHOLE = model_file(WORDS, MATRIX, 3, 6)


@pytest.fixture
def model(tmp_path):
    (tmp_path / "model.bin").write_bytes(WHOLE)
    return tmp_path / "model.bin"


@pytest.mark.parametrize(("minn", "maxn"), [(3, 6), (5, 5), (1, 2), (0, 0)])
def test_known_and_unseen_words_have_the_mean_of_their_rows(tmp_path, minn, maxn):
    (tmp_path / "m").write_bytes(model_file(WORDS, MATRIX, minn, maxn, labels=["__label__x"]))
    file = FastTextFile(tmp_path / "m")
    assert file.words == WORDS and file.counts.tolist() == [5, 4, 3, 2, 1]

    @given(st.lists(st.text("abcéß語😀 <", min_size=1, max_size=9).filter(lambda word: word not in WORDS), max_size=4))
    def check(unseen):
        expected = [word_vector(word, WORDS, MATRIX, minn, maxn) for word in WORDS + unseen]
        assert np.allclose(np.vstack([file.vectors(range(len(WORDS))), file.guess(unseen)]), expected, atol=1e-5)

    check()


@needs("gensim")
def test_a_model_that_fasttext_wrote_gives_the_vectors_that_it_printed():
    from gensim.models.fasttext import load_facebook_vectors
    from gensim.test.utils import datapath

    ours, printed = (hw.load(datapath(f"crime-and-punishment.{ending}")) for ending in ("bin", "vec"))
    assert np.allclose(ours[printed.index_to_key], printed.vectors, atol=1e-4)
    theirs, unseen = load_facebook_vectors(datapath("crime-and-punishment.bin")), ["Раскольниковым", "landlady's"]
    assert not any(word in ours for word in unseen)
    assert np.allclose(ours[unseen], theirs[unseen], atol=1e-6)


def test_a_question_about_a_few_words_reads_only_their_rows(model):
    broken = MATRIX.copy()
    broken[WORDS.index("a")] = np.nan
    model.write_bytes(model_file(WORDS, broken, 3, 6))
    vectors = hw.load(model)
    assert np.allclose(vectors["größen"], word_vector("größen", WORDS, MATRIX, 3, 6), atol=1e-6)
    assert vectors.similarity("the", "größe") == pytest.approx(
        vectors.cosines(*vectors.lookup(["the", "größe"])[:, None]).item()
    )
    assert repr(vectors).startswith("<WordVectors: fasttext, 5 words x 6 dimensions")
    with pytest.raises(InputError, match="damaged"):
        vectors.most_similar("the")


def test_it_is_a_model_like_any_other(model, cli, in_tmp):
    vectors = hw.load(model)
    answer = cli("nearest", "--top", "1", model, "größen")
    assert answer.out.split()[0] == vectors.most_similar("größen")[0][0] and "guessed" in answer.err
    cli("export", "--nrm", "none", model, "words.txt")
    for again in (hw.load("words.txt"), pickle.loads(pickle.dumps(vectors)), hw.load(vectors.save("saved"))):
        assert np.allclose(again.vectors, vectors.vectors)
    with pytest.raises(UsageError, match="does not apply to fastText"):
        hw.load(model, spelling=0)


@pytest.mark.parametrize(
    ("name", "data", "cause"),
    [
        ("m.bin.gz", gzip.compress(WHOLE), "unpack it"),
        ("m.ftz", model_file(WORDS, MATRIX, 3, 6, quantised=True), "quantised"),
        ("m.bin", model_file(WORDS, MATRIX, 3, 6, version=13), "version 13"),
        ("m.bin", model_file(WORDS, MATRIX, 3, 10**9), "n-grams must have"),
        *(("m.bin", WHOLE[:size], "cut short") for size in (4, 50, 95, 100, 175, len(WHOLE) - 1)),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_file_that_cannot_be_read_says_why(tmp_path, name, data, cause):
    Path(tmp_path, name).write_bytes(data)
    with pytest.raises(InputError, match=cause):
        hw.load(tmp_path / name)


def test_words_in_another_encoding_stay_apart(model, caplog):
    model.write_bytes(model_file([b"caf\xe9", b"caf\xe8"], MATRIX, 3, 6))
    assert FastTextFile(model).words == ["caf\\xe9", "caf\\xe8"] and "2 of the words" in caplog.text


def test_values_whose_sum_would_overflow_are_damage(tmp_path):
    (tmp_path / "huge.bin").write_bytes(model_file(["word"], np.full((3, 2), 3e38), 2, 4))
    with pytest.raises(InputError, match="damaged"):
        FastTextFile(tmp_path / "huge.bin").guess(["words"])
