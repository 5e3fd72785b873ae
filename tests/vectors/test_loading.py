import json
import pickle
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import hyperwords as hw
from hyperwords.errors import InputError, UsageError
from hyperwords.formats.matrix import SparseMatrix, write_matrix
from hyperwords.methods.loading import load_vectors
from hyperwords.settings import Settings
from tests.reference.original_files import save_embedding, save_exp_pmi, save_names, save_svd
from tests.reference.vectors import text_file, unit

WORDS = [f"w{number}" for number in range(40)]
W, C = np.random.default_rng(0).normal(size=(2, 40, 6))
S = np.arange(6.0, 0, -1)
EXP_PMI = np.exp(W) * (C > -0.5)
RAW = {"sgns": W, "svd": W * S**0.5, "pmi": np.log(np.maximum(EXP_PMI, 1)), "text": W}


@pytest.fixture(autouse=True)
def artefacts(in_tmp):
    save_embedding("sgns", WORDS, W, WORDS[::-1], C[::-1])
    save_svd("svd", WORDS, W.T, S, C.T)
    save_exp_pmi("pmi", WORDS, WORDS[:6], EXP_PMI)
    Path("text").write_bytes(text_file(WORDS, W))


def load(name, path, **flags):
    return load_vectors(name, path, Settings(**flags))


@pytest.mark.parametrize("nrm", ["none", "row", "col", "both"])
@pytest.mark.parametrize(("name", "path"), [("Glove", "sgns"), ("svd", "svd"), ("PPMI", "pmi"), ("VECTORS", "text")])
def test_scores_are_dot_products_of_what_nrm_leaves(name, path, nrm):
    m = unit(RAW[path], 0) if nrm in ("col", "both") else RAW[path]
    m = unit(m) if nrm in ("row", "both") else m
    loaded, rows = load(name, path, nrm=nrm), np.arange(40)[::-1]
    assert loaded.has_cosines == (nrm in ("row", "both")) and loaded.normalized.dtype == np.float32
    assert abs(loaded.normalized - m).max() < 1e-5
    assert np.allclose(loaded.cosines(rows), unit(m)[rows] @ unit(m).T, atol=1e-4)
    assert np.allclose(loaded.cosines(rows, [3, 1]), loaded.cosines(rows)[:, [3, 1]], atol=1e-6)
    assert np.allclose(loaded.pair_scores(rows, rows[::-1]), (m[rows] * m).sum(axis=1), atol=1e-4)
    assert loaded.pair_scores([], []).shape == (0,) and loaded.cosines([]).shape == (0, 40)


def test_w_plus_c():
    assert np.allclose(load("SGNS", "sgns", w_plus_c=True).normalized, unit(W + C), atol=1e-6)
    assert np.allclose(
        load("SGNS", "sgns", w_plus_c=True, unit_parts=True).normalized, unit(unit(W) + unit(C)), atol=1e-6
    )
    assert np.allclose(load("SVD", "svd", w_plus_c=True, eig=1).normalized, unit((W + C) * S), atol=1e-6)


@pytest.mark.parametrize(("mark", "message"), [("_-1", "positional"), ("_L", "positional"), ("/nsubj", "none of its")])
def test_w_plus_c_needs_contexts_that_are_words(mark, message):
    save_names("svd", WORDS, [word + mark for word in WORDS])
    with pytest.raises(UsageError, match=message):
        load("SVD", "svd", w_plus_c=True)


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("--w+c PPMI pmi", "--w+c does not apply to PPMI"),
        ("--w+c VECTORS text", "no context vectors"),
        ("--unit-parts SVD svd", "add --w+c"),
        ("SNGS sgns", "did you mean SGNS"),
    ],
)
def test_a_flag_that_cannot_apply_is_refused(cli, words, message):
    assert message in cli("nearest", *words.split(), "w1", code=2).error


@pytest.mark.parametrize(
    ("flag", "line"),
    [("--eig", "ws_eval --json SGNS sgns set"), ("--neg", "ws_eval --json SVD svd set"), ("--eig", "sgns2text sgns -")],
)
def test_a_flag_that_old_scripts_pass_to_no_effect_is_a_warning(cli, flag, line):
    Path("set").write_text("w1 w2 1\nw3 w4 2\nw5 w6 3\n")
    result = cli(*line.split(), flag, 2)
    assert result.out == cli(*line.split()).out and f"warning: {flag} does not apply" in result.err


def test_accents_match_whether_or_not_they_are_composed():
    vectors = hw.WordVectors.of(["caf\u00e9", "nai\u0308ve"], np.eye(2))
    assert vectors.lookup(["CAFE\u0301", "na\u00efve", "cafe"]).tolist() == [0, 1, -1]


