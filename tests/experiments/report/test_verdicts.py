"""How often the report is wrong, and what it says when it cannot know, on made-up runs whose truth is known."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from hyperwords.corpus2vectors import METHOD, PRESET
from hyperwords.evaluation.measures import accuracy
from hyperwords.evaluation.significance import (
    ERROR_RATE,
    jackknife_variance,
    jackknife_weights,
    margin,
    variance_of_mean,
)
from hyperwords.experiments.configuration import Configuration
from hyperwords.experiments.grid import load_grid
from hyperwords.experiments.report import advice, claims
from hyperwords.experiments.report.items import split
from hyperwords.experiments.report.scoreboard import Scoreboard, best_of, cross_validate
from hyperwords.experiments.report.verdicts import clear_winner, compare
from hyperwords.rendering.elements import Code, Notice
from hyperwords.settings import Settings, preset
from scripts.bench.verdicts import Dealer, verdicts
from tests.reference.made_up_results import first_right, made_up, prose, seeded, tables

QUESTIONS = {"questions": ("analogy", 1000)}


def noisy_runs(count, skill, seed):
    """Each seed lifts or lowers all of a run's items together, which no resampling of the items can see."""
    random = np.random.default_rng(seed)

    def values(*_):
        return {"add": random.random(1000) < skill + random.normal(0, 0.04)}

    return made_up(seeded([Configuration("sgns", Settings())], range(count)), QUESTIONS, values)


@pytest.fixture(scope="module")
def pool():
    return noisy_runs(300, 0.5, seed=1)


@pytest.mark.parametrize("seeds", [1, 3])
def test_grids_that_differ_only_in_their_seeds_rarely_get_a_verdict(pool, seeds):
    dealer, grids = Dealer(pool), 15
    false = sum(bool([*verdicts(dealer.board(seeds, pool.runs))]) for _ in range(grids))
    assert stats.binomtest(false, grids).proportion_ci().low <= ERROR_RATE


def test_a_real_difference_is_found(pool):
    worse, dealer = noisy_runs(30, 0.05, seed=2).runs, Dealer(pool)
    found = [
        "Tuning beat the defaults of SGNS." in verdicts(dealer.board(5, pool.runs, worse), [advice]) for _ in range(10)
    ]
    assert sum(found) >= 9


@pytest.mark.parametrize("tried", [1, 20])
def test_one_comparison_keeps_its_risk_however_many_configurations_one_side_tried(pool, tried):
    dealer, risk, trials = Dealer(pool), 0.2, 100
    false = 0
    for _ in range(trials):
        board = dealer.board(3, pool.runs)
        alone, *others = board.candidates
        sides = (cross_validate(own, board.deciding) for own in (others[:tried], [alone]))
        false += compare(*sides, risk).is_clear
    assert 0 < false <= stats.binom.ppf(0.975, trials, risk)


@given(
    st.lists(st.integers(0, 100), min_size=2, max_size=6, unique=True),
    st.lists(st.integers(0, 100), min_size=2, max_size=6),
)
def test_the_margin_over_seeds_alone_is_welchs(first, second):
    first, second = np.array(first, float), np.array(second, float)
    welch = stats.ttest_ind_from_stats(
        *(value for each in (first, second) for value in (each.mean(), each.std(ddof=1), len(each))), equal_var=False
    )
    found = margin([variance_of_mean(first), variance_of_mean(second)], welch.pvalue / 2)
    assert found == pytest.approx(abs(first.mean() - second.mean()), abs=1e-4)


def test_the_jackknife_gives_the_binomial_variance_and_counts_a_unit_once():
    right, units = np.arange(80) < 20, np.arange(80).repeat(7)
    assert jackknife_variance(accuracy(right[units])(jackknife_weights(units))) == pytest.approx((0.25 * 0.75 / 79, 79))


@pytest.mark.parametrize(
    ("method", "settings", "seeds", "verdict"),
    [
        ("svd", {}, [1], "holds"),
        ("svd", {"sub": 1e-4, "sub_weight": True}, [1], "holds"),
        ("svd", {"dyn": True}, [1], "needs more seeds"),
        ("ppmi", {"sub": 1e-4}, [1], "needs more seeds"),
        ("sgns", {}, [1], "needs more seeds"),
        ("sgns", {}, [1, 2], "holds"),
    ],
)
def test_one_seed_settles_a_claim_only_where_the_seed_changes_nothing(method, settings, seeds, verdict):
    configurations = seeded([Configuration(method, Settings(cds=cds, **settings)) for cds in (1, 0.75)], seeds)
    results = made_up(configurations, QUESTIONS, lambda each, _: first_right(int(1200 - 800 * each.settings.cds), 1000))
    board, is_settled = Scoreboard(results), verdict == "holds"
    (_, cell), _ = tables(claims.elements(board))["Do they hold here?"]
    assert cell.startswith(f"{verdict}|: |+0.200") and ("one seed" not in cell) == is_settled
    assert bool([*verdicts(board)]) == is_settled
    assert ("only one seed" not in prose(advice.elements(board))) == is_settled


