import json

import numpy as np
import pytest

import hyperwords as hw
from hyperwords.analysis import mentions, senses
from hyperwords.analysis.contexts import WeightedContexts
from hyperwords.analysis.mentions import Mentions, sampled_mentions
from hyperwords.analysis.sense_clusters import adjusted_rand
from hyperwords.errors import InputError
from tests.reference.extras import needs
from tests.reference.parties import read_sheet, svg_texts, unit, write_speeches, write_vectors

WORDS = [f"{topic}{number}" for topic in ("money", "river", "tilt", "the") for number in range(40)]
MATRIX = np.eye(4, 50).repeat(40, axis=0) + np.random.default_rng(0).normal(0, 0.1, (160, 50))
WORDS, MATRIX = [*WORDS, "bank"], np.vstack([MATRIX, np.eye(3, 50).sum(axis=0)])
VECTORS = hw.WordVectors.of(WORDS, MATRIX)


def sentences(**sizes):
    """The senses follow each other in time."""
    random, rows = np.random.default_rng(1), []
    for topic in np.repeat(list(sizes), list(sizes.values())).tolist():
        words = [f"{name}{random.integers(40)}" for name in random.choice([topic, "the"], 16)]
        text = " ".join([*words[:8], "Bank,", *words[8:]])
        rows.append({"topic": topic, "year": 1900 + len(rows) // 10, "text": text})
    return rows


@pytest.mark.parametrize(
    "sizes", [{"money": 300}, {"money": 285, "river": 15}, {"money": 150, "river": 100, "tilt": 50}]
)
def test_the_senses_are_found_with_no_number_given_and_a_twentieth_is_not_lost(sizes):
    result = senses(VECTORS, sentences(**sizes), "bank")
    assert [each.mentions for each in result.senses] == pytest.approx(list(sizes.values()), abs=2)
    for sense, topic in zip(result.senses, sizes, strict=True):
        assert any(word.startswith(topic) for word in sense.words) and sense.recurs > 0.7
        assert [(each.match, each.about["topic"]) for each in sense.quotations] == [("Bank", topic)] * 3


def test_the_command_gives_shares_by_group_and_a_row_for_each_mention(cli, in_tmp):
    rows = [*sentences(money=130, river=70), {"topic": "none", "year": 1919, "text": "An unknown bank."}]
    files = write_vectors("v.txt", WORDS, MATRIX), write_speeches("s.csv", rows)
    found = json.loads(cli("senses", "--json", "--by", "year/10", "-o", "rows.csv", *files, "ban*").out)
    shares = [(each["group"], each["sense"], each["share"]) for each in found["groups"]]
    assert shares == [("1900s", 1, 1), ("1910s", 1, 0.3), ("1900s", 2, 0), ("1910s", 2, 0.7)]
    assert all(each["interval"][0] <= each["share"] <= each["interval"][1] for each in found["groups"])
    written = [(row["topic"], row["sense"]) for row in read_sheet("rows.csv")]
    assert written == [("money", "1")] * 130 + [("river", "2")] * 70 + [("none", "")]


def test_mentions_that_are_too_many_to_hold_give_the_same_senses(monkeypatch):
    rows = sentences(money=60, river=40)
    whole = list(senses(VECTORS, rows, "bank"))
    monkeypatch.setattr(mentions, "_HELD_AT_ONCE", 7)
    assert list(senses(VECTORS, rows, "bank")) == whole


def test_a_passage_that_is_repeated_makes_no_sense_of_its_own():
    rows = sentences(money=100, river=1)
    assert len(senses(VECTORS, rows + rows[-1:] * 30, "bank").senses) == 1


def test_one_mention_has_one_sense_and_one_with_no_context_is_an_error():
    result = senses(VECTORS, sentences(money=1), "bank")
    assert result.senses[0].share == 1 and np.isnan(result.senses[0].recurs) and "So few mentions" in str(result)
    with pytest.raises(InputError, match="no word near bank has a vector"):
        senses(VECTORS, ["an unknown bank", "money1 money2"], "bank")


@needs("matplotlib")
def test_the_figure_names_each_sense(tmp_path):
    result = senses(VECTORS, sentences(money=130, river=70), "bank", by="year/5")
    assert {each.name for each in result.senses} < set(svg_texts(result.plot(tmp_path / "p.svg")))


def test_a_mention_is_the_weighted_sum_of_its_context():
    lines = np.random.default_rng(0).choice([*WORDS[::20], "unknown"], (20, 7)).tolist()
    corpus = hw.Corpus(lines)
    contexts = WeightedContexts(VECTORS, corpus, 3)
    weighted = {
        corpus.words[at]: row for at, row in zip(contexts.ids, contexts.table * contexts.weights[:, None], strict=True)
    }
    expected = [
        sum(
            max(1 - (abs(near - at) - 1) / 3, 0) * weighted.get(word, np.zeros(50)) * (word != own)
            for near, word in enumerate(line)
        )
        for line in lines
        for at, own in enumerate(line)
    ]
    every = Mentions.joined(sampled_mentions(corpus, np.ones(len(corpus.counts))))
    np.testing.assert_allclose(contexts.vectors(contexts.around(every)), unit(np.array(expected)), atol=1e-5)


@needs("sklearn")
def test_the_adjusted_rand_index_is_that_of_scikit_learn():
    from sklearn.metrics import adjusted_rand_score

    for first, second in np.random.default_rng(0).integers(3, size=(20, 2, 9)):
        assert adjusted_rand(first, second) == pytest.approx(adjusted_rand_score(first, second))
