import json

import numpy as np
import pytest
from scipy.stats import binomtest

from hyperwords import Corpus
from hyperwords.analysis import concordance, hits, mentions
from hyperwords.analysis.shares import shares_by_group
from hyperwords.errors import UsageError
from tests.reference import parties

ROWS = [
    {"year": 1881, "text": "Zeal against Crime, above all.\nThe état criminal (so-called) sleeps."},
    {"year": 1895, "text": "No “crimes” but these."},
]
TEI = """<TEI xmlns="http://www.tei-c.org/ns/1.0"><text><body><pb n="7"/><p>Der Anfang.</p>
<p>Noch hier, <pb n="8"/>und dann: <hi>Freiheit</hi>!</p></body></text></TEI>"""


def test_a_hit_is_printed_text_with_its_columns_and_its_line(cli, in_tmp):
    lines = cli("concordance", "--json", "--width", 2, parties.write_speeches("s.csv", ROWS), "crim*").out.splitlines()
    first, second, third = map(json.loads, lines)
    assert (first["left"], first["match"], first["right"]) == ("Zeal against ", "Crime", ", above all.")
    assert (second["line"], second["about"], third["left"]) == (2, {"year": "1881"}, "No “")


@pytest.mark.parametrize("phrases", [None, ["person1 has"]])
@pytest.mark.parametrize(
    ("text", "shown"),
    [
        ("Such Vertue, he said.", "Such Vertue, he said."),
        ("The Name is, he said.", "The Name is, he said."),
        ("Mary SMITH has Vertue, he said.", "person1 has virtue he said"),
        ("Peterson has, he said.", "person1 has he said"),
        ("A name: James, he said.", "a name name he said"),
    ],
)
def test_an_old_spelling_is_quoted_as_printed_and_a_hidden_name_never_is(text, shown, phrases):
    table = {"Vertue": "virtue", "Mary Smith": "person1", "Peterson": "person1", "James": "NAME", "Wood": "NAME"}
    (hit,) = concordance([text], "said", replace=table, phrases=phrases)
    assert (hit["left"] + hit["match"] + hit["right"]).replace("_", " ") == shown and hit["line"] == 1


@pytest.mark.parametrize("line", ["concordance s.csv crim*", "phrases --min-count 1 s.csv"])
def test_a_list_that_goes_to_a_file_is_not_printed_too(cli, in_tmp, line):
    parties.write_speeches("s.csv", ROWS)
    assert (
        cli(*line.split(), "-o", "rows.csv").out == "" and "crime" in (in_tmp / "rows.csv").read_text("utf-8").lower()
    )
    assert "crime" in cli(*line.split(), "-o", "-").out.lower()


def test_in_tei_a_hit_has_its_page_and_paragraph(tmp_path):
    (tmp_path / "a.xml").write_text(TEI, "utf-8")
    (hit,) = result = concordance(tmp_path / "a.xml", "dann freiheit")
    assert (hit["match"], hit["page"], hit["paragraph"]) == ("dann: Freiheit", "8", 2) and "p. 8" in str(result)


@pytest.mark.parametrize(
    ("sort", "order"),
    [("position", "Crime criminal crimes"), ("left", "Crime criminal crimes"), ("right", "Crime crimes criminal")],
)
def test_hits_are_sorted_and_an_accent_does_not_send_a_word_to_the_end(sort, order):
    assert [hit["match"] for hit in concordance(ROWS, "crim*", sort=sort)] == order.split()


def test_hits_are_sorted_by_nearness_to_words(vectors):
    found = list(concordance(parties.speeches(), "power", near="war1,war2", vectors=vectors))
    assert {hit["party"] for hit in found[:20]} == {"hawk"} and found[-1]["party"] == "dove"
    assert (np.diff([hit["nearness"] for hit in found]) <= 1e-6).all()


@pytest.mark.parametrize("sort", ["position", "left"])
def test_the_first_few_are_the_same_when_the_hits_are_too_many_to_hold(monkeypatch, sort):
    corpus = Corpus(parties.speeches())
    whole = list(concordance(corpus, "the*", sort=sort))
    monkeypatch.setattr(mentions, "_HELD_AT_ONCE", 7)
    monkeypatch.setattr(mentions, "spans_of", lambda ids: (range(at, at + 50) for at in range(0, len(ids), 50)))
    assert list(concordance(corpus, "the*", sort=sort, top=9)) == whole[:9]
    assert list(concordance(corpus, "the*", sort=sort)) == whole


def test_too_many_hits_to_sort_are_refused(monkeypatch):
    monkeypatch.setattr(hits, "_BYTES_TO_SORT_A_HIT", 2**40)
    with pytest.raises(UsageError, match="3 hits are too many to sort"):
        concordance(ROWS, "crim*", sort="left")


def test_each_decade_has_its_frequency_per_million():
    rows = parties.speeches()
    groups = concordance(rows, "power", by="year/10").groups
    tokens = " ".join(row["text"] for row in rows[10:20]).split()
    assert [each.group for each in groups] == [f"19{decade}0s" for decade in range(6)]
    assert groups[1].per_million == pytest.approx(1e6 * tokens.count("power") / len(tokens))
    assert groups[1].interval.low < groups[1].per_million < groups[1].interval.high
    assert [each.interval for each in concordance(ROWS, "crime", by="year").groups] == [None, None]


def test_for_independent_trials_the_interval_is_that_of_clopper_and_pearson():
    (share,) = shares_by_group(np.arange(2000) < 100, np.ones(2000), np.arange(2000), np.zeros(2000, int), 1)
    assert share.interval == pytest.approx(binomtest(100, 2000).proportion_ci(), abs=1e-4)


def test_intervals_hold_where_hits_come_in_bursts_and_units_are_unequal():
    random, groups = np.random.default_rng(0), np.arange(400).repeat(8)
    totals = random.lognormal(8, 1, len(groups)).astype(int)
    found = random.binomial(totals, random.gamma(0.3, 0.002 / 0.3, len(groups)))
    shares = shares_by_group(found, totals, np.arange(len(groups)), groups, 400)
    assert 0.93 < np.mean([each.interval.low <= 0.002 <= each.interval.high for each in shares]) < 0.995


@pytest.mark.parametrize(
    ("line", "code", "said"),
    [
        ("s.csv powr", 1, "did you mean power"),
        ("--near war1 s.csv power", 2, "give both"),
        ("--near war1 --vectors v.txt --sort left s.csv power", 2, "drop one"),
        ("--by party --top 3 s.csv power", 2, "--by gives frequencies"),
        ("--unit speaker s.csv power", 2, "is for the intervals of --by"),
    ],
)
def test_bad_input_gets_one_line(cli, files, line, code, said):
    assert said in cli("concordance", *line.split(), code=code).error