def test_the_remedy_for_one_seed_works_where_a_method_has_seeds_of_its_own():
    typed = {"sub": 1e-4, "win": 2, "cds": 1, "neg": 1, "w_plus_c": False}
    results = made_up(load_grid("quick", typed).configurations, QUESTIONS, lambda *_: first_right(500, 1000))
    (notice,) = (each for each in advice.elements(Scoreboard(results)) if isinstance(each, Notice))
    (flag,) = (piece for piece in notice.text if isinstance(piece, Code))
    mended = load_grid("quick", typed, flag.split("'")[1]).configurations
    assert len(mended) == 3 * len({each.without_seed() for each in mended}) > len(results.runs)


def test_seeds_that_disagree_outweigh_items_that_agree():
    def values(each, _):
        return first_right(
            {"svd": [0, 500, 500, 500], "sgns": [0, 400, 600, 800]}[each.method][each.settings.seed], 1000
        )

    board = Scoreboard(
        made_up(seeded([Configuration(each, Settings()) for each in ("svd", "sgns")]), QUESTIONS, values)
    )
    assert "SGNS cannot be told apart from SVD" in prose(advice.elements(board))


@pytest.mark.parametrize(("size", "is_clear"), [(5, False), (40, True)])
def test_a_handful_of_items_that_all_agree_prove_nothing(size, is_clear):
    configurations = [Configuration(method, Settings()) for method in ("svd", "ppmi")]
    results = made_up(
        configurations, {"few": ("analogy", size)}, lambda each, _: {"add": np.full(size, each.method == "svd")}
    )
    board = Scoreboard(results)
    assert bool(clear_winner([best_of([each], board.headline) for each in board.candidates], ERROR_RATE)) == is_clear


@pytest.mark.parametrize("rule", ["add", "mul"])
def test_the_rule_for_analogies_is_chosen_like_a_setting(rule):
    def values(each, _):
        right = {"svd": {"add": 400, "mul": 400} | {rule: 700}, "ppmi": {"add": 500, "mul": 500}}[each.method]
        return {metric: np.arange(1000) < count for metric, count in right.items()}

    board = Scoreboard(made_up([Configuration(each, Settings()) for each in ("ppmi", "svd")], QUESTIONS, values))
    said = prose(advice.elements(board))
    assert said.startswith(f"Use SVD, and 3Cos{rule.title()} for analogies") and "about 0.700" in said


def test_the_rule_is_scored_on_the_half_that_did_not_choose_it():
    first = split(np.ones(1000, bool), np.arange(1000))[1] > 0
    results = made_up([Configuration("svd", Settings())], QUESTIONS, lambda *_: {"add": first, "mul": ~first})
    assert "Its mean score is 0.000" in prose(advice.elements(Scoreboard(results)))


@pytest.mark.parametrize(
    ("tuned", "said"),
    [
        (700, "Tuning beat the defaults of SGNS. Held out, it scores 0.700 against 0.500 with no flags"),
        (503, "Tuning did not clearly beat the defaults of SGNS."),
        (300, "Tuning found nothing better than the defaults of SGNS"),
    ],
)
def test_the_advice_says_whether_tuning_beat_the_defaults(tuned, said):
    defaults = preset("recommended", "sgns", clean=False)
    configurations = seeded([Configuration("sgns", replace(defaults, win=win)) for win in (2, defaults.win)])
    results = made_up(
        configurations, QUESTIONS, lambda each, _: first_right(tuned if each.settings.win == 2 else 500, 1000)
    )
    assert said in prose(advice.elements(Scoreboard(results)))


def test_quick_has_what_a_user_gets_with_no_flags_and_seeds_wherever_they_matter():
    board = Scoreboard(made_up(load_grid("quick").configurations, QUESTIONS, lambda *_: first_right(500, 1000)))
    for method in (METHOD, "sgns"):
        assert Configuration(method, preset(PRESET, method)) in [each.configuration for each in board.candidates]
    assert {(each.is_random, len(each.runs)) for each in board.candidates} == {(True, 3), (False, 1)}
