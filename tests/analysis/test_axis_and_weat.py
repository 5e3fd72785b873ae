import json
from itertools import combinations
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import hyperwords as hw
from hyperwords.analysis import association, axis, weat
from tests.reference import parties
from tests.reference.extras import needs
from tests.reference.parties import read_sheet, some, svg_texts, unit

WAR, PEACE = some("war"), some("peace")


def test_a_projection_is_the_cosine_with_the_difference_of_the_poles_means(vectors):
    words = ["peace9", "trade1", "war9"]
    direction = unit(unit(vectors[WAR]).mean(axis=0) - unit(vectors[PEACE[:3]]).mean(axis=0))
    found = axis(vectors, WAR, ",".join(PEACE[:3]), words)
    assert [each.word for each in found.words] == words[::-1]
    assert [each.projection for each in found.words] == pytest.approx(unit(vectors[words[::-1]]) @ direction, abs=1e-6)
    assert [each.interval[0] > 0 for each in found.words] == [True, False, False] and found.words[2].interval[1] < 0
    assert found.agreement > 0.8 and not found.misfits


def test_the_extremes_leave_out_the_poles_and_rare_words(vectors):
    others = [word for word in parties.WORDS if word not in WAR + PEACE]
    ranked = [each.word for each in axis(vectors, WAR, PEACE, others).words]
    assert [each.word for each in axis(vectors, WAR, PEACE, top=7).words] == ranked[:7] + ranked[-7:]
    assert min(each.count for each in axis(vectors, WAR, PEACE, top=20, min_count=300).words) == 300


def test_poles_that_do_not_agree_say_so(vectors):
    assert axis(vectors, [*WAR, "peace9"], PEACE).misfits == ["peace9"]
    found = axis(vectors, ["war0", "peace0", "trade0"], ["war1", "peace1", "trade1"], ["war9"])
    assert found.agreement == 0 and found.words[0].interval[0] < 0 < found.words[0].interval[1]
    alone = axis(vectors, "war0", PEACE, "war9")
    assert alone.agreement is alone.words[0].interval is None


@pytest.mark.parametrize("paired", [False, True])
def test_intervals_cover_the_projection_on_the_true_axis(paired):
    random, covered, widths = np.random.default_rng(0), [], []
    for _ in range(200):
        poles = np.repeat(np.eye(2, 30), 5, axis=0) + random.normal(0, 0.2, (10, 30))
        poles += paired * np.tile(random.normal(0, 0.2, (5, 30)), (2, 1))  # What the two words of a pair share
        word = np.eye(30)[0] + random.normal(0, 0.2, 30)
        (found,) = axis(hw.WordVectors.of([*WAR, *PEACE, "w"], [*poles, word]), WAR, PEACE, "w", paired=paired).words
        covered.append(found.interval[0] <= unit(word)[:2] @ [1, -1] / np.sqrt(2) <= found.interval[1])
        widths.append(found.interval[1] - found.interval[0])
    assert np.mean(covered) >= 0.92 and np.mean(widths) < 0.55


def test_a_pair_that_lacks_a_word_is_dropped_whole(vectors):
    found = axis(vectors, ["war0", "zzz", "war2"], PEACE[:3], "war9", paired=True)
    assert (found.first, found.second, found.missing) == (["war0", "war2"], ["peace0", "peace2"], ["zzz"])


def test_weat_agrees_with_its_definition(vectors):
    x, y = ["trade0", "war8", "trade2", "the1"], ["trade3", "the0", "peace7"]
    scores = unit(vectors[x + y]) @ (unit(vectors[WAR]).mean(axis=0) - unit(vectors[PEACE]).mean(axis=0))
    differences = [2 * scores[[*split]].sum() - scores.sum() for split in combinations(range(7), 4)]
    found = weat(vectors, x, y, WAR, PEACE)
    assert found.effect_size == pytest.approx((scores[:4].mean() - scores[4:].mean()) / scores.std(ddof=1), abs=1e-5)
    assert (found.p, found.exact, found.splits) == (np.mean(differences >= differences[0]), True, 35)


@given(st.lists(st.integers(-9, 9), min_size=2, max_size=9), st.data())
def test_every_split_is_tried_once(values, data):
    size = data.draw(st.integers(1, len(values) - 1))
    assert sorted(association._all_sums(np.array(values, float), size)) == sorted(map(sum, combinations(values, size)))


