import json
from itertools import permutations
from pathlib import Path

import numpy as np
import pytest
from scipy.stats import spearmanr

from hyperwords.analysis.comparison import compare, holm
from hyperwords.evaluation.tasks import SimilarityTask
from hyperwords.vectors.word_vectors import WordVectors
from tests.reference.vectors import text_file, unit

WORDS = [f"w{row}" for row in range(200)]
TRUTH = unit(np.random.default_rng(0).normal(size=(200, 16)))
TASK = SimilarityTask("pairs", list(zip(WORDS[:100], WORDS[100:], strict=True)), (TRUTH[:100] * TRUTH[100:]).sum(1))


def noisy(noise, seed=1, words=200):
    return WordVectors.of(WORDS[:words], (TRUTH + np.random.default_rng(seed).normal(0, noise, TRUTH.shape))[:words])


@pytest.fixture
def files(in_tmp):
    for name, model in {"good": noisy(0.02), "bad": noisy(0.5), "few": noisy(0, words=105)}.items():
        Path(name).write_bytes(text_file(model.words, model.unit))
    Path("pairs").write_text("".join(f"{x} {y} {gold}\n" for (x, y), gold in zip(TASK.pairs, TASK.gold, strict=True)))
    Path("short").write_text("a b c d\na b c d\na b c\n")
    Path("broken").write_text("w1 w2 1\nw1 w3 x\nw1 w4 2\n")


def test_a_model_does_not_differ_from_itself():
    found = compare(noisy(0.2), noisy(0.2), [TASK])
    (score,) = found.scores
    assert (score.difference, score.interval, score.p_value, score.better) == (0, (0, 0), 1, None)
    assert (found.overlap, found.disagreements) == (1, [])


def test_a_planted_difference_is_found_on_the_items_that_both_cover():
    good, bad = noisy(0.02), noisy(0.5, words=180)
    (score,), (mirrored,) = compare(good, bad, [TASK]).scores, compare(bad, good, [TASK]).scores
    expected = [
        spearmanr([each.similarity(*pair) for pair in TASK.pairs[:80]], TASK.gold[:80])[0] for each in (good, bad)
    ]
    assert [score.first, score.second] == pytest.approx(expected) and (score.covered, score.total) == (80, 100)
    assert 0 < score.interval.low < score.difference == pytest.approx(expected[0] - expected[1])
    assert (score.better, mirrored.better, mirrored.p_value) == ("first", "second", score.p_value)


def test_equally_good_models_are_seldom_told_apart():
    scores = [compare(noisy(0.15, seed), noisy(0.15, seed + 100), [TASK]).scores[0] for seed in range(1, 41)]
    assert sum(score.better is not None for score in scores) <= 5  # 2 are expected, and 6 or more 1 time in 70.


def test_the_questions_that_ask_for_one_pair_count_as_one_piece_of_evidence(tmp_path):
    """One model lacks the relation for 2 pairs of 24. That is 46 questions, but only two facts."""
    stems, relation = np.eye(49)[:24], np.eye(49)[48]
    words = [f"{side}{pair}" for side in "ab" for pair in range(24)]
    whole = np.vstack([stems, stems + relation])
    flawed = whole.copy()
    flawed[-2:] = np.eye(49)[24:26] - relation / 9
    (tmp_path / "set").write_text("".join(f"a{x} b{x} a{y} b{y}\n" for x, y in permutations(range(24), 2) if x < 22))
    add, mul = compare(WordVectors.of(words, whole), WordVectors.of(words, flawed), [tmp_path / "set"]).scores
    assert (add.metric, mul.metric, add.first) == ("add", "mul", 1)
    assert add.difference == pytest.approx(44 / add.covered) and add.interval.low == 0 and add.better is None


def test_holm():
    assert holm([0.04, 0.01, 0.03, 0.6]) == pytest.approx([0.09, 0.04, 0.09, 0.6])
    assert holm([0.9, 0.8]) == [1, 1] and holm([]) == []
    (alone,) = compare(noisy(0.1), noisy(0.12, 2), [TASK]).scores
    assert (
        compare(noisy(0.1), noisy(0.12, 2), [TASK] * 2).scores[0].p_value == min(1, 2 * alone.p_value) > alone.p_value
    )


def test_swapped_words_disagree_most():
    swapped = TRUTH.copy()
    swapped[[7, 90]] = TRUTH[[90, 7]]
    first = WordVectors.of(WORDS, TRUTH)
    found = compare(first, WordVectors.of(WORDS, swapped), top=2).disagreements
    assert {each.word for each in found} == {"w7", "w90"} and found[0].only_first == found[1].only_second
    assert set(found[0].only_first) <= {word for word, _ in first.most_similar(found[0].word, topn=50)}


def test_only_the_most_frequent_words_are_compared_where_those_are_known():
    found = compare(noisy(0), noisy(0), words=60)
    assert (found.words, found.neighbours) == (60, 30)
    alphabetical = WordVectors.of(sorted(WORDS), TRUTH)
    assert compare(alphabetical, alphabetical, words=120).words == 200


def test_the_table_and_the_json_say_the_same(cli, files):
    words = ("VECTORS", "bad", "VECTORS", "good", "pairs")
    found, lines = json.loads(cli("compare", "--json", *words).out), cli("compare", *words).out.splitlines()
    (score,) = found["scores"]
    assert lines[:2] == [f"first    {found['first']}", "second   VECTORS good"]
    assert "{:+.3f} to {:+.3f}".format(*score["interval"]) in lines[4]
    assert lines[4].endswith("second") and score["better"] == "second"
    assert [line.split()[0] for line in lines[-10:]] == [each["word"] for each in found["disagreements"]]


def test_each_model_may_have_load_flags_of_its_own(cli, files):
    def scores(*flags):
        (score,) = json.loads(cli("compare", "--json", *flags, *["VECTORS", "bad"] * 2, "pairs").out)["scores"]
        return score["first"], score["second"]

    (plain, _), (by_column, _) = scores(), scores("--nrm", "both")
    assert plain != by_column
    assert scores("--second", "--nrm both") == scores("--nrm", "both", "--first", "--nrm row") == (plain, by_column)


@pytest.mark.parametrize(
    ("words", "code", "said"),
    [
        (["pairs"], 1, "both cover 5 of 100 items"),
        (["--neighbours", 60], 1, "share 105 of their words, and at least 120"),
        (["--words", 15], 2, "raise --words to 20"),
        (["broken"], 1, "line 2: expected a score"),
        (["short"], 1, "short, line 3"),
        (["bruni_man"], 1, "did you mean bruni_men"),
        (["gogle"], 1, "did you mean google"),
        (["--first", "--dim 1"], 2, "--first takes load flags"),
        (["--second", "'"], 2, "--second takes load flags"),
        (["--second", "--nrm rows"], 2, "--nrm must be one of"),
    ],
)
def test_refusals(cli, files, words, code, said):
    result = cli("compare", "VECTORS", "good", "VECTORS", "few", *words, code=code)
    assert said in result.error and not result.out
