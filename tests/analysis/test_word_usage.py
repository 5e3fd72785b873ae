import json
from collections import Counter

import numpy as np
import pytest

import hyperwords as hw
from hyperwords.analysis import embedded, usage, word_usage
from hyperwords.analysis.embedded import EmbeddedCorpus, fit_transform
from hyperwords.analysis.mentions import Mentions, Query
from hyperwords.corpus import encoded
from tests.reference import parties
from tests.reference.extras import needs
from tests.reference.parties import read_sheet, some, svg_texts

SPEECHES, POLES = parties.speeches(), (some("war"), some("peace"))
AXIS, PLAIN = ":".join(map(",".join, POLES)), np.eye(10)


@pytest.fixture(scope="module")
def corpus():
    return hw.Corpus(SPEECHES)


def contexts(vectors, word, win):
    """Each mention's speech, and the mean of the known words around it."""
    for row in SPEECHES:
        tokens = row["text"].split()
        for at in (at for at, token in enumerate(tokens) if token == word):
            if near := [each for each in tokens[max(at - win, 0) : at] + tokens[at + 1 :][:win] if each in vectors]:
                yield row, vectors[near].mean(axis=0)


@pytest.mark.parametrize(
    ("win", "unit", "column"), [(6, "document", "year"), (1, "mention", None), (20, None, "speaker")]
)
def test_effects_are_those_of_least_squares_with_each_unit_weighing_alike(
    vectors, corpus, win, unit, column, monkeypatch
):
    monkeypatch.setattr(encoded, "_SPAN", 500)
    transform = np.random.default_rng(0).normal(size=(10, 10))
    rows, means = zip(*contexts(vectors, "power", win), strict=True)
    sizes = Counter(row.get(column) for row in rows)
    roots = np.array([[sizes[row.get(column)] ** -0.5] for row in rows])
    x = np.array([[1, row["party"] == "hawk", row["house"] == "b", row["house"] == "c"] for row in rows])
    slopes = np.linalg.lstsq(x * roots, np.array(means) @ transform.T * roots)[0]
    found = usage(vectors, corpus, "power", "party,house", win=win, unit=unit, transform=transform)
    assert (found.mentions, found.unit) == (len(rows), unit or column)
    assert [each.name for each in found.effects] == ["party = hawk", "house = b", "house = c"]
    assert [each.squared_norm for each in found.effects] == pytest.approx((slopes[1:] ** 2).sum(axis=1), rel=1e-4)


def test_a_planted_difference_is_found_and_described_and_no_other_is(vectors, corpus):
    found = usage(vectors, corpus, "Power", "party", unit="document", axis=POLES, top=5)
    (effect,), (dove, hawk) = found.effects, found.groups
    assert effect.p == 0.001 and 0 < effect.interval.low < effect.corrected < effect.squared_norm < effect.interval.high
    assert {word[:3] for word in hawk.distinctive} == {"war"} and {word[:5] for word in dove.distinctive} == {"peace"}
    assert dove.interval.high < 0 < hawk.interval.low < hawk.place < hawk.interval.high
    assert len({passage.document for passage in hawk.passages}) == 2
    (same,) = usage(vectors, corpus, "budget", "party", unit="document").effects
    assert same.p > 0.05 and same.interval.low < 0 < same.interval.high
    assert effect.rank <= 2 < same.rank <= same.ranked


def test_a_table_that_has_every_row_twice_gives_the_same_test(vectors, corpus):
    once, twice = (usage(vectors, each, "budget", "house", transform=PLAIN) for each in (corpus, SPEECHES * 2))
    assert (twice.mentions, twice.units) == (2 * once.mentions, once.units) and "60 documents" in twice.notes[0]
    assert [(each.p, each.corrected) for each in twice.effects] == [
        pytest.approx((each.p, each.corrected)) for each in once.effects
    ]


def test_groups_of_different_years_are_pointed_out(vectors):
    rows = [row | {"era": "early" if at < 30 else "late"} for at, row in enumerate(SPEECHES)]
    notes = {by: " ".join(usage(vectors, rows, "budget", by, transform=PLAIN).notes) for by in ("era", "house")}
    assert "different years" in notes["era"] and "different years" not in notes["house"]


def test_a_very_frequent_word_is_sampled_and_a_small_group_keeps_its_own(vectors, monkeypatch):
    monkeypatch.setattr(word_usage, "_MOST_POOLS", 20)
    rows = [row for at, row in enumerate(SPEECHES) if at < 10 or row["party"] == "dove"]
    found = usage(vectors, rows, "power", "party", unit="document", axis=POLES, transform=PLAIN)
    hawks = usage(vectors, [row for row in rows if row["party"] == "hawk"], "power", transform=PLAIN)
    assert [each.units for each in found.groups] == [30, 5] and "random sample" in found.notes[-1]
    assert found.effects[0].p < 0.01 and found.groups[1].nearest[0] == hawks.groups[0].nearest[0]


