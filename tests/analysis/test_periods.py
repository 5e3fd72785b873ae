import numpy as np
import pytest

from hyperwords import Corpus
from hyperwords.analysis.periods import Periods, period_names


def periods_of(groups, authors):
    rows = [
        {"group": group, "author": author, "text": f"w{at}"}
        for at, (group, author) in enumerate(zip(groups, authors, strict=True))
    ]
    return Periods([Corpus(rows)], [], "group", "author")


@pytest.mark.parametrize(("first", "second", "others"), [(3, 3, 9), (3, 4, 34), (4, 4, 34)])
def test_every_other_way_to_divide_the_units_comes_once(first, second, others):
    deals = periods_of("a" * 2 * first + "b" * 2 * second, np.arange(2 * (first + second)) // 2).deals(199, 1)
    assert deals[0].tolist() == [0] * first + [1] * second and (deals.sum(axis=1) == second).all()
    assert len({tuple(deal == deal[0]) for deal in deals}) == len(deals) == others + 1


def test_a_unit_in_two_groups_stays_in_both():
    deals = periods_of("aababc", [0, 0, 0, 1, 2, 3]).deals(20, 1)
    assert {tuple(deal) for deal in deals[:, :2]} == {(0, 1), (1, 0)}
    assert (np.sort(deals[:, 2:]) == [0, 1, 2]).all()


def test_plain_lines_are_shuffled_in_runs_unless_lines_are_asked_for():
    corpora = [Corpus([[f"{name}{line}"] for line in range(500)]) for name in "ab"]
    runs, lines = (Periods(corpora, "ab", None, unit) for unit in (None, "line"))
    assert len(runs.shares.units) == 50 and (np.diff(runs.shares.of_pieces) >= 0).all() and "runs" in runs.notes()[0]
    assert len(lines.shares.units) == 1000 and not lines.notes()


@pytest.mark.parametrize(
    ("paths", "names"),
    [("o/1900/svd o/2000/svd", "1900 2000"), ("t/a.txt t/b.txt", "a b"), ("v.1 v.2", "v.1 v.2"), ("a a", "1 2")],
)
def test_periods_are_named_by_what_tells_their_paths_apart(paths, names):
    assert period_names(paths.split()) == names.split()
