"""Resampling by whole documents, or larger units."""

import json
from collections import Counter
from itertools import islice

import numpy as np
import pytest
from hyperwords.analysis.draws import bootstrap_sample, deals_of_units

from hyperwords.corpus.groups import Units
from tests.reference import periods

FLAGS = ("--preset", "vanilla", "--thr", 5, "--win", 5, "--cpu", 1)
DRIFT = ("drift", "--corpora", *FLAGS, "--top", 2, "--shuffles", 4)


def units(*codes):
    return Units("author", np.arange(len(codes) + 1), np.array(codes), max(codes) + 1)


@pytest.fixture(scope="module")
def table(tmp_path_factory):
    """Party B says c0 for d0. Only its last speech, which is long, says a1 for b1."""
    rows = []
    for at in range(24):
        swap = ("a1", "c0", "d0", "b1") if at == 23 else ("c0", "d0") * (at % 2)
        text = "\n".join(map(" ".join, periods.lines(at, 400 if at == 23 else 60, swap)))
        rows.append({"party": "AB"[at % 2], "author": f"{at % 2}{at // 12}", "at": at, "text": text})
    path = tmp_path_factory.mktemp("units") / "t.jsonl"
    path.write_text("\n".join(map(json.dumps, rows)))
    return path


def objects(result):
    return [json.loads(line) for line in result.out.splitlines()]


def test_a_bootstrap_sample_takes_units_whole():
    generator, drawn = np.random.default_rng(0), Counter()
    for _ in range(300):
        times = np.bincount(bootstrap_sample(units(0, 1, 0, 2), generator), minlength=4)
        assert times[0] == times[2] and times[1:].sum() == 3
        drawn[times[0]] += 1
    assert drawn[0] / 300 == pytest.approx((2 / 3) ** 3, abs=0.08)


@pytest.mark.parametrize(("first", "second", "others"), [(3, 3, 9), (3, 4, 34), (4, 4, 34)])
def test_every_other_way_to_divide_the_units_comes_once(first, second, others):
    real = np.repeat([0, 1], [2 * first, 2 * second])
    deals = list(deals_of_units(units(*np.arange(len(real)) // 2), real, np.random.default_rng(0)))
    assert len({tuple(deal == deal[0]) for deal in [real, *deals]}) == len(deals) + 1 == others + 1
    assert all((deal[::2] == deal[1::2]).all() and deal.sum() == real.sum() for deal in deals)


def test_a_unit_in_two_periods_stays_in_both():
    real = np.array([0, 0, 1, 0, 1, 2])
    deals = np.array(list(islice(deals_of_units(units(0, 0, 0, 1, 2, 3), real, np.random.default_rng(0)), 20)))
    assert {tuple(deal) for deal in deals[:, :3]} == {(0, 0, 1), (1, 1, 0)}
    assert (np.sort(deals[:, 3:]) == [0, 1, 2]).all()


def test_one_document_alone_flags_a_word_only_if_lines_are_shuffled(cli, table):
    def flagged(*flags):
        found = objects(cli(*DRIFT, "--top", 10, "--shuffles", 9, "--json", "--by", "party", *flags, "PPMI", table))
        assert [use["period"] for use in found[0]["periods"]] == ["A", "B"]
        return found[0]["unit"], found[0]["units"], {each["word"] for each in found if each["flagged"]}

    (*by_document, few), (*by_line, many) = flagged(), flagged("--unit", "line")
    assert (by_document, by_line) == (["document", 24], ["line", 23 * 60 + 400])
    assert few & {"a1", "b1", "c0", "d0"} == {"c0", "d0"} and many >= {"a1", "b1", "c0", "d0"}


def test_the_table_names_the_groups_and_the_unit(cli, table):
    lines = cli(*DRIFT, "--by", "party", "--unit", "at", "PPMI", table).out.splitlines()
    assert "party" in lines[0] and lines[-2].endswith("in 4 shuffles of the 24 values of at.")


@pytest.mark.parametrize(
    ("flags", "why"),
    [
        ("--unit author", "A has only 2 values of author, too few"),
        (
            "--where at<6 --shuffles 19 --min-count 5",
            "6 documents are too few for 19 shuffles, as they divide in only 9",
        ),
    ],
)
def test_with_too_few_units_words_are_ranked_and_none_is_flagged(cli, table, flags, why):
    command = (*DRIFT, "--by", "party", *flags.split(), "PPMI", table)
    found = objects(cli(*command, "--json"))
    assert len(found) == 2 and not any(each["flagged"] for each in found) and why in found[0]["too_few"]
    assert why in cli(*command).out


def test_lines_are_not_shuffled_with_documents(cli, table, tmp_path):
    plain = periods.write(tmp_path / "plain.txt", periods.lines(0))
    assert "plain.txt is plain lines" in cli(*DRIFT, "PPMI", table, plain).out


def test_a_group_that_is_too_small_is_left_out(cli, table):
    result = cli(*DRIFT, "--shuffles", 0, "--dim", 8, "--json", "--by", "at:1,12", "SVD", table)
    assert [use["period"] for use in objects(result)[0]["periods"]] == ["1-11", "12-23"]
    assert "0 is left out, as its 480 tokens are too few" in result.err


def test_stability_draws_documents_or_says_that_it_cannot(cli, table):
    command = ("stability", "--method", "ppmi", *FLAGS, "--samples", 2, "--top", 2, table, "a0")
    assert "2 samples of the 24 documents" in cli(*command).out
    result = cli(*command, "--unit", "author", "--json")
    assert objects(result)[0]["unit"] == "line" and "too few to draw from: 4 values of author" in result.err


@pytest.mark.parametrize(("short", "has_control"), [(6, True), (60, False)])
def test_a_deal_that_leaves_too_little_text_is_passed_over(cli, in_tmp, short, has_control):
    """Party A has three documents, and can be built only where one of them is among the four long ones."""
    texts = ["\n".join(map(" ".join, periods.lines(at, 100))) for at in range(4)] + ["a0"] * short
    rows = [{"party": "A" if at in (0, 4, 5) else "B", "text": text} for at, text in enumerate(texts)]
    (in_tmp / "t.jsonl").write_text("\n".join(map(json.dumps, rows)))
    found = objects(cli(*DRIFT, "--shuffles", 9, "--min-count", 5, "--json", "--by", "party", "PPMI", "t.jsonl"))
    assert bool(found[0]["control"]) == has_control != bool(found[0]["too_few"])
