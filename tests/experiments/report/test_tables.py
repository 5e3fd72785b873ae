"""The report's arithmetic, on results whose answers are known."""

from dataclasses import replace

import numpy as np
import pytest

from hyperwords.evaluation.significance import ERROR_RATE
from hyperwords.experiments.configuration import Configuration
from hyperwords.experiments.grid import load_grid
from hyperwords.experiments.report import advice, claims, effects, levy, problems, song, trust
from hyperwords.experiments.report.items import split
from hyperwords.experiments.report.scoreboard import Column, Scoreboard, best_of, by_method
from hyperwords.experiments.report.verdicts import compare
from hyperwords.experiments.results import Run
from hyperwords.rendering.elements import Command, Strong
from hyperwords.settings import Settings, preset
from tests.reference.extras import needs
from tests.reference.made_up_results import first_right, made_up, plain, prose, rho_of_swaps, seeded, tables, with_swaps

QUESTIONS = {"questions": ("analogy", 100)}


def points(configuration):
    """Each setting adds its own amount, so that every table can be worked out in the head."""
    each, method = configuration.settings, configuration.method
    return (
        {"ppmi": 40, "svd": 50, "sgns": 60, "glove": 30, "cbow": 20}[method]
        + {2: 0, 5: 2, 10: 1}[each.win]
        + 3 * each.dyn
        - 4 * (each.sub > 0)
        + {1: 0, 5: 5, 15: 6}[each.k] * (1 if method == "sgns" else -1)
        + 7 * (each.cds < 1)
        + each.w_plus_c
        + ({0: 0, 0.5: 2, 1: -9}[each.eig] if method == "svd" else 0)
    )


