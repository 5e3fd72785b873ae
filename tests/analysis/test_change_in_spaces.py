import json
import re
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest

import hyperwords as hw
from hyperwords.analysis import drift
from hyperwords.settings import Runtime, Settings
from hyperwords.stages.pipeline import corpus2vectors
from tests.reference import periods
from tests.reference.extras import needs

SWAPPED = ("a1", "b2", "c3", "d1")
SETTINGS = Settings(thr=5, win=5, dim=8, epochs=5)
FLAGS = ("--preset", "vanilla", *SETTINGS.flags(["thr", "win"]).split())


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    """Three periods, of which the last has words swapped."""
    folder = tmp_path_factory.mktemp("periods")
    for seed, name in enumerate(("old", "mid", "new")):
        text = periods.write(folder / f"{name}.txt", periods.lines(seed, swap=SWAPPED * (name == "new")))
        for method in ("ppmi", "svd", "sgns"):
            corpus2vectors(method, text, folder / name, SETTINGS, Runtime(cpu=1))
    return folder


@pytest.fixture(autouse=True)
def in_built(built, monkeypatch):
    monkeypatch.chdir(built)


def objects(result):
    return [json.loads(line) for line in result.out.splitlines()]


@pytest.mark.parametrize("measure", ["cosine", "neighbours"])
@pytest.mark.parametrize("path", ["PPMI {}/ppmi", "svd {}/svd", "SGNS {}/sgns", "VECTORS {}/vectors.txt"])
def test_swapped_words_rank_first(cli, path, measure):
    name, path = path.split()
    lines = cli("drift", "--top", 9, "--measure", measure, name, path.format("old"), path.format("new")).out
    words, distances = zip(*(line.split("\t") for line in lines.splitlines()), strict=True)
    assert len(words) == 9 and set(words[:4]) == set(SWAPPED)
    assert list(map(float, distances)) == sorted(map(float, distances), reverse=True)


@pytest.mark.parametrize("method", ["svd", "ppmi"])
def test_distances_are_those_of_the_obvious_calculation(method):
    old, new = spaces = [hw.load(f"{name}/{method}") for name in ("old", "new")]
    words = [word for word in old.words if word in new.index]
    a, b = (space.unit[[space.index[word] for word in words]] for space in spaces)
    if method == "svd":
        u, _, vt = np.linalg.svd(a.T @ b)
        a = a @ u @ vt
    else:
        b = b[:, [list(new.columns).index(context) for context in old.columns]]
        a, b = a.toarray(), b.toarray()
    expected = 1 - (a * b).sum(axis=1) / np.linalg.norm(a, axis=1) / np.linalg.norm(b, axis=1)
    assert [word.distance for word in drift(spaces, words=words).words] == pytest.approx(expected, abs=1e-5)


def test_a_word_that_changes_and_returns_is_found_with_its_counts_and_neighbours(cli):
    found = objects(cli("drift", "--json", "--top", 4, "SVD", "old/svd", "new/svd", "mid/svd"))
    assert {each["word"] for each in found} == set(SWAPPED)
    uses = next(each["periods"] for each in found if each["word"] == "a1")
    assert [use["period"] for use in uses] == ["old", "new", "mid"]
    assert [round(use["from_first"]) for use in uses] == [0, 1, 0]
    assert [use["neighbours"][0][0] for use in uses] == list("ada")
    assert [use["frequency"] for use in uses] == [
        Path(f"{use['period']}.txt").read_text().split().count("a1") for use in uses
    ]


def test_the_table_lists_the_words_asked_for(cli):
    lines = cli("drift", "--table", "--words", "e0,A1", "SVD", "old/svd", "new/svd").out.splitlines()
    assert lines[1].split() == ["word", "distance", "period", "count", "neighbours"]
    assert [line.split()[0] for line in lines[2:6]] == ["e0", "new", "a1", "new"] and "no control" in lines[-1]


@pytest.mark.parametrize("method", [["PPMI"], ["SVD", "--dim", 8, "--measure", "cosine"]])
def test_the_control_flags_the_swapped_words_of_periods_built_as_usual(cli, method):
    found = objects(cli("drift", "--corpora", "--json", *FLAGS, *method, "old.txt", "new.txt"))
    assert {each["word"] for each in found[:4] if each["flagged"]} == set(SWAPPED)
    assert found[0]["control"]["error_rate"] == 0.05 and found[0]["expected"] < found[0]["distance"] / 2
    paths = [f"{name}/{method[0].lower()}" for name in ("old", "new")]
    (usual,) = objects(cli("drift", "--json", "--min-count", 20, "--words", found[0]["word"], method[0], *paths))
    assert found[0]["distance"] == pytest.approx(usual["distance"], abs=1e-3)


def test_a_word_that_one_period_lacks_is_no_error():
    old, new = (hw.WordVectors.of([*"abc", own], np.eye(4, 2) + 1) for own in "xy")
    (word,) = drift([old, new], words=["x"]).words
    assert np.isnan(word.distance) and [bool(use.neighbours) for use in word.periods] == [True, False]


