"""Every loader, lookup and search gives the same answer, and so do a model's exports."""

import json
from pathlib import Path

import numpy as np
import pytest

import hyperwords as hw
from hyperwords.corpus.preparation import Preparation
from hyperwords.errors import UsageError
from hyperwords.factorization.relatives import borrow
from hyperwords.formats.ngrams import Ngrams
from hyperwords.model.fitted import BORROWED, Factorization, Weights
from hyperwords.model.provenance import Provenance
from hyperwords.representations.representation_factory import create_representation, load_representation
from hyperwords.vectors import older_blend
from tests.reference.vectors import unit

pytestmark = pytest.mark.usefixtures("in_tmp")

RANDOM = np.random.default_rng(0)
STEMS = ["war", "army", *("".join(letters) for letters in RANDOM.choice(list("abcdefghiklmnoprtu"), (298, 6)))]
WORDS = [stem + ending for stem in STEMS for ending in ("", "s")]
COUNTS = np.arange(700, 100, -1)
USE = (np.repeat(RANDOM.normal(size=(300, 20)), 2, axis=0) + 0.4 * RANDOM.normal(size=(600, 20))).astype(np.float32)
NGRAMS = Ngrams(["<wa", "war", "ip>"], RANDOM.normal(size=(3, 20)).astype(np.float32), USE.mean(axis=0), 4.0)
STOP = str(Path(__file__).parent / "my-lists" / "stop.txt")
HIDING = Preparation(clean=True, replaced=True, replacements={"bismarck": "army"})


def blend(**more):
    provenance = Provenance(preparation=HIDING).after("blend", minn=3, stop=STOP)
    tables = {"words": USE, **more}
    return Weights(name="b", words=WORDS, frequencies=COUNTS, tables=tables, ngrams=NGRAMS, provenance=provenance)


@pytest.fixture(params=["svd", "blend"])
def model(request):
    """The first was made from token lists, and saved with a flag."""
    svd = Factorization(name="s", words=WORDS, contexts=WORDS, u=USE, s=np.arange(20.0, 0, -1), v=USE)
    fitted, flags = (svd, {"eig": 1}) if request.param == "svd" else (blend(), {})
    return hw.WordVectors(fitted, **flags).save("m")


def neighbours_by_every_way(cli, path, word):
    vectors, docopt = hw.load(path), {"<representation>": None, "<representation_path>": path}
    printed = map(json.loads, cli("nearest", "--json", "--top", 3, path, word).out.splitlines())
    yield [(each["word"], each["score"]) for each in printed]
    yield vectors.most_similar(word, topn=3)
    yield vectors.nearest(word, 3)
    yield vectors.nearest([word] * 4, 3)[-1]
    for original in (load_representation(None, path), create_representation(docopt)):
        yield [(other, score) for score, other in original.closest(word, 4) if other != word.lower()][:3]


@pytest.mark.parametrize("word", ["war", "WAR"])
def test_every_loader_and_search_agrees(cli, model, word):
    cli("export", model, "vectors.txt")
    expected = hw.load(model).most_similar("war", topn=3)
    for path in (model, "vectors.txt"):
        for found in neighbours_by_every_way(cli, path, word):
            assert found == [(other, pytest.approx(score, abs=1e-5)) for other, score in expected]
        Path("pair").write_text(f"{word} {expected[0][0]}\n")
        scores = [each.similarity(word, expected[0][0]) for each in (hw.load(path), load_representation(None, path))]
        assert [*scores, float(cli("similarity", path, "pair").out.split()[2])] == pytest.approx(
            [expected[0][1]] * 3, abs=1e-5
        )


def test_a_word_with_no_vector_has_no_neighbours(cli, model):
    vectors, message = hw.load(model), "'armi' is not in the vocabulary; did you mean army"
    assert message in cli("nearest", model, "armi", code=1).error
    for ask in (vectors.most_similar, vectors.nearest, vectors.row, vectors.get_vector, vectors.distances):
        with pytest.raises(KeyError, match=message):
            ask("armi")
    with pytest.warns(UserWarning, match="'armi' is not in the vocabulary"):  # The original's classes never raise.
        assert load_representation(None, model).similarity("armi", "war") == 0


def test_a_guessed_word_is_the_same_by_every_way(cli):
    vectors = hw.load(hw.WordVectors(blend()).save("m"))
    first, *others = neighbours_by_every_way(cli, "m", "warship")
    assert others == [[(word, pytest.approx(score, abs=1e-5)) for word, score in first]] * len(others)
    word, score = first[0]
    scores = [
        vectors.similarity("warship", word),
        vectors.n_similarity(["warship"], [word]),
        vectors.get_mean_vector(["warship"]) @ vectors.get_vector(word, norm=True),
        1 - vectors.distances(word, ["warship"])[0],
    ]
    assert scores == pytest.approx([score] * 4, abs=1e-5)


