import json
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from gensim.models import KeyedVectors
from hypothesis import given
from hypothesis import strategies as st

from hyperwords import WordVectors
from hyperwords.vectors.search import best
from tests.reference.original_files import save_embedding, save_exp_pmi

VECTORS = {"king": [3, 4], "queen": [0, 1], "prince": [0, 2], "King": [-1, 0], "-": [1, 0], "absent": [0, 0]}


@pytest.fixture(autouse=True)
def artefacts(in_tmp):
    contexts = ["king_1", "queen_-1", "prince_1"]
    save_embedding("sgns", [*VECTORS], [*VECTORS.values()], contexts, [[3, 4], [2, 0], [0, 2]], [9, 8, 2, 2, 2, 2])
    save_exp_pmi("pmi", ["a", "b", "c"], ["a", "x", "y", "z"], np.exp([[0, 3, 4, -1], [0, 0, 2, 0], [1, 0, 0, 0]]))


def test_nearest_leaves_out_the_query_and_zero_rows_and_breaks_ties_by_row(cli):
    assert (
        cli("nearest", "SGNS", "sgns", "king").out
        == "queen\t0.800000\nprince\t0.800000\n-\t0.600000\nKing\t-0.600000\n"
    )
    assert cli("nearest", "--top", 1, "SGNS", "sgns", "king", "-").out == "queen\t0.800000\tking\nking\t0.600000\t-\n"
    assert cli("nearest", "--min-count", 8, "SGNS", "sgns", "king").out == "queen\t0.800000\n"
    assert cli("nearest", "--nrm", "none", "--top", 1, "SGNS", "sgns", "king").out == "prince\t8.000000\n"


def test_a_sum_agrees_with_gensim():
    theirs, words = KeyedVectors(8), [f"w-{number}" for number in range(50)]
    theirs.add_vectors(words, np.random.default_rng(0).normal(size=(50, 8)))
    ours = WordVectors.of(words, theirs.vectors).nearest("w-1 - w-2 + w-3")
    expected = theirs.most_similar(["w-1", "w-3"], ["w-2"])
    assert ours == [(word, pytest.approx(score, abs=1e-6)) for word, score in expected]


def test_nearest_on_ppmi(cli):
    assert cli("nearest", "PPMI", "pmi", "a").out == "b\t0.800000\nc\t0.000000\n"
    assert cli("nearest", "PPMI", "pmi", "b + c").out == f"a\t{0.8 / 2**0.5:.6f}\n"


def test_contexts_are_collocates(cli):
    assert cli("nearest", "--contexts", "PPMI", "pmi", "a").out == "y\t0.800000\nx\t0.600000\n"
    assert cli("nearest", "--contexts", "SSG", "sgns", "king").out == "prince_1\t0.800000\nqueen_-1\t0.600000\n"
    assert cli("nearest", "--contexts", "--min-count", 5, "SSG", "sgns", "king").out == "queen_-1\t0.600000\n"


def test_the_typed_case_comes_first(cli):
    assert cli("nearest", "--top", 1, "SGNS", "sgns", "King").out == "queen\t0.000000\n"
    assert "taking 'king' for 'KING'" in cli("nearest", "SGNS", "sgns", "KING").err
    assert "did you mean queen" in cli("nearest", "--exact-case", "SGNS", "sgns", "QUEEN", code=1).error


@pytest.mark.parametrize(
    ("words", "code", "message"),
    [
        (["SGNS", "sgns", "king", "king + qeen"], 1, "'qeen' is not in the vocabulary; did you mean queen?"),
        (["SGNS", "sgns", "absent"], 1, "vector of zeros"),
        (["SGNS", "sgns", ""], 1, "not in the vocabulary"),
        (["SGNS", "sgns", "queen - prince"], 2, "cancel out"),
        (["--min-count", 2, "PPMI", "pmi", "a"], 1, "--min-count needs word frequencies"),
        (["--contexts", "--w+c", "SGNS", "sgns", "king"], 2, "--w+c"),
    ],
)
def test_a_bad_query_prints_nothing(cli, words, code, message):
    result = cli("nearest", *words, code=code)
    assert message in result.error and not result.out


def test_similarity_keeps_a_line_for_an_unknown_word(cli):
    Path("pairs").write_text("King queen\r\nking\tqeen\r\nabsent king\r\n")
    result = cli("similarity", "SGNS", "sgns", "pairs")
    assert result.out == "King\tqueen\t0.000000\nking\tqeen\t0.000000\nabsent\tking\t0.000000\n"
    assert "2 of 3 pairs have an unknown word, such as 'qeen'" in result.err
    cli("similarity", "--oov", "skip", "-o", "out.txt", "SGNS", "sgns", "pairs")
    assert Path("out.txt").read_text() == "King\tqueen\t0.000000\n"
    cli("similarity", "-o", "out.csv", "SGNS", "sgns", "pairs")
    assert Path("out.csv").read_text().splitlines()[::2] == ["first,second,score,guessed", "king,qeen,,False"]


