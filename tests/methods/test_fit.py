import _thread
import multiprocessing
import pickle
import re
import subprocess
import sys
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import hyperwords as hw
from hyperwords import analysis, progress
from hyperwords.errors import InputError, UsageError
from hyperwords.keywords import FitKeywords
from hyperwords.methods.records import METHODS
from tests.reference import topics
from tests.reference.tokens import decoded

pytestmark = pytest.mark.usefixtures("in_tmp")
SMALL = {"sub": 0, "dim": 4, "cpu": 1}


@pytest.fixture(scope="module")
def corpus():
    return hw.Corpus(topics.text().splitlines())


@pytest.fixture(scope="module")
def svd(corpus):
    return hw.fit(corpus, "svd", **SMALL)


def matrix(vectors):
    return vectors[vectors.index_to_key]


@pytest.mark.parametrize("method", METHODS)
def test_every_method_fits_as_the_command_does_and_survives_saving_and_pickling(cli, corpus, method):
    flags = {name: value for name, value in (SMALL | {"epochs": 3}).items() if name in METHODS[method].settings}
    Path("raw.txt").write_text(topics.text())
    cli("corpus2vectors", "--method", method, "--cpu=1", *(f"--{k}={v}" for k, v in flags.items()), "raw.txt", "out")
    fitted = hw.fit(corpus, method, cpu=1, **flags)
    for other in (hw.load(f"out/{method}"), hw.load(fitted.save("mine")), pickle.loads(pickle.dumps(fitted))):
        assert (other.index_to_key, other.method) == (fitted.index_to_key, method)
        np.testing.assert_array_equal(matrix(other), matrix(fitted))
        assert other.get_vecattr("Rivera!", "count") == topics.text().lower().count("rivera")
    assert cli("nearest", "mine", "rivera").out == cli("nearest", method, f"out/{method}", "rivera").out
    assert f"{method}, 24 words" in repr(fitted)


def test_load_flags_are_saved_with_the_vectors(cli, corpus, svd):
    flagged = hw.fit(corpus, "svd", eig=1, w_plus_c=True, **SMALL)
    flagged.save("flagged"), svd.save("plain")
    np.testing.assert_array_equal(hw.load("flagged").vectors, flagged.vectors)
    np.testing.assert_array_equal(hw.load("flagged", eig=0.5, w_plus_c=False).vectors, svd.vectors)
    assert cli("nearest", "flagged", "rivera").out == cli("nearest", "--eig=1", "--w+c", "plain", "rivera").out


def test_a_file_strings_and_token_lists_give_one_corpus(corpus):
    Path("raw.txt").write_text(topics.text())
    assert hw.Corpus("raw.txt").digest == corpus.digest == hw.Corpus(iter(decoded(corpus))).digest
    assert "4,800 tokens of 24 words" in repr(corpus)
    assert decoded(pickle.loads(pickle.dumps(corpus))) == decoded(corpus)


TOKENS = st.sampled_from(["", " ", "\n", "a\r\nb", "New York", " a", "a", "A", '"\\n"', "\0", "\ufeff", "é", "1 2"])


@given(st.lists(st.lists(TOKENS, max_size=6), max_size=6))
def test_token_lists_are_taken_exactly_and_saved_whole(lists):
    lists = [*lists, ["x", "y"]]
    corpus = hw.Corpus(lists)
    assert decoded(corpus) == [each for each in lists if each]
    counts = Counter(token for each in lists for token in each)
    loaded = hw.load(hw.fit(corpus, "sgns", thr=1, epochs=1, **SMALL).save("odd"))
    assert {word: loaded.get_vecattr(word, "count") for word in loaded} == counts
    assert "X" not in loaded


@pytest.mark.parametrize(
    ("source", "flags", "message"),
    [
        ([], {}, "no words"),
        ([[], []], {}, "no words"),
        (["a b", None], {}, "item 2 is NoneType"),
        ([["a"], "b c"], {}, "item 2 is str"),
        ([[1, 2]], {}, "make every token a str"),
        ([[["a"]]], {}, "one flat list"),
        (7, {}, "not int"),
        ([["a", "b"]], {"ascii": True}, "taken as they are"),
        (["a b"], {"window": 3}, "called win here"),
        (["a b"], {"dims": 3}, "did you mean dim"),
        (["a b"], {"eig": 1}, "does not apply to sgns"),
        (["a b"], {"oov": "skip"}, "give it to evaluate"),
    ],
)
def test_what_cannot_work_is_refused(source, flags, message):
    with pytest.raises((InputError, UsageError), match=message):
        hw.fit(source, "sgns", **flags)


def test_a_corpus_is_not_read_again_in_another_way(corpus):
    with pytest.raises(UsageError, match="give it when the text is read"):
        hw.fit(corpus, "sgns", keep_case=True)
    with pytest.raises(UsageError, match="give it to fit"):
        hw.Corpus(["a"], dim=3)


