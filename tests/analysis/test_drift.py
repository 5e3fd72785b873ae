import json
import re
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest
from hyperwords.analysis.drift import Use, WordDrift, drift, drift_of_corpora
from hyperwords.analysis.path_plot import plot_path, word_path

from hyperwords.analysis.change import Measure
from hyperwords.analysis.periods import period_names
from hyperwords.representations.embedding import Embedding
from hyperwords.representations.representation_factory import load_representation
from hyperwords.settings import Runtime, Settings
from hyperwords.stages.pipeline import corpus2vectors
from tests.reference import periods
from tests.reference.extras import needs
from tests.reference.parties import svg_texts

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
    old, new = spaces = [load_representation(method, f"{name}/{method}") for name in ("old", "new")]
    if method == "ppmi":  # As if the second had never seen these contexts.
        new.ic[:5] = "vwxyz"
        new.ci = {context: column for column, context in enumerate(new.ic)}
    words = [word for word in old.iw if word in new.wi]
    a, b = (space.m[[space.wi[word] for word in words]] for space in spaces)
    if method == "svd":
        u, _, vt = np.linalg.svd(a.T @ b)
        a = a @ u @ vt
    else:
        contexts = [context for context in old.ic if context in new.ci]
        a, b = (m.toarray()[:, [space.ci[each] for each in contexts]] for m, space in zip((a, b), spaces, strict=True))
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
    lines = cli("drift", "--table", "--words", "e0 A1", "SVD", "old/svd", "new/svd").out.splitlines()
    assert lines[0].split() == ["word", "distance", "period", "count", "neighbours"]
    assert [line.split()[0] for line in lines[1:5]] == ["e0", "new", "a1", "new"] and "no control" in lines[-1]


@pytest.mark.parametrize("method", [["PPMI"], ["SVD", "--dim", 8]])
def test_the_control_flags_the_swapped_words_of_periods_built_as_usual(cli, method):
    found = objects(cli("drift", "--corpora", "--json", *FLAGS, *method, "old.txt", "new.txt"))
    assert {each["word"] for each in found[:4] if each["flagged"]} == set(SWAPPED)
    assert found[0]["control"]["error_rate"] == 0.05 and found[0]["expected"] < found[0]["distance"] / 2
    paths = [f"{name}/{method[0].lower()}" for name in ("old", "new")]
    (usual,) = objects(cli("drift", "--json", "--min-count", 20, "--words", found[0]["word"], method[0], *paths))
    assert found[0]["distance"] == pytest.approx(usual["distance"], abs=1e-3)


def test_on_random_halves_no_more_runs_have_a_flag_than_the_rate_allows(tmp_path):
    lines, with_flags = list(periods.lines(3, 1500)), 0
    for seed in range(6):
        np.random.default_rng(seed).shuffle(lines)
        halves = [periods.write(tmp_path / str(half), lines[half::2]) for half in (0, 1)]
        control = drift_of_corpora("ppmi", halves, settings=SETTINGS, shuffles=4, top=1).control
        with_flags += control.flagged > 0
    assert control.error_rate == 0.2 and with_flags <= 3  # At that rate, more has a chance of 2%.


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
        ("--words a15 --min-count 100 SVD old/svd new/svd", 1, "'a15' is too rare"),
        ("--min-count 9999 SVD old/svd new/svd", 1, "leaves 0 of the 128 shared words"),
        ("--measure neighbours --neighbours 500 SVD old/svd new/svd", 1, "share 128 of their words"),
        ("--measure neighbors SVD old/svd new/svd", 2, "did you mean neighbours?"),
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


@pytest.mark.parametrize(
    ("paths", "names"),
    [("o/1900/svd o/2000/svd", "1900 2000"), ("t/a.txt t/b.txt", "a b"), ("v.1 v.2", "v.1 v.2"), ("a a", "1 2")],
)
def test_periods_are_named_by_what_tells_their_paths_apart(paths, names):
    assert period_names([Embedding.of(["w"], [[1.0]], path=path) for path in paths.split()]) == names.split()


@pytest.mark.parametrize("method", ["svd", "ppmi"])
def test_a_path_leads_from_the_old_neighbours_to_the_new(method):
    spaces = [load_representation(method, f"{name}/{method}") for name in ("old", "new")]
    result = drift(spaces, Measure(name="neighbours"), words=["a1"])
    old, new, *others = word_path(result, result.words[0])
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
    assert "the font lacks" in cli("drift", "--plot", tmp_path / "p.png", "VECTORS", *paths).err
    assert (tmp_path / "p.png").read_bytes().startswith(b"\x89PNG")


@needs("matplotlib")
def test_a_plot_has_every_word_and_an_arrow_only_for_a_flagged_change_in_time(tmp_path, monkeypatch):
    from matplotlib.axes import Axes

    lines, words = [], ["first", "second", "shared", "only_a", "only_b"]
    monkeypatch.setattr(Axes, "annotate", lambda *_, arrowprops, **__: lines.append(arrowprops["arrowstyle"]))
    for names, expected in ((("1900", "2000"), ["-|>"]), (("Democratic", "Republican"), ["-"])):
        spaces = [Embedding.of(words, np.random.default_rng(at).random((5, 3)), path=names[at]) for at in (0, 1)]
        result = drift(spaces, words=words[:2])
        uses = [Use(name, None, 0, ["shared", own]) for name, own in zip(names, words[3:], strict=True)]
        drawn = [WordDrift("first", 1, uses, flagged=True), WordDrift("second", 1, uses, flagged=False)]
        lines.clear()
        plot_path(result, drawn, tmp_path / "p.svg")
        texts = svg_texts(tmp_path / "p.svg")
        assert lines == expected and "period" not in " ".join(texts)
        assert {"first: differs beyond chance", "second: not shown to differ"} < set(texts)
    assert [point.period for point in word_path(result, drawn[0])] == [0, 1, None, 0, 1]