def test_neg_is_the_total_shift():
    expected = {neg: load("PPMI", "pmi", neg=neg, nrm="none").normalized for neg in (2, 5)}
    matrix = SparseMatrix.from_scipy(expected[2], "ppmi", 2)
    write_matrix("pmi.npz", matrix.shape, [matrix.rows(0, 40)], "ppmi", 2)
    for neg in (None, 2, 5):
        assert abs(load("PPMI", "pmi", neg=neg, nrm="none").normalized - expected[neg or 2]).max() < 1e-6
    with pytest.raises(InputError, match="counts2pmi"):
        load("PPMI", "pmi", neg=1)


@pytest.mark.parametrize(
    "words", ["SVD svd.ut.npy", "SVD svd.", "PPMI pmi.npz", "DSG sgns.words.npy", "SGNS sgns.words", "VECTORS sgns"]
)
def test_a_file_stands_for_its_artefact(words):
    name, path = words.split()
    assert np.allclose(load(name, path).cosines([3])[0], unit(m := RAW[path.split(".")[0]]) @ unit(m)[3], atol=1e-5)


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("SGNS svd", "`SVD svd`"),
        ("VECTORS svd.ut.npy", "`SVD svd`"),
        ("SVD pmi.npz", "`PPMI pmi`"),
        ("PPMI sgns.words.npy", "`SGNS sgns`"),
        ("GLOVE text", "load it as VECTORS"),
        ("SVD svd.vt.npy", "contexts' side"),
        ("SVD nothing", "nothing.ut.npy: no such file"),
    ],
)
def test_a_wrong_name_or_path_gets_a_hint(words, message):
    with pytest.raises(InputError, match=message):
        load(*words.split())


@pytest.mark.parametrize("words", ["SGNS sgns", "VECTORS sgns.words.npy", "SVD svd", "PPMI pmi", "SVD nothing"])
def test_an_unfinished_artefact_is_refused(words):
    for stem in ("sgns", "svd", "pmi", "nothing"):
        Path(f"{stem}.json").write_text(json.dumps({"format_version": 1, "files": [], "complete": False}))
    with pytest.raises(InputError, match="has not finished"):
        load(*words.split())


def test_the_most_frequent_form_wins_unless_it_is_zero():
    words = ["Apple", "apple", "Paris", "paris", "gone", "Maße", "Masse"]
    save_embedding("cased", words, [[1], [1], [0], [1], [0], [1], [1]], frequencies=[2, 9, 8, 1, 5, 3, 3])
    cased = load("SGNS", "cased")
    assert cased.lookup(["Apple", "APPLE", "Paris", "gone", "nothing", "masse"]).tolist() == [0, 1, 3, -1, -1, 6]
    assert cased.vocabulary.match(["Apple", "Paris", "gone"]).tolist() == [1, 3, -1]
    assert cased.lookup(["Apple", "APPLE", "Paris"], exact_case=True).tolist() == [0, -1, -1]
    assert cased.vocabulary.case_groups().tolist() == [1, 1, 3, 3, -1, 5, 6]
    assert cased.by_frequency().tolist() == [1, 2, 4, 5, 6, 0, 3]
    assert hw.WordVectors.of(words, np.ones((7, 1))).lookup(["APPLE"]).tolist() == [0]


def test_only_a_file_of_vectors_is_taken_to_be_ranked(caplog):
    with pytest.raises(InputError, match="needs word frequencies"):
        load("SVD", "svd").by_frequency()
    assert load("VECTORS", "text").by_frequency().tolist() == list(range(40)) and not caplog.records
    hw.WordVectors.of(["a", "b"], [[1], [2]]).by_frequency()
    assert "alphabetical" in caplog.text


def test_a_folder_stands_for_its_one_model(cli):
    Path("out").mkdir()
    with pytest.raises(InputError, match="holds no model"):
        hw.load("out")
    cli("export", "svd", "out/vectors.txt")
    assert hw.load("out").name == str(Path("out/vectors.txt"))
    hw.load("svd").save("out/first")
    assert hw.load("out").name == str(Path("out/first"))
    assert cli("nearest", "out", "w1").out == cli("nearest", "svd", "w1").out
    hw.load("sgns").save("out/second")
    error = cli("nearest", "out", "w1", code=1).error
    assert "holds 2 models" in error and "first, " in error and error.endswith("second")
    assert load("SGNS", "out").name == str(Path("out/second"))


@pytest.mark.parametrize("path", ["hist/1900-w.npy", "hist/1900", "hist"])
def test_histwords_gets_a_remedy_that_works_and_is_never_unpickled(path, monkeypatch):
    Path("hist").mkdir()
    np.save("hist/1900-w.npy", W)
    Path("hist/1900-vocab.pkl").write_bytes(pickle.dumps(WORDS, 2))
    with monkeypatch.context() as patch, pytest.raises(InputError, match="in a pickle") as error:
        patch.setattr(pickle, "load", None)
        hw.load(path)
    subprocess.run([sys.executable, "-c", str(error.value).split("`")[1]], check=True)
    assert hw.load("hist/1900-w.npy").words == hw.load("hist").words == WORDS