def test_pooled_contexts_are_the_sums_of_each_mentions_own(vectors, corpus, monkeypatch):
    monkeypatch.setattr(embedded, "_CONTEXT_WORDS_AT_ONCE", 50)
    mentions = Mentions.joined(Query(corpus, ["power"]).mentions())
    sums, sizes = EmbeddedCorpus(vectors, corpus).pooled_contexts(mentions, mentions.documents % 2 * 2, 1)
    for pool, party in ((0, "dove"), (2, "hawk")):
        means = [mean for row, mean in contexts(vectors, "power", 1) if row["party"] == party]
        assert sizes[pool] == len(means) and sums[pool] == pytest.approx(np.sum(means, axis=0), abs=1e-4)
    assert not sizes[1] and not sums[1].any()


def test_the_fitted_transform_undoes_a_known_mixing():
    random = np.random.default_rng(0)
    own, mixing, names = random.normal(size=(40, 4)), random.normal(size=(4, 4)) + 3 * np.eye(4), range(40)
    # Each word is seen only beside a partner, whose vector is its own, mixed. The partners are too rare to be examples.
    words = [f"w{at}" for at in names] + [f"{side}{at}" for side in "abc" for at in names]
    vectors = hw.WordVectors.of(words, np.vstack([own, *[own @ mixing.T] * 3]))
    text = EmbeddedCorpus(vectors, hw.Corpus([[f"w{at}", f"{side}{at}"] for side in "abc" * 7 for at in names]))
    assert fit_transform(text, 6) @ mixing == pytest.approx(np.eye(4), abs=1e-3)


def test_small_groups_get_no_test_and_missing_values_are_counted(vectors, caplog):
    rows = [row | {"party": {0: "a loner", 1: "", 3: ""}.get(at, row["party"])} for at, row in enumerate(SPEECHES)]
    found = usage(vectors, rows, "power", "party", unit="document")
    assert [(each.name, each.against, each.p) for each in found.effects] == [
        ("party = a loner", "dove", None),
        ("party = hawk", "dove", 0.001),
    ]
    assert f"or party are left out: {sum(SPEECHES[at]['text'].count('power') for at in (1, 3))} in all" in caplog.text


@pytest.mark.parametrize(("word", "match"), [("New York", "New York"), ("York", "New York"), ("in New", "in New York")])
def test_a_text_is_read_as_the_vectors_own_was_and_quoted_as_it_is_printed(word, match):
    lines = [f"War{at % 7}, in New York: “peace{at % 5}”!" for at in range(40)]
    vectors = hw.fit(lines, "svd", thr=1, dim=4, keep_case=True, phrases=["New York"])
    found = usage(vectors, lines[:3], word, transform=np.eye(4), passages=3)
    assert lines[1].replace(match, f"[{match}]") in map(str, found.groups[0].passages)


@needs("pandas")
def test_results_go_into_a_data_frame(vectors, corpus):
    from pandas import DataFrame

    assert DataFrame(usage(vectors, corpus, "power", "party")).name.tolist() == ["party = hawk"]
    assert DataFrame(usage(vectors, corpus, "pow*", "party", axis=POLES)).group.tolist() == ["dove", "hawk"]


@pytest.mark.usefixtures("files")
class TestCommand:
    def test_it_prints_what_the_function_finds_from_vectors_of_their_own_lengths(self, cli, vectors, corpus):
        np.save("t.npy", PLAIN)
        found = json.loads(
            cli("usage", "--json", "--by", "party", "--transform", "t.npy", "v.txt", "s.csv", "power").out
        )
        expected = usage(vectors, corpus, "power", "party", transform=PLAIN)
        assert (found["mentions"], found["unit"]) == (expected.mentions, "speaker")
        assert found["groups"][0]["passages"][0].keys() >= {"document", "metadata", "text"}
        for key in ("squared_norm", "corrected", "interval", "p", "rank"):
            assert found["effects"][0][key] == pytest.approx(getattr(expected.effects[0], key))

    @needs("matplotlib")
    def test_it_draws_and_writes_its_effects_or_a_trend(self, cli):
        line = "usage", "v.txt", "s.csv", "power", "-o", "u.csv", "--plot", "u.svg"
        assert "from 12 speakers" in cli(*line, "--by", "party,year").out
        assert [row["name"] for row in read_sheet("u.csv")] == ["party = hawk", "year"]
        assert "party = hawk" in svg_texts("u.svg")
        cli(*line, "--by", "year/20", "--axis", AXIS, "--where", "party=hawk")
        periods = [row["group"] for row in read_sheet("u.csv") if float(row["low"]) > 0]
        assert periods == ["1900-1919", "1920-1939", "1940-1959"] and set(periods) < set(svg_texts("u.svg"))

    @pytest.mark.parametrize(
        ("line", "code", "said"),
        [
            ("v.txt s.csv powre", 1, "did you mean power"),
            ("--by prty v.txt s.csv power", 2, "did you mean party"),
            ("--by party,speaker v.txt s.csv power", 1, "cannot be told apart"),
            ("--by party --where party=hawk v.txt s.csv power", 1, "nothing to compare"),
            ("--transform t.npy v.txt s.csv power", 1, "10 x 10"),
            ("--axis war0,peace0 v.txt s.csv power", 2, "a colon between them"),
            ("-o s.csv v.txt s.csv power", 1, "would replace an input"),
        ],
    )
    def test_bad_input_gets_one_line(self, cli, line, code, said):
        np.save("t.npy", np.eye(3))
        result = cli("usage", *line.split(), code=code)
        assert said in result.error and not result.out