@pytest.fixture(scope="module")
def board():
    def values(each, task):
        return first_right(points(each)) if task == "questions" else with_swaps((80 - points(each)) // 3, 50)

    tasks = {"pairs": ("similarity", 50)} | QUESTIONS
    return Scoreboard(made_up(load_grid("levy2015").configurations, tasks, values))


@pytest.fixture(scope="module")
def levys(board):
    return {title.split(".")[0]: rows for title, rows in tables(levy.elements(board)).items()}


def mul(rows):
    return [f"{row[0]} {row[-1]}" for row in rows]


def test_tables_2_and_3_find_their_settings(levys):
    assert mul(levys["Table 2"]) == ["PPMI 0.400", "SVD 0.500", "SGNS 0.600", "GloVe 0.300"]
    assert levys["Table 2"][0] == ["PPMI", f"{rho_of_swaps(13, 50):.3f}", "0.300", "0.400"]
    assert mul(levys["Table 3"]) == ["PPMI 0.410", "SVD 0.510", "SGNS 0.710", "GloVe 0.290", "CBOW 0.210"]


def test_weighted_windows_are_not_vanilla():
    configurations = [Configuration("ppmi", Settings(weight=weight)) for weight in ("none", "harmonic")]
    results = made_up(configurations, QUESTIONS, lambda each, _: first_right(50 + (each.settings.weight == "none")))
    assert tables(levy.elements(Scoreboard(results)))["Table 2. The vanilla settings"] == [["PPMI", "0.410", "0.510"]]


def test_table_4_takes_the_best_at_window_2(levys):
    assert mul(levys["Table 4"]) == ["PPMI 0.500", "SVD 0.630", "SGNS 0.770", "GloVe 0.340", "CBOW 0.210"]
    assert [row[1] for row in levys["Table 4"]] == ["24", "144", "48", "8", "1"]


@pytest.mark.parametrize(("right", "bold"), [(52, []), (90, ["SGNS"])])
def test_only_a_clear_winner_is_bold(right, bold):
    configurations = seeded([Configuration(method, Settings(eig=0)) for method in ("ppmi", "svd", "sgns")])
    scores = {"ppmi": 10, "svd": 50, "sgns": right}
    results = made_up(configurations, QUESTIONS, lambda each, _: first_right(scores[each.method]))
    _, vanilla = levy.elements(Scoreboard(results))
    assert [plain(row[0]) for row in vanilla.rows if isinstance(row[-1], Strong)] == bold


def test_table_5_tunes_each_window_apart():
    configurations = [Configuration("svd", Settings(win=win, eig=eig)) for win in (2, 5) for eig in (1, 0)]
    results = made_up(configurations, QUESTIONS, lambda each, _: first_right(points(each)))
    assert tables(levy.elements(Scoreboard(results)))["Table 5. Tuned by cross-validation"] == [
        ["2", "SVD", "2", "0.400", "0.500"],
        ["5", "SVD", "2", "0.420", "0.520"],
    ]


def test_each_claim_gets_its_lead_and_a_verdict():
    grid, tasks = (
        load_grid("levy2015", {"dyn": False, "sub": 0}, "seeds = [1, 2]").configurations,
        {"questions": ("analogy", 1000)},
    )
    results = made_up(grid, tasks, lambda each, _: first_right(10 * points(each), 1000))
    (rows,) = tables(claims.elements(Scoreboard(results))).values()
    found = {claim: "".join(cell.split("|")[:3]) for claim, cell in rows}
    assert found["Smoothing helps PPMI"] == "holds: +0.070"
    assert found["eig = 1 hurts SVD"] == "holds: +0.110"
    assert found["Shifting hurts SVD"] == "holds: +0.050"
    assert found["SGNS likes many negatives"] == "holds: +0.060"
    assert found["SVD prefers a window of 2"] == "too close to call: -0.020"
    assert found["SGNS beats GloVe"] == "holds: +0.430"
    assert found["3CosMul beats 3CosAdd for SVD"] == "too close to call: +0.010"


def test_a_small_lead_is_too_close_and_a_claim_with_no_data_is_left_out():
    configurations = [Configuration("ppmi", Settings(cds=cds)) for cds in (1, 0.75)]
    results = made_up(configurations, QUESTIONS, lambda each, _: first_right(50 + (each.settings.cds < 1)))
    (rows,) = tables(claims.elements(Scoreboard(results))).values()
    assert [claim for claim, _ in rows] == ["Smoothing helps PPMI", "3CosMul beats 3CosAdd for PPMI"]
    assert rows[0][1].startswith("too close to call|: |+0.010|")


def test_table_6_is_svd_by_window_and_eig(levys):
    swaps = {"--win 2": (10, 9, 13), "--win 5": (9, 8, 12), "--win 10": (9, 9, 12)}
    assert levys["Table 6"] == [[win, *(f"{rho_of_swaps(n, 50):.3f}" for n in own)] for win, own in swaps.items()]


def test_table_7_counts_the_winners_values(board):
    def values(each, task):
        return first_right(points(each) + 5 * (task == "wide" and each.settings.win == 10))

    tasks = dict.fromkeys(("a", "b", "wide"), ("analogy", 100))
    results = made_up([each.configuration for each in board.candidates if each.method != "svd"], tasks, values)
    table = next(
        each for each in levy.elements(Scoreboard(results)) if getattr(each, "title", "").startswith("Table 7")
    )
    rows = {row[0]: dict(zip(map(plain, table.heading[1:]), row[1:], strict=True)) for row in table.rows}
    assert rows["SGNS"] == {
        "win|2 : 5 : 10": "0 : 2 : 1",
        "dyn|off : on": "0 : 3",
        "sub|0 : 1e-05": "3 : 0",
        "neg|1 : 5 : 15": "0 : 0 : 3",
        "cds|0.75 : 1": "3 : 0",
        "w+c|off : on": "0 : 3",
    }
    assert (rows["PPMI"]["neg|1 : 5 : 15"], rows["PPMI"]["w+c|off : on"]) == ("3 : 0 : 0", "—")
    assert list(rows) == ["PPMI", "SGNS", "GloVe"]


def test_table_8_is_the_best_with_less_the_best_without(levys):
    gains = {}
    for setting, method, *_, gain in levys["Table 8"]:
        gains.setdefault(setting, {})[method] = gain
    assert gains == {
        "--dyn": dict.fromkeys(("PPMI", "SVD", "SGNS", "GloVe"), "+0.030"),
        "--sub above 0": dict.fromkeys(("PPMI", "SVD", "SGNS", "GloVe"), "-0.040"),
        "--neg above 1": {"PPMI": "-0.050", "SVD": "-0.050", "SGNS": "+0.060"},
        "--cds not 1": dict.fromkeys(("PPMI", "SVD", "SGNS"), "+0.070"),
        "--w+c": dict.fromkeys(("SVD", "SGNS", "GloVe"), "+0.010"),
    }


@pytest.mark.parametrize(
    ("name", "expected"),
    [("eig", {0: -0.02, 0.5: 0, 1: -0.11}), ("sub", {0: 0, 1e-5: -0.04}), ("neg", {1: 0, 5: -0.05, 15: -0.06})],
)
def test_an_effect_is_taken_between_twins(board, name, expected):
    gains = effects.changes(by_method(board.main)["svd"], name, [Column("questions", "mul")])
    assert gains == {value: pytest.approx([gain] * (432 // len(expected))) for value, gain in expected.items()}


def test_the_advice_names_the_best_and_its_command(board):
    elements = list(advice.elements(board))
    assert prose(elements).startswith("The best guess is SGNS with --win 5 --dyn")
    words = next(element.line for element in elements if isinstance(element, Command))
    assert words.startswith("hyperwords corpus2vectors --method sgns --preset vanilla --win 5 --dyn ")
    assert "--cds 0.75" in words and "--sub 0 " in words
    assert "SGNS needs more seeds to be set against" in prose(elements) and "clearly ahead" not in prose(elements)


def test_cross_validation_does_not_reward_luck_on_the_half_that_chose():
    _, first, second = split(np.ones(100, bool), np.arange(100)) > 0
    right = {1: first | (second & (second.cumsum() <= 10)), 5: second | (first & (first.cumsum() <= 5))}
    configurations = [Configuration("sgns", Settings(neg=neg)) for neg in right]
    board = Scoreboard(made_up(configurations, QUESTIONS, lambda each, _: {"add": right[each.settings.k]}))
    found = tables(levy.elements(board))
    assert found["Table 4. The best configuration"] == [["SGNS", "2", "0.600"]]
    assert found["Table 5. Tuned by cross-validation"] == [["2", "SGNS", "2", "0.150"]]  # 10 of 50, and 5 of 50.
    said = prose(advice.elements(board))
    assert "best guess is SGNS with --neg 1" in said and "about 0.150" in said and "chose differently" in said


def _advice_on(right):
    """`right` gives each configuration's right answers in the two halves, of 50 each."""
    _, *halves = split(np.ones(100, bool), np.arange(100)) > 0

    def values(each, _):
        return {
            "add": np.any([half & (half.cumsum() <= n) for half, n in zip(halves, right[each], strict=True)], axis=0)
        }

    return list(advice.elements(Scoreboard(made_up(right, QUESTIONS, values))))


def test_the_advice_is_the_best_on_all_the_items_and_its_command_has_what_it_names():
    svd, ppmi = ([Configuration(method, Settings(neg=neg)) for neg in (1, 5)] for method in ("svd", "ppmi"))
    elements = _advice_on({svd[0]: (31, 10), svd[1]: (10, 31), ppmi[0]: (9, 9), ppmi[1]: (30, 30)})
    assert prose(elements).startswith("Use PPMI with --neg 5") and "Neither half" in prose(elements)
    assert " --neg 5 " in next(each.line for each in elements if isinstance(each, Command))
    assert [rows[0][0][:4] for rows in tables(elements).values()] == ["PPMI", "PPMI"]

    elements = _advice_on({svd[0]: (40, 25), svd[1]: (10, 31), ppmi[0]: (30, 30)})
    assert prose(elements).startswith("The best guess is SVD") and "PPMI comes first in the next" in prose(elements)


@pytest.mark.parametrize(("on_second_half", "commands"), [(50, 2), (0, 1)])
def test_a_specialist_is_offered_only_if_it_clearly_gains_when_held_out(on_second_half, commands):
    _, first, second = split(np.ones(100, bool), np.arange(100)) > 0
    lucky = first | (second & (second.cumsum() <= on_second_half))
    steady = (first & (first.cumsum() <= 20)) | (second & (second.cumsum() <= 20))

    def values(each, task):
        if task == "pairs":
            return {"spearman": np.arange(100.0) * (1 if each.settings.k == 1 else -1)}
        return {"mul": steady if each.settings.k == 1 else lucky}

    configurations = [Configuration("ppmi", Settings(neg=neg)) for neg in (1, 5)]
    board = Scoreboard(made_up(configurations, {"pairs": ("similarity", 100)} | QUESTIONS, values))
    assert sum(isinstance(element, Command) for element in advice.elements(board)) == commands


def test_halves_share_out_only_the_scored_items():
    items = np.arange(30) % 3 > 0
    whole, first, second = split(items, np.arange(len(items)))
    assert (whole == items).all() and (first + second == items).all() and first.sum() == 10


@pytest.mark.parametrize(("lead", "verdict"), [(1, "too close to call"), (14, "a clear lead")])
def test_a_paired_interval_tells_a_lead_from_noise(lead, verdict):
    right = {"svd": 50, "sgns": 50 + lead}  # Unpaired, even 14 in 100 would be noise.
    configurations = seeded([Configuration(method, Settings()) for method in right])
    board = Scoreboard(made_up(configurations, QUESTIONS, lambda each, _: first_right(right[each.method])))
    ((_, first, second, gap, said),) = tables(trust.elements(board))["Is the lead real?"]
    assert (first, second, gap[:6], said) == (f"SGNS 0.{50 + lead}0", "SVD 0.500", f"+0.{lead:02}0", verdict)


def test_a_difference_over_several_tasks_is_the_mean_of_theirs(board):
    first, second = board.candidates[0], board.candidates[-1]
    difference = compare(best_of([first], board.headline), best_of([second], board.headline), ERROR_RATE)
    assert difference.value == pytest.approx((0.40 - 0.21 + rho_of_swaps(13, 50) - rho_of_swaps(19, 50)) / 2)


@needs("matplotlib")
def test_songs_tables_average_seeds_and_keep_samples_apart():
    def values(each, task):
        return first_right(50 + 20 * (each.method == "dsg") - 30 * bool(each.sample) + 2 * each.settings.seed)

    results = made_up(load_grid("song2018").configurations, QUESTIONS, values)
    results.baselines.append(Run("random-1", Configuration("random", preset("song")), results.tokens, 1))
    results.baselines[0].tagging = {"ark": {"dev": 0.5, "test": 0.4}}
    for run in results.runs[:3]:
        run.tagging = {"ark": {"dev": 0.9, "test": 0.8 + run.configuration.settings.seed / 100, "test_unseen": 0.7}}
    board = Scoreboard(results)
    found = tables([*song.elements(board), *trust.elements(board), *levy.elements(board)])

    whole, sample = "Table 3. The whole corpus, 10,000,000 tokens", "Table 4. A sample, 2,000,000 tokens"
    assert found[whole][-2:] == [["SSSG", "44.00|± 2.00", "54.00|± 2.00"], ["DSG", "64.00|± 2.00", "74.00|± 2.00"]]
    assert found[sample][-1] == ["DSG", "34.00|± 2.00", "44.00|± 2.00"]
    assert [row[1][:6] for row in found[f"{whole}: against SGNS"]] == ["+0.000"] * 4 + ["+0.200"]
    assert found["Table 5. Part-of-speech tagging"] == [
        ["CBOW", "90.00|± 0.00", "82.00|± 1.00", "70.00|± 0.00"],
        ["Random vectors", "50.00", "40.00", "—"],
    ]
    assert found["Words a second"][0][:3] == ["SGNS", "6,000,000", "3,000,000"]
    assert found["Spread over seeds"][0] == ["CBOW", "10,000,000", "3", "0.020", "0.020"]


def test_more_data_is_set_against_more_tuning():
    small = [Configuration("sgns", Settings(neg=neg), 1000) for neg in (1, 5, 15)]
    results = made_up(
        [*small, Configuration("sgns", Settings())], QUESTIONS, lambda c, _: first_right(30 if c.sample else 70)
    )
    found = tables(levy.elements(Scoreboard(results)))
    assert found["Section 5.2. More tuning or more data"] == [
        ["10,000,000", "SGNS", "1", "0.600", "0.700"],
        ["1,000", "SGNS", "3", "0.200", "0.300"],
    ]
    assert "mean score is 0.700" in prose(advice.elements(Scoreboard(results)))


def test_what_is_missing_is_named_and_never_recommended():
    configurations = [Configuration("sgns", Settings(win=win)) for win in (1, 2, 3, 4)]
    tasks = QUESTIONS | {"more": ("analogy", 100), "tiny": ("similarity", 2)}

    def values(each, task):
        return with_swaps(0, 2) if task == "tiny" else first_right(20 * each.settings.win)

    results = made_up(configurations, tasks, values, shards=3)
    results.runs[1].gaps["more"] = "no vector"
    del results.runs[1].outcomes["more"]
    results.runs[2] = replace(results.runs[2], outcomes={}, failure="it diverged")
    results.runs[3] = replace(results.runs[3], outcomes={}, pending=True, shard=2)
    board = Scoreboard(results)

    said = prose(advice.elements(board))
    assert "shard 2/3; 1 run not finished; 1 run failed" in said
    assert "Use SGNS with --win 1, and 3CosMul" in said and "Too few scores or items to count: tiny" in said
    elements = list(problems.elements(board))
    assert tables(elements) == {"1 run failed": [["sgns-3", "SGNS|--win 3 --seed 1", "10,000,000"]]}
    assert [plain(item) for item in elements[-1].items] == ["more|, for sgns-2: no vector"]


def test_coverage_counts_the_common_items_and_the_run_that_knows_fewest():
    results = made_up([Configuration("svd", Settings())], QUESTIONS, lambda *_: first_right(50))
    results.tasks["questions"].items[80:] = False
    outcomes = results.runs[0].outcomes
    outcomes["questions"] = replace(outcomes["questions"], covered=np.arange(100) >= 5)
    assert tables(trust.elements(Scoreboard(results)))["Coverage"] == [["questions", "100", "80", "80.0%", "75"]]


def test_questions_that_ask_for_one_pair_fall_in_one_half():
    units = np.arange(200) % 10
    _, first, second = split(np.ones(200, bool), units) > 0
    assert sorted([*set(units[first]), *set(units[second])]) == list(range(10)) and first.sum() == second.sum()