def test_random_splits_come_near_the_exact_p_and_never_give_zero(vectors, monkeypatch):
    lists = some("trade", 8), some("the", 8), WAR, PEACE
    exact = weat(vectors, *lists)
    monkeypatch.setattr(association, "MOST_EXACT_SPLITS", 0)
    sampled = weat(vectors, *lists)
    assert not sampled.exact and sampled.p == pytest.approx(exact.p, abs=0.005)
    assert weat(vectors, some("war", 12), some("peace", 12) + some("trade", 12), WAR, PEACE).p == 1 / 100_000


def test_sparse_vectors_serve_as_dense_ones_do():
    sparse = hw.fit([row["text"] for row in parties.speeches()], "ppmi", thr=1)
    dense = hw.WordVectors.of(sparse.index_to_key, sparse.vectors.toarray())
    for found, expected in zip(axis(sparse, WAR, PEACE).words, axis(dense, WAR, PEACE).words, strict=True):
        assert (found.word, found.interval) == (expected.word, pytest.approx(expected.interval, abs=1e-5))


@pytest.mark.usefixtures("files")
class TestCommands:
    def test_a_missing_word_is_reported_and_never_scored(self, cli):
        clean = cli("axis", "--json", "VECTORS", "v.txt", "war0,war1", "peace0,peace1", "war5")
        result = cli("axis", "--json", "-q", "v.txt", "War0, war1,war1,zzz", "peace0,peace1", "war5,yyy")
        assert json.loads(result.out) == json.loads(clean.out) | {"missing": ["zzz", "yyy"]}
        assert "'zzz'" in result.err and "'yyy'" in result.err

    def test_weat_prints_one_object_and_writes_a_table(self, cli):
        Path("x.txt").write_text("war6\nwar7\nwar8\n")
        line = "weat", "v.txt", "x.txt", "peace6,peace7,peace8", "war0,war1", "peace0,peace1"
        found = json.loads(cli(*line, "--json").out)
        assert found["p"] == 1 / 20 and found["effect_size"] > 1.5
        assert "p = 0.05: 1 of all 20 splits" in cli(*line, "-o", "w.tsv").out
        rows = read_sheet("w.tsv", "\t")
        assert [row["target"] for row in rows] == [*"XXXYYY"]
        assert float(rows[0]["effect_size"]) == pytest.approx(found["effect_size"])

    @needs("matplotlib")
    def test_words_stay_text_in_tables_and_figures(self, cli):
        odd = ["=1+1", "$x^$", "<b>", 'a"b', "\x1b[0m"]
        parties.write_vectors("odd.txt", parties.WORDS[: -len(odd)] + odd)
        out = cli("axis", "odd.txt", "war0,war1", "peace0,peace1", ",".join(odd), "-o", "a.csv", "--plot", "a.svg").out
        assert "\x1b" not in out
        rows = read_sheet("a.csv")
        assert {row["word"] for row in rows} == {"'=1+1", "$x^$", "<b>", 'a"b', "\\x1b[0m"}
        assert all(float(row["low"]) < float(row["projection"]) < float(row["high"]) for row in rows)
        assert set(svg_texts("a.svg")) > set(odd[:4])
        cli("weat", "odd.txt", ",".join(odd[:2]), ",".join(odd[2:]), "war0", "peace0", "--plot", "w.pdf")
        assert Path("w.pdf").read_bytes().startswith(b"%PDF")

    @pytest.mark.parametrize(
        ("line", "code", "said"),
        [
            ("axis v.txt wra0 peace0", 1, "lacks 'wra0'; did you mean war0"),
            ("axis v.txt war0,war1 war1,peace0", 1, "both have 'war1'"),
            ("axis v.txt war.txt peace0", 1, "no such file"),
            ("axis --paired v.txt war0,war1 peace0", 2, "same length"),
            ("axis --top 0 v.txt war0 peace0", 2, "--top must be a whole number"),
            ("weat v.txt war0,zzz peace0,peace1 war2 peace2", 1, "X needs 2 or more words and has 1"),
        ],
    )
    def test_bad_input_gets_one_line(self, cli, line, code, said):
        result = cli(*line.split(), code=code)
        assert said in result.error and not result.out
