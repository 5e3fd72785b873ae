import json

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import hyperwords as hw
from hyperwords.analysis import change_in_mentions, drift
from hyperwords.analysis.change_in_mentions import difference_ratios, discovery_threshold
from tests.reference import periods
from tests.reference.extras import needs
from tests.reference.parties import svg_texts, write_speeches

WORDS = [f"{topic}{rank}" for topic in "abcdefgh" for rank in range(periods.WORDS)]
MATRIX = np.eye(8, 12).repeat(periods.WORDS, axis=0) + np.random.default_rng(0).normal(0, 0.1, (len(WORDS), 12))
VECTORS = hw.WordVectors.of(WORDS, MATRIX)


def speech(seed, count=60, swap=(), add=""):
    """Its lines are in the order of their topics, so that a context seldom has two."""
    lines = sorted(periods.lines(seed, count, swap), key=lambda line: sorted(line)[4][0])
    return "\n".join(" ".join(line).upper() + "." for line in lines) + add


@pytest.fixture(scope="module")
def rows():
    """From 1930, c0 and f0 have traded places, and radio has replaced wireless. One long speech has a1 for g1."""
    swaps = [("c0", "f0") * (at >= 30) for at in range(40)]
    texts = [speech(at, swap=swap, add=f" {'radio' if swap else 'wireless'} h0" * 9) for at, swap in enumerate(swaps)]
    texts[35] += "\n" + speech(99, 400, ("a1", "c0", "f0", "g1"))
    return [{"year": 1900 + at, "text": text} for at, text in enumerate(texts)]


def flagged(result):
    return {word.word for word in result.words if word.flagged}


def test_a_change_is_flagged_dated_described_and_quoted(rows):
    result = drift(rows, by="year/10", vectors=VECTORS)
    assert {word.word for word in result.words[:2]} == {"c0", "f0"} <= flagged(result)
    word = next(word for word in result.words if word.word == "c0")
    assert (word.when, word.before.period, word.after.period) == ("1930s", "1900s to 1920s", "1930s")
    assert [use.neighbours[0][0] for use in word.sides] == ["c", "f"] and word.expected < 0.1 < 0.8 < word.distance
    assert word.after.quotation.match == "C0" and word.after.quotation.about["year"] >= "1930"
    assert word.after.frequency == sum(row["text"].count("C0") for row in rows[30:])
    assert [(each.word, each.period, each.frequency) for each in result.arrived] == [("radio", "1930s", 90)]
    assert [(each.word, each.elsewhere) for each in result.vanished] == [("wireless", 0)]


def test_speakers_are_the_unit_of_short_periods_that_each_have_only_one_or_two(rows):
    spoken = [row | {"speaker": f"s{(at + 1) // 4}"} for at, row in enumerate(rows)]
    result = drift(spoken, by="year/4", vectors=VECTORS)
    assert (result.unit, result.units) == ("speaker", 11) and "only a difference" not in str(result)


@pytest.mark.parametrize(("between", "is_gathered"), [("\n", True), (" ", False)])
def test_plain_lines_are_shuffled_in_runs_unless_each_is_a_document(tmp_path, between, is_gathered):
    for name, first in {"a": 0, "b": 40}.items():
        texts = (speech(first + at, 200).replace("\n", between) for at in range(40))
        (tmp_path / name).write_text("\n".join(texts))
    result = drift([tmp_path / "a", tmp_path / "b"], corpora=True, vectors=VECTORS)
    assert ("runs of neighbours" in str(result)) == is_gathered


def test_one_document_alone_flags_a_word_only_if_lines_are_shuffled(rows):
    assert not {"a1", "g1"} & flagged(drift(rows, by="year:1930", vectors=VECTORS))
    assert {"a1", "g1"} <= flagged(drift(rows, by="year:1930", vectors=VECTORS, unit="line"))