def test_a_typed_flag_overrides_a_saved_one_even_at_its_default(cli):
    svd = Factorization(name="s", words=WORDS, contexts=WORDS, u=USE, s=np.arange(20.0, 0, -1), v=USE)
    hw.WordVectors(svd, eig=1).save("saved"), hw.WordVectors(svd).save("plain")
    Path("set").write_text("".join(f"{WORDS[at]} {WORDS[2 * at]} {at}\n" for at in range(1, 30)))
    for line in ("nearest {} war", "export {} -", "svd2text {} -", "ws_eval {} set"):
        saved, typed, plain = (
            cli(*line.format(model).split()).out.replace(model.split()[-1], "")
            for model in ("saved", "--eig 0.5 saved", "plain")
        )
        assert saved != typed == plain


def test_spelling_is_the_weight_of_the_borrowing(cli):
    borrowed = borrow(WORDS, USE, COUNTS)
    assert not np.allclose(borrowed, USE)
    hw.WordVectors(blend(**{BORROWED: -borrowed})).save("stored"), hw.WordVectors(blend()).save("older")
    np.testing.assert_array_equal(hw.load("stored").matrix, -borrowed)  # It is read, and not worked out again.
    np.testing.assert_array_equal(hw.load("older").matrix, borrowed)
    np.testing.assert_array_equal(hw.load("stored", spelling=0).matrix, USE)
    np.testing.assert_array_equal(hw.load("stored", spelling=2).matrix, borrow(WORDS, USE, COUNTS, 2))
    cli("export", "stored", "vectors.txt")
    with pytest.raises(UsageError, match="name the model"):
        hw.load("vectors.txt", spelling=0)


def test_an_older_model_borrows_once_and_the_cache_stays_small(monkeypatch):
    monkeypatch.setattr(older_blend, "cache_folder", lambda: Path("cache"))
    monkeypatch.setattr(older_blend, "FEWEST_WORDS", 0)
    monkeypatch.setattr(older_blend, "MOST_KEPT", 2)
    first = hw.WordVectors(blend()).matrix
    with monkeypatch.context() as patch:
        patch.setattr(older_blend, "borrow", None)
        np.testing.assert_array_equal(hw.WordVectors(blend()).matrix, first)
    next(Path("cache").iterdir()).write_bytes(b"damaged")
    for use in (USE, USE[::-1], -USE):
        np.testing.assert_array_equal(hw.WordVectors(blend(words=use)).matrix, borrow(WORDS, use, COUNTS))
    assert len(list(Path("cache").iterdir())) == 2


def test_guesses_move_with_the_space():
    vectors = hw.WordVectors(blend())
    before, rotation = vectors["warship"], np.linalg.qr(RANDOM.normal(size=(20, 20)))[0]
    vectors["army"] = vectors["war"]
    np.testing.assert_array_equal(vectors["warship"], before)
    vectors["army"] = hw.WordVectors(blend())["army"]
    vectors.vectors[:] = 2 * vectors.vectors @ rotation + 1
    for each in (vectors, hw.load(vectors.save("moved"))):
        np.testing.assert_allclose(each["warship"], 2 * before @ rotation + 1, atol=1e-3)
        np.testing.assert_allclose(each.unit, unit(vectors.matrix), atol=1e-6)


def test_only_a_file_of_the_models_own_has_the_replacements_and_none_has_a_folder(cli):
    vectors = hw.load(hw.WordVectors(blend()).save("m"))
    assert vectors.tokenize("Bismarck's war: Bismarck!")[1:] == ["war", "army"] and "Bismarck" in vectors
    vectors.save_word2vec_format("gensim.txt")
    cli("export", Path("m").absolute(), "vectors.txt"), cli("export", "--format", "projector", "m", "projector")
    cli("text2numpy", "vectors.txt"), cli("nearest", "-o", "near.html", Path("m").absolute(), "war")
    contents = {path.name: path.read_bytes() for path in Path().iterdir()}
    assert [name for name, data in contents.items() if b"bismarck" in data.lower()] == ["m.replacements"]
    assert not [name for name, data in contents.items() if b"my-lists" in data or Path.cwd().name.encode() in data]
    Path("m.replacements").unlink()
    assert hw.load("m").most_similar("war") == vectors.most_similar("war") and "Bismarck" not in hw.load("m")


def test_a_string_is_not_taken_for_a_list_nor_a_list_for_a_text():
    vectors = hw.WordVectors(blend())
    for ask, given in ((vectors.lookup, "war"), (vectors.forms, "war"), (vectors.tokenize, ["war"])):
        with pytest.raises(UsageError, match="one string"):
            ask(given)
