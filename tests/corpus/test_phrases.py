import random
from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import hyperwords as hw
from hyperwords.corpus import adjacent, rewriting
from hyperwords.corpus.function_words import burstiness
from hyperwords.corpus.phrases import CONNECTORS
from hyperwords.corpus.preparation import Preparation
from hyperwords.settings import Runtime
from tests.reference import phrases as reference
from tests.reference.extras import needs
from tests.reference.tokens import decoded, ranked

RUNTIME = Runtime(cpu=2)
RUNS = st.lists(st.sampled_from("abcx"), min_size=1, max_size=3).map(tuple)
LINES = st.lists(st.lists(st.sampled_from("abcde"), min_size=1, max_size=12), min_size=1, max_size=6)
PLANTED = ["new york", "new york city", "bank of england", "lord of the rings", "los angeles police department"]


@pytest.fixture(scope="module")
def lines():
    generator = random.Random(1)
    pieces = [*PLANTED, *(f"w{at}" for at in range(60)), *["the", "of", "and"] * 6]
    return [" ".join(generator.choices(pieces, k=12)).split() for _ in range(600)] + [["rare", "pair"]]


@given(LINES, st.dictionaries(RUNS, RUNS, max_size=5), st.integers(1, 9))
def test_rewriting_agrees_with_the_reference(monkeypatch, lines, rules, size):
    monkeypatch.setattr(rewriting, "_TOKENS_AT_ONCE", size)
    corpus, _ = rewriting.rewrite(hw.Corpus(lines, cpu=1).encoded, rules, RUNTIME)
    expected = [reference.rewritten(line, rules) for line in lines]
    assert decoded(corpus) == expected
    assert list(zip(corpus.words, corpus.counts, strict=True)) == ranked(expected)
    assert corpus.digest == hw.Corpus(expected, cpu=1).digest
    table = {" ".join(old): " ".join(new) for old, new in rules.items()}
    assert [Preparation(replacements=table).tokenize(" ".join(line)) for line in lines] == expected


@given(LINES, st.sets(st.sampled_from("abc")), st.integers(1, 3), st.integers(1, 40))
def test_adjacent_words_are_counted_as_by_the_reference(monkeypatch, lines, connectors, min_count, size):
    monkeypatch.setattr(adjacent, "_keys_at_once", lambda tokens, runtime: size)
    corpus, found, distinct = hw.Corpus(lines, cpu=1), Counter(), 0
    ids = [at for at, word in enumerate(corpus.words) if word in connectors]
    for pairs in adjacent.adjacent_pairs(corpus.encoded, ids, min_count, RUNTIME):
        for first, between, second, count in zip(*pairs[:4], strict=True):
            found[tuple(corpus.words[at] for at in (first, *between, second) if at >= 0)] += count
        distinct += pairs.distinct
    expected = reference.adjacent(lines, connectors)
    assert found == {run: count for run, count in expected.items() if count >= min_count and len(run) <= 4}
    assert distinct == len(expected)


def test_the_planted_phrases_are_found_with_their_counts(lines):
    found = {each.phrase: each.count for each in hw.find_phrases(lines)}
    text = "\n".join(map(" ".join, lines))
    assert {phrase: found[phrase] for phrase in PLANTED} == {phrase: text.count(phrase) for phrase in PLANTED}
    assert found.keys() - PLANTED == {"york city", "los angeles", "angeles police", "police department"}
    assert list(found.values()) == sorted(found.values(), reverse=True)


@needs("gensim")
@pytest.mark.parametrize(("scoring", "ours"), [("npmi", "npmi"), ("default", "mikolov")])
def test_the_scores_of_both_rounds_are_gensims(lines, scoring, ours):
    from gensim.models.phrases import ENGLISH_CONNECTOR_WORDS, Phrases

    def learn(text, scoring, delimiter="_"):
        return Phrases(text, 5, 0.5, scoring=scoring, delimiter=delimiter, connector_words=ENGLISH_CONNECTOR_WORDS)

    assert set(CONNECTORS) == ENGLISH_CONNECTOR_WORDS
    joiner = learn(lines, "npmi")
    second = learn([joiner[line] for line in lines], scoring, delimiter=" ").export_phrases()
    theirs = {phrase.replace(" ", "_"): score for phrase, score in second.items() if "_" in phrase}
    theirs |= learn(lines, scoring).export_phrases()
    found = {each.phrase.replace(" ", "_"): getattr(each, ours) for each in hw.find_phrases(lines)}
    assert found == pytest.approx({phrase: theirs[phrase] for phrase in found})
    assert found.keys() > joiner.export_phrases().keys()


def test_auto_joins_what_is_listed(lines):
    auto, listed = hw.Corpus(lines, phrases="auto"), hw.Corpus(lines, phrases=hw.find_phrases(lines))
    assert auto.digest == listed.digest == hw.Corpus(hw.Corpus(lines), phrases=PLANTED).digest
    assert {word for word in auto.words if "_" in word} == {phrase.replace(" ", "_") for phrase in PLANTED}


def test_documents_keep_their_bounds(tmp_path):
    (tmp_path / "t.csv").write_bytes(b'text,year\n"in new york\ntis new",1\nyork tis,2\nnew york,3\n')
    corpus = hw.Corpus(tmp_path / "t.csv", phrases=["new york"], replace={"tis": "it is"}, cpu=1)
    assert {year: decoded(part) for year, part in corpus.by("year").items()} == {
        "1": [["in", "new_york"], ["it", "is", "new"]],
        "2": [["york", "it", "is"]],
        "3": [["new_york"]],
    }


def test_other_connectors_and_none(lines):
    french = [[{"of": "de"}.get(word, word) for word in line] for line in lines]
    assert "bank de england" in [each.phrase for each in hw.find_phrases(french, connectors="de, la")]
    assert "lord of" in [each.phrase for each in hw.find_phrases(lines, connectors=[])]


def test_a_text_with_no_pairs_has_no_phrases(caplog):
    assert hw.find_phrases(["alone"]) == []
    assert list(hw.Corpus(["of the"], phrases="auto").words) == ["of", "the"]
    assert "found no phrase" in caplog.text


def test_function_words_alone_make_no_phrase():
    """Each chapter has its own subjects, and all share the little words, which go with any of those."""
    draw, lines = random.Random(1), []
    little = ["ol", "ul", "ta", "ne", "ko", "mi", "su", "ra", "ve", "do"] * 3 + ["ek sa"] * 3 + ["ek", "sa"] * 4
    for chapter in range(60):
        subjects = [f"{chapter % 20}word{at}" for at in range(22)] + ["big war"] * (chapter % 20 == 0) * 20
        subjects += ["big", "war"] * (chapter % 20 == 0) * 25
        lines += [" ".join(draw.choices([*little, *subjects, "common nations"], k=20)).split() for _ in range(40)]
    found = {each.phrase for each in hw.find_phrases(lines, threshold=0.25)}
    assert {"big war", "common nations"} <= found and "ek sa" not in found
    assert "ek sa" in {each.phrase for each in hw.find_phrases([["ek", "sa", f"w{at}"] for at in range(99)])}


@given(LINES)
def test_burstiness_agrees_with_numpy(lines):
    corpus = hw.Corpus(lines, cpu=1)
    tokens = np.concatenate(lines)
    gaps = [np.diff(np.flatnonzero(tokens == word), prepend=-1) for word in corpus.words]
    expected = [np.log(len(tokens) / len(each)) - np.log(each).mean() - np.euler_gamma for each in gaps]
    assert burstiness(corpus.counts, corpus.ids) == pytest.approx(expected, abs=1e-5)
