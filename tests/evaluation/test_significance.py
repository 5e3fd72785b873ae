import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from hyperwords.evaluation.measures import accuracy, spearman
from hyperwords.evaluation.significance import bootstrap_interval, paired_bootstrap

ALL = np.ones(400, bool)


@given(st.lists(st.tuples(st.integers(0, 5), st.integers(0, 5), st.integers(0, 3)), min_size=1, max_size=30))
def test_weighted_spearman_is_scipys_on_the_repeated_items(items):
    predicted, gold, weights = np.array(items).T
    ours = spearman(predicted, gold)(weights[None].astype(float))[0]
    x, y = np.repeat(predicted, weights), np.repeat(gold, weights)
    if len(set(x)) < 2 or len(set(y)) < 2:
        assert np.isnan(ours)
    else:
        assert ours == pytest.approx(stats.spearmanr(x, y).statistic)


def test_an_accuracys_interval_is_the_binomial_one_on_the_chosen_items():
    right, items = np.arange(800) < 100, np.arange(800) < 400
    margin = 1.96 * np.sqrt(0.25 * 0.75 / 400)
    assert bootstrap_interval(accuracy(right), items) == pytest.approx((0.25 - margin, 0.25 + margin), abs=0.006)


def test_repeats_of_an_item_make_an_interval_no_narrower():
    right, units = np.arange(400) < 100, np.arange(400).repeat(20)
    repeated = bootstrap_interval(accuracy(right[units]), ALL[units], units=units)
    assert repeated == pytest.approx(bootstrap_interval(accuracy(right), ALL))


def test_the_seed_decides_the_interval():
    measure = spearman(*np.random.default_rng(0).random((2, 400)))
    assert (
        bootstrap_interval(measure, ALL, 7) == bootstrap_interval(measure, ALL, 7) != bootstrap_interval(measure, ALL)
    )


def test_samples_with_no_correlation_are_left_out():
    assert bootstrap_interval(spearman(np.arange(2), np.arange(2)), ALL[:2]) == (1, 1)


def test_a_model_does_not_differ_from_itself():
    measure = accuracy(np.arange(400) < 200)
    assert paired_bootstrap(measure, measure, ALL) == (0, (0, 0), 1)


def test_pairing_finds_a_difference_that_the_two_intervals_hide():
    better, worse = accuracy(np.arange(400) < 212), accuracy(np.arange(400) < 200)
    assert bootstrap_interval(better, ALL).low < bootstrap_interval(worse, ALL).high
    difference = paired_bootstrap(better, worse, ALL)
    assert difference.value == pytest.approx(0.03)
    assert difference.interval.low > 0 and difference.p_value < 0.01