def test_a_corpus_that_is_already_read_may_have_no_phrases(corpus, svd):
    assert list(hw.fit(corpus, "svd", phrases="auto", **SMALL)) == list(svd)


def test_a_word_is_found_as_cleaning_spells_it_and_an_unknown_one_offers_spellings(svd):
    assert svd.similarity("Rivera", "“riverb,”") == svd.similarity("rivera", "riverb")
    assert "RIVERA" in svd and "rivrea" not in svd and None not in svd
    with pytest.raises(KeyError, match=r"'rivrea' is not in the vocabulary; did you mean .*rivera"):
        svd.similarity("rivrea", "riverb")
    cased = hw.fit(topics.text().splitlines(), "svd", keep_case=True, **SMALL)
    assert "Rivera," in cased and "RIVERA" not in cased


@pytest.mark.parametrize("method", ["sgns", "ssg", "glove"])
def test_init_says_what_it_drops_and_extend_keeps_it(caplog, corpus, method):
    earlier = hw.fit(corpus, method, epochs=2, **SMALL)
    more = [["rivera", "novel", "riverb"]] * 20 + [["riverc", "novel"]]
    assert set(hw.fit(more, method, init=earlier, **SMALL)) == {"rivera", "riverb", "novel"}
    assert "`init` drops 22 of the 24 words" in caplog.text
    later = hw.fit(more, method, extend=earlier, **SMALL)
    assert set(later) == {*earlier, "novel"}
    changed = {word for word in earlier if not np.array_equal(earlier[word], later[word])}
    assert changed == {"rivera", "riverb"} | ({"riverc"} if method != "glove" else set())
    assert later.get_vecattr("rivera", "count") == earlier.get_vecattr("rivera", "count") + 20
    assert set(hw.load(later.save("later")).fitted.contexts) >= set(earlier.fitted.contexts)


def test_training_can_start_from_an_svd(corpus, svd):
    np.testing.assert_allclose(hw.fit(corpus, "sgns", init=svd, alpha=1e-9, **SMALL)[list(svd)], matrix(svd), atol=1e-4)


def test_each_analysis_takes_these_objects_and_its_result_goes_into_pandas(corpus, svd):
    Path("pairs.txt").write_text(topics.similarity_set())
    sgns = hw.fit(corpus, "sgns", **SMALL)
    assert "spearman 0." in repr(svd.evaluate("pairs.txt"))
    for result, column in [
        (svd.evaluate("pairs.txt"), "score"),
        (analysis.compare(svd, sgns, ["pairs.txt"]), "p_value"),
        (analysis.align(svd, sgns), "cosine"),
        (analysis.drift([svd, sgns]), "distance"),
        (analysis.explain(svd, "Rivera", "riverb", corpus=corpus), "contribution"),
    ]:
        values = pd.DataFrame(result)[column]
        assert len(values) and np.isfinite(values).all()


def test_another_process_can_be_sent_them(corpus, svd):
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        theirs = pool.submit(hw.fit, corpus, "svd", **SMALL).result()
    np.testing.assert_array_equal(theirs.vectors, svd.vectors)


def test_ctrl_c_leaves_the_session_usable(corpus, monkeypatch):
    @contextmanager
    def interrupting(label, total, unit):
        yield lambda done: label == "training" and _thread.interrupt_main()

    before = hw.fit(corpus, "sgns", **SMALL)
    with monkeypatch.context() as patched, pytest.raises(KeyboardInterrupt):
        patched.setattr(progress, "_reporter", interrupting)
        hw.fit(corpus, "sgns", epochs=1000, **SMALL)
    np.testing.assert_array_equal(hw.fit(corpus, "sgns", **SMALL).vectors, before.vectors)


@pytest.mark.parametrize("watched", [False, True])
def test_a_bar_is_drawn_only_where_someone_is_watching(capsys, monkeypatch, watched):
    monkeypatch.setattr(sys.stderr, "isatty", lambda: watched)
    monkeypatch.setattr("tqdm.std.time", iter(range(1000)).__next__)  # A second passes at each look.
    with progress.bar("training", 10, "tokens") as advance:
        advance(5)
    assert ("training" in capsys.readouterr().err) == watched


def test_importing_is_lazy():
    program = "import sys, hyperwords; print('fit' in dir(hyperwords), {'numpy', 'numba'} & set(sys.modules))"
    root = Path(hw.__file__).parents[1]
    assert subprocess.check_output([sys.executable, "-c", program], text=True, cwd=root).split() == ["True", "set()"]


def test_its_help_names_every_method_and_only_real_keywords():
    assert all(f"`{method}`" in hw.fit.__doc__ for method in METHODS)
    named = re.findall(r"^ +(\w+): ", hw.fit.__doc__.partition("Keyword Args:")[2], re.MULTILINE)
    assert {"dim", "win", "thr"} <= set(named) <= FitKeywords.__annotations__.keys()