def test_words_phrases_and_patterns_are_listed_as_asked_and_one_may_be_new(rows):
    new, pattern, phrase = drift(rows, by="year:1930", vectors=VECTORS, words="Radio,c0*,b0 b1").words
    assert np.isnan(new.distance) and not new.flagged and [use.frequency for use in new.periods] == [0, 90]
    assert pattern.flagged and phrase.distance < 0.2 and phrase.after.quotation.match.split() == ["B0", "B1"]


def test_little_memory_gives_the_same_answer(rows, monkeypatch):
    def found():
        return [(each.word, each.distance, each.score) for each in drift(rows, by="year:1930", vectors=VECTORS).words]

    whole = found()
    monkeypatch.setattr(change_in_mentions, "_BYTES_FOR_A_MENTION", 2**40)
    assert found() == whole


def test_by_default_it_builds_one_model_of_all_the_text(cli, in_tmp, rows):
    result = cli(
        "drift", "--corpora", "--by", "year:1930", "--dim", 8, "--cpu", 1, "--json", write_speeches("s.csv", rows)
    )
    first, second = map(json.loads, result.out.splitlines()[:2])
    assert {first["word"], second["word"]} == {"c0", "f0"} and first["flagged"] and first["measure"] == "mentions"
    assert first["distance"] >= second["distance"] and "blend" in result.err


@pytest.mark.parametrize(("cut", "why"), [(1902, "has only 2 documents"), (1903, "divide in only 9 other ways")])
def test_with_too_few_units_words_are_ranked_and_none_is_flagged(rows, cut, why):
    result = drift(rows[:6], by=f"year:{cut}", vectors=VECTORS, min_count=5)
    assert len(result.words) == 20 and not flagged(result) and why in result.too_few and why in str(result)


def test_random_labels_seldom_give_a_flag_however_unequal_the_documents():
    corpus = hw.Corpus([{"text": speech(at, 200 if at < 3 else 20)} for at in range(30)])
    deals = (np.split(np.random.default_rng(seed).permutation(30), [8]) for seed in range(12))
    found = [drift(list(map(corpus.take, deal)), vectors=VECTORS, top=1, restrict=24) for deal in deals]
    assert sum(each.control.flagged > 0 for each in found) <= 2  # At 5%, more has a chance of 2%.


@pytest.mark.parametrize("changed", [0, 20])
def test_the_false_discovery_rate_holds_where_words_move_together(changed):
    random, false_shares, found = np.random.default_rng(0), [], 0
    for _ in range(300):
        scores = random.normal(size=(100, 40)) + random.normal(size=(10, 40)).repeat(10, axis=0)
        scores[:changed, 0] += 6
        flags = scores[:, 0] >= discovery_threshold(scores)
        false_shares.append(flags[changed:].sum() / max(flags.sum(), 1))
        found += flags[:changed].sum()
    assert 0.01 < np.mean(false_shares) < 0.07 and found >= 0.8 * 300 * changed


@given(st.integers(0, 999))
def test_ratios_are_those_of_the_obvious_calculation(seed):
    random = np.random.default_rng(seed)
    means, weights, later = random.normal(size=(9, 4)), random.uniform(1, 5, 9), random.random((6, 9)) < 0.5
    noise = ((means - np.average(means, axis=0, weights=weights)) ** 2).sum(axis=1)
    for ratio, side in zip(difference_ratios(means, weights, later), later, strict=True):
        if 3 <= side.sum() <= 6:
            first, second = (np.average(means[each], axis=0, weights=weights[each]) for each in (side, ~side))
            variance = sum((weights[each] / weights[each].sum()) ** 2 @ noise[each] for each in (side, ~side))
            assert ratio == pytest.approx(((first - second) ** 2).sum() / variance)
        else:
            assert np.isnan(ratio)


@needs("matplotlib")
def test_the_figure_says_which_words_differ(rows, tmp_path):
    drift(rows, by="year:1930", vectors=VECTORS, words="c0,e3,radio").plot(tmp_path / "p.svg")
    assert {"c0: differs beyond chance", "e3: not shown to differ", "1930-1939"} < set(svg_texts(tmp_path / "p.svg"))