def test_a_group_that_is_too_small_is_left_out(caplog):
    rows = [{"year": at, "text": "\n".join(map(" ".join, periods.lines(at, 60)))} for at in range(24)]
    (word,) = drift(rows, by="year:1,12", measure="cosine", dim=8, shuffles=0, top=1).words
    assert [use.period for use in word.periods] == ["1-11", "12-23"]
    assert "0 is left out, as its 480 tokens are too few" in caplog.text


@pytest.mark.parametrize(("short", "has_control"), [(6, True), (60, False)])
def test_a_deal_that_leaves_too_little_text_is_passed_over(short, has_control):
    """Party A has three documents, and can be built only where one of them is among the four long ones."""
    texts = ["\n".join(map(" ".join, periods.lines(at, 100))) for at in range(4)] + [f"x{at}" for at in range(short)]
    rows = [{"party": "A" if at in (0, 4, 5) else "B", "text": text} for at, text in enumerate(texts)]
    found = drift(rows, by="party", method="ppmi", preset="vanilla", thr=5, min_count=5, shuffles=9, cpu=1)
    assert bool(found.control) == has_control != bool(found.too_few)


def test_the_table_states_the_rate_and_no_shuffles_means_no_control(cli):
    command = ("drift", "--corpora", *FLAGS, "--top", 1, "PPMI", "old.txt", "new.txt", "--shuffles")
    text = cli(*command, 3).out
    assert re.search(r"^[a-d]\d .* \* +old ", text, re.MULTILINE) and "in 3 shuffles" in text and "25% of runs" in text
    assert "no control" in cli(*command, 0).out


@pytest.mark.parametrize(
    ("line", "code", "said"),
    [
        ("SVD old/svd", 2, "two periods or more"),
        ("--by party SVD old/svd", 2, "--by does not apply without --corpora"),
        ("--corpora --by party PPMI old.txt", 2, "no columns"),
        ("--words a1x SVD old/svd new/svd", 1, "did you mean a1"),
        ("--measure mentions SVD old/svd new/svd", 2, "needs the texts"),
        ("--corpora --measure mentions PPMI old.txt new.txt", 2, "needs dense vectors"),
        ("--corpora --shuffles 5 old.txt new.txt", 2, "fewer than 19 shuffles"),
        ("--corpora --vectors old/svd --dim 5 old.txt new.txt", 2, "--dim does not apply with --vectors"),
        ("--min-count 9999 SVD old/svd new/svd", 1, "leaves 0 of the 128 shared words"),
        ("--measure neighbours --neighbours 500 SVD old/svd new/svd", 1, "share 128 of their words"),
        ("--measure neighbors SVD old/svd new/svd", 2, "must be one of mentions"),
        ("--neighbours 5 SVD old/svd new/svd", 2, "belongs to --measure neighbours"),
        ("--dim 5 SVD old/svd new/svd", 2, "--dim does not apply without --corpora"),
        ("--shuffles 5 SVD old/svd new/svd", 2, "--shuffles does not apply without --corpora"),
        ("--plot p.gif SVD old/svd new/svd", 2, "must end in .png"),
        ("--corpora VECTORS old.txt new.txt", 2, "must be one of ppmi, svd"),
        ("--corpora --dim 5 PPMI old.txt new.txt", 2, "--dim does not apply to ppmi"),
        ("--corpora --thr 99999 PPMI old.txt new.txt", 1, "--thr"),
        ("--corpora -o new.txt PPMI old.txt new.txt", 1, "would replace an input"),
    ],
)
def test_bad_input_gets_one_line(cli, line, code, said):
    result = cli("drift", *line.split(), code=code)
    assert said in result.error and not result.out


@pytest.mark.parametrize("method", ["svd", "ppmi"])
def test_a_path_leads_from_the_old_neighbours_to_the_new(method):
    result = drift([f"{name}/{method}" for name in ("old", "new")], measure="neighbours", words=["a1"])
    old, new, *others = result.points(result.words[0])
    others = [each for each in others if each.period is not None]
    assert {each.period for each in others} == {0, 1}
    assert all((abs(each.x - new.x) < abs(each.x - old.x)) == each.period for each in others)


@needs("matplotlib")
def test_words_stay_text_in_a_plot(cli, tmp_path):
    words, random = ["$x$", "<script>", "$\\frac{$", "a&b", "戦争", "\x1b[0m", "_u"], np.random.default_rng(0)
    paths = [
        periods.write(tmp_path / name, ([word, *map(str, random.normal(size=3))] for word in words))
        for name in ("$a$", "&b;")
    ]
    assert "warning" not in cli("drift", "--words", "$x$", "--plot", tmp_path / "p.svg", "VECTORS", *paths).err
    texts = {each.text for each in ElementTree.parse(tmp_path / "p.svg").iter("{http://www.w3.org/2000/svg}text")}
    assert texts > {*words[1:5], "$a$", "&b;", "$x$: not tested"}
    assert "font lacks" in cli("drift", "--plot", tmp_path / "p.png", "VECTORS", *paths).err
    assert (tmp_path / "p.png").read_bytes().startswith(b"\x89PNG")
