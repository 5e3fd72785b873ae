"""The regression and the means, against slow versions and against known truths."""

import numpy as np
import pytest
from scipy.stats import binomtest, ttest_1samp, ttest_ind

from hyperwords.analysis import regression
from hyperwords.analysis.regression import Pooling, terms
from hyperwords.corpus.groups import Variable
from hyperwords.evaluation.significance import mean_and_interval


def variable(values):
    """Truth values are two groups, and anything else is a number."""
    levels, codes = np.unique(values, return_inverse=True)
    return Variable("x", list(map(str, levels)), codes, None if values.dtype == bool else values.astype(float))


def term(outcomes, *columns, units=None, by_mention=False):
    every, by = np.arange(len(outcomes)), list(map(variable, columns))
    pools = Pooling(by, len(every)).pooled(outcomes, every if units is None else units, every)
    return terms(pools, by, by_mention)[0]


def permuted(*arguments, **keywords):
    return term(*arguments, **keywords).permutation_test(99, np.random.default_rng(0))


def at_rate(outcomes, rate=0.05):
    return binomtest(int(sum(outcomes)), len(outcomes), rate).pvalue > 0.01


def test_by_mention_the_bias_is_the_sum_of_the_squared_hc1_errors():
    random = np.random.default_rng(0)
    y, label, number = random.normal(size=(30, 4)), random.random(30) < 0.4, random.random(30)
    x = np.column_stack([np.ones(30), label, number])
    bread = np.linalg.inv(x.T @ x)
    slopes = bread @ x.T @ y
    bias = sum((bread @ (x.T * errors**2) @ x @ bread)[1, 1] * 30 / 27 for errors in (y - x @ slopes).T)
    found = term(y, label, number, by_mention=True)
    assert (found.squared_norm, found.corrected()) == pytest.approx(
        (slopes[1] @ slopes[1], slopes[1] @ slopes[1] - bias)
    )


def test_the_permuted_statistic_is_the_size_over_its_bias_where_units_span_the_groups():
    random = np.random.default_rng(0)
    found = term(random.normal(size=(60, 3)), *(random.random((2, 60)) < 0.5), units=random.integers(12, size=60))
    observed, _ = regression._permutations(found._fit, 1, found._among, 5, random)
    assert observed == pytest.approx(found.squared_norm / (found.squared_norm - found.corrected()))


def test_the_t_test_of_two_groups_is_welchs_on_the_units_means():
    random = np.random.default_rng(0)
    units = np.repeat(np.arange(12), random.integers(1, 30, 12))
    scores = random.normal(size=len(units))
    means = np.bincount(units, scores) / np.bincount(units)
    found, welch = term(scores[:, None], units >= 6, units=units), ttest_ind(means[6:], means[:6])
    assert found.coefficient[0] == pytest.approx(means[6:].mean() - means[:6].mean())
    assert found.t_test() == (pytest.approx(tuple(welch.confidence_interval())), pytest.approx(welch.pvalue))


def test_groups_that_meet_within_every_unit_are_tested_at_the_stated_rate_and_with_power():
    random, units, label = np.random.default_rng(0), np.repeat(np.arange(15), 2), np.tile([False, True], 15)

    def rejected(shift):
        means = 3 * random.normal(size=(15, 8))[units] + random.normal(size=(30, 8)) + shift * label[:, None]
        return permuted(means, label, units=units)[1] <= 0.05

    assert at_rate([rejected(0) for _ in range(150)])
    assert np.mean([rejected(1) for _ in range(20)]) > 0.9


def test_values_that_vary_mostly_within_units_stay_with_their_units():
    units, values = np.array([0, 1, 1, 1, 2, 2, 2]), np.array([1, 1, -1, -1, 2, -2, 0.5])
    turned = regression._permuted(values, units, 50, np.random.default_rng(0)) / values
    assert set(turned.ravel()) == {-1, 1} and (turned == turned[:, [0, 1, 1, 1, 4, 4, 4]]).all()


@pytest.mark.parametrize(("first", "second"), [([5] * 30, [20, 1, 1, 1, 1]), ([2] * 30, [20] * 10)])
def test_the_rate_holds_however_unequal_the_units_are(first, second):
    random, units = np.random.default_rng(1), np.repeat(np.arange(len(first + second)), first + second)

    def mentions():
        return random.normal(size=(units[-1] + 1, 20))[units] + 2 * random.normal(size=(len(units), 20))

    found = [permuted(mentions(), units >= len(first), units=units) for _ in range(200)]
    assert at_rate([p <= 0.05 for _, p in found])
    assert all((p <= 0.05) == (interval.low > 0) for interval, p in found)


def test_time_is_held_fixed_though_its_effect_is_no_straight_line():
    random, time = np.random.default_rng(2), np.linspace(-1, 1, 80)

    def rejected(by_mention):
        scores, label = random.normal(size=80) + 3 * time**2, random.random(80) < 0.1 + 0.8 * time**2
        return term(scores[:, None], label, time, by_mention=by_mention).t_test()[1] <= 0.05

    assert at_rate([rejected(False) for _ in range(200)])
    assert np.mean([rejected(True) for _ in range(20)]) > 0.5


@pytest.mark.parametrize("shift", [0.3, 1])
def test_the_corrected_size_is_unbiased_and_its_interval_covers_the_truth(shift):
    random, label, truth = np.random.default_rng(2), np.arange(60) % 3 == 0, 8 * shift**2
    found = [term(random.normal(size=(60, 8)) + shift * label[:, None], label) for _ in range(150)]
    assert ttest_1samp([each.corrected() for each in found], truth).pvalue > 0.01
    assert ttest_1samp([each.squared_norm for each in found], truth).pvalue < 0.001
    intervals = [each.permutation_test(99, random)[0] for each in found]
    assert 0.9 < np.mean([low <= truth <= high for low, high in intervals]) < 1


def test_outcomes_that_are_all_alike_show_no_difference():
    interval, p = permuted(np.full((12, 3), 0.1), np.arange(12) < 6)
    assert p == 1 and interval.low <= 0
    assert term(np.full((12, 1), 0.1), np.arange(12) < 6).t_test()[1] == pytest.approx(1, abs=1e-3)


def test_a_mean_of_equal_units_has_students_interval_however_often_each_is_repeated():
    values = np.random.default_rng(3).normal(size=9)
    mean, interval = mean_and_interval(np.tile(values, 5), np.ones(45), np.tile(np.arange(9), 5))
    assert (mean, *interval) == pytest.approx((values.mean(), *ttest_1samp(values, 0).confidence_interval()))
    assert mean_and_interval(values, np.ones(9), np.arange(9) % 2)[1] is None