def test_a_list_stands_for_its_mean(cli):
    assert cli("nearest", "sgns", "king, queen").out == cli("nearest", "sgns", "king + queen").out
    result = cli("nearest", "--json", "--top", 1, "sgns", "king,qeen")
    assert json.loads(result.out) == {"query": "king,qeen", "word": "queen", "score": pytest.approx(0.8), "count": 8}
    assert "left out, as not in the vocabulary: 'qeen'" in result.err
    assert WordVectors.of(["a,b"], [[1]]).terms_of("a,b - 1,000,c") == [(1, ["a,b"]), (-1, ["1,000", "c"])]


@pytest.fixture
def model():
    return WordVectors.of(["war", "army", "peace"], [[1, 0], [3, 4], [0, 1]], [1500, 50, 49]).save("v")


def test_a_terminal_gets_counts_and_a_pipe_does_not(cli, model, monkeypatch):
    assert cli("nearest", model, "war").out == "army\t0.600000\npeace\t0.000000\n"
    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    assert [
        " ".join(line.split()) for line in cli("nearest", "--top", 1, model, "war", "Army + peace").out.split("\n")
    ] == [
        *("war (count: 1,500)", "word score count", "army 0.600 50", ""),
        *("Army + peace (count: army 50, peace 49)", "word score count", "war 0.316 1,500", ""),
    ]


def test_a_terminal_sets_the_querys_own_forms_apart(cli, monkeypatch):
    random = np.random.default_rng(0)
    stems = ["".join(letters) for letters in random.choice(list("abcdefghiklmnoprtu"), (300, 6))]
    rows = np.repeat(random.normal(size=(300, 20)), 2, axis=0) + 0.2 * random.normal(size=(600, 20))
    WordVectors.of([stem + ending for stem in stems for ending in ("", "s")], rows, [100] * 600).save("forms")
    plain = [line.split()[0] for line in cli("nearest", "--top", 4, "forms", stems[0]).out.splitlines()]
    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    lines = cli("nearest", "--top", 3, "forms", stems[0]).out.splitlines()
    assert plain[0] == f"{stems[0]}s" and lines[1] == f"Its own forms: {plain[0]}"
    assert [line.split()[0] for line in lines[-4:]] == ["word", *plain[1:]]


def test_only_a_rare_query_gets_a_warning(cli, model):
    assert "warning" not in cli("nearest", model, "army").err
    assert "too few to trust the neighbours: 'peace' (49);" in cli("nearest", model, "war - Peace").err


def test_nearest_on_arrays_needs_neither_numba_nor_scipy():
    words = [sys.executable, "-X", "importtime", "-m", "hyperwords", "nearest", "SGNS", "sgns", "king"]
    imported = subprocess.run(words, capture_output=True, text=True, check=True).stderr.split()
    assert "numpy" in imported and "numba" not in imported and "scipy" not in imported


@given(st.integers(0, 99), st.integers(1, 4), st.integers(1000, 1100))
def test_many_queries_at_once_get_the_answers_of_each_alone(seed, top, size):
    # Small whole numbers have exact products, and many ties.
    random = np.random.default_rng(seed)
    rows = random.integers(-3, 4, (size, 3))
    rows[:8] = random.integers(1, 4, (8, 3))
    own_rows = WordVectors.of([f"w{row}" for row in range(size)], rows, random.integers(1, 4, size))
    space = WordVectors(own_rows.fitted, nrm="none")
    queries = [*space.words[:6], "w6 + w7"]
    for query, found in zip(queries, space.nearest(queries, top, min_count=2, cpu=2), strict=True):
        own = [space.index[word] for word in query.split(" + ")]
        scores = rows @ rows[own].sum(axis=0)
        allowed = [row for row in range(size) if row not in own and rows[row].any() and space.counts[row] >= 2]
        assert found == [(f"w{row}", scores[row]) for row in sorted(allowed, key=lambda row: -scores[row])[:top]]


@given(st.lists(st.sampled_from([-np.inf, -1, 0, 0.5, 2]), max_size=60), st.integers(0, 70))
def test_the_best_scores_are_those_that_a_sort_gives(scores, top):
    ranked = sorted(((at, score) for at, score in enumerate(scores) if score > -np.inf), key=lambda each: -each[1])
    assert best(np.array(scores, np.float32), top) == ranked[:top]
