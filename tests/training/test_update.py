"""Each model's step, against its twin and against finite differences of its loss."""

from itertools import islice

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numba import njit

from hyperwords.native.simd import CACHE_LINE_FLOATS, SHORT, total
from hyperwords.settings import Runtime, Settings
from hyperwords.training.cpu.sampling import CpuSamplingTrainer
from hyperwords.training.cpu.update import Update, update
from tests.reference import training as twin
from tests.reference.methods import WINDOW_METHODS
from tests.reference.training_runs import (
    model_of,
    scatter,
    small_settings,
    take_steps,
    terms_of_minibatches,
    vectors_of,
)

REPEATS = [list("abacdbefgahijcka"), list("ba"), list("c")]
DISTINCT = [list("abcdefg"), list("hij")]
ROUNDING = 2e-7  # Of float32, in a vector of length 1.


def steps_taken(method, lines, settings, rate, length=1):
    """Yield each step's terms, the vectors before it, how they changed, and the loss that the kernel gave."""
    model = model_of(method, lines, settings)
    trainer = CpuSamplingTrainer(model, settings, Runtime(cpu=1))
    scatter(trainer.tables)
    trainer.tables[0].values[:] *= length
    batches = trainer.planner.plan(range(model.size), 0, np.uint64(7))
    assert len(batches.outputs)
    after = vectors_of(trainer.tables)
    for step, terms in enumerate(terms_of_minibatches(model, trainer.planner, batches, lines)[:24]):
        loss = take_steps(trainer, batches, step, step + 1, rate)
        before, after = after, vectors_of(trainer.tables)
        yield terms, before, {key: after[key] - before[key] for key in after if (after[key] != before[key]).any()}, loss
    assert not any(array[:, settings.dim :].any() for array in trainer.state)


@njit
def one_update(step, own, rate, errors):
    return total(update(step, own, rate, errors))


def largest(changes):
    return max((np.abs(change).max() for change in changes.values()), default=0)


def assert_same_changes(actual, expected, tolerance):
    assert actual.keys() <= expected.keys()
    # Where a negative is the target itself, their terms cancel, and leave little but float32's rounding.
    errors = {key: actual.get(key, 0) - change for key, change in expected.items()}
    assert largest(errors) < max(tolerance * largest(expected), ROUNDING / 10)


@pytest.mark.parametrize("method", WINDOW_METHODS)
@pytest.mark.parametrize(("dim", "neg", "win"), [(1, 1, 10), (1, 15, 1), (17, 15, 10), (500, 1, 1), (500, 15, 10)])
def test_a_step_follows_the_gradient_at_awkward_sizes(method, dim, neg, win):
    # The parts of a step go one after another, so they agree to first order in the rate.
    rate = 3e-4
    for terms, before, moved, loss in steps_taken(method, REPEATS, Settings(thr=1, dim=dim, neg=neg, win=win), rate):
        assert loss == pytest.approx(twin.loss(before, terms), rel=5e-3)
        assert_same_changes(moved, twin.changes(before, terms, rate), 0.02)


@pytest.mark.parametrize(
    ("method", "flags"),
    [
        *((method, {}) for method in WINDOW_METHODS),
        *((method, {"dyn": True, "sub": 0.05, "negatives": "independent"}) for method in WINDOW_METHODS),
        *((method, {"side": side}) for method in ("ssg", "sssg", "cwin") for side in ("left", "right")),
        *((method, {"weight": "harmonic", "sub": 0.01, "sub_weight": True}) for method in ("sgns", "dsg", "ssg")),
        ("sgns", {"pos": True}),
    ],
)
def test_a_step_follows_the_gradient_under_each_flag(method, flags):
    for terms, before, moved, loss in steps_taken(method, DISTINCT, small_settings(method, win=3, **flags), 1e-3):
        assert loss == pytest.approx(twin.loss(before, terms), rel=1e-4)
        assert_same_changes(moved, twin.changes(before, terms, 1e-3), 0.01)


ROWS = st.integers(0, 5)


@given(
    st.lists(st.tuples(ROWS, ROWS), min_size=1, max_size=9), st.tuples(*[ROWS] * 6), st.booleans(), st.integers(0, 99)
)
def test_the_update_is_exact_at_any_rate_and_with_any_repeats(examples, places, own, seed):
    random, length, count = np.random.default_rng(seed), 3 * CACHE_LINE_FLOATS, len(examples)
    inputs, outputs = random.normal(0, 0.2, (2, 6, length)).astype(np.float32)
    signs = random.choice(np.float32([-1, 0, 1]), (count, SHORT)) * random.random((count, 1), np.float32)
    signs[:, len(places) + own :] = 0
    x, y, (rows, targets) = inputs.astype(float), outputs.astype(float), map(list, zip(*examples, strict=True))
    expected = twin.update(x, y, rows, places, signs[:, : len(places) + own], 0.5, targets if own else None)

    listed = length * np.tile([*examples, examples[-1]], 2).ravel()
    step = Update(
        inputs.ravel(),
        outputs.ravel(),
        length,
        count,
        listed,
        np.append(signs, 0 * signs[0]),
        tuple(length * np.array(places)),
        0,
    )
    loss = one_update(step, own or None, 0.5, np.full((count + 1) * SHORT, np.nan, np.float32))
    assert loss == pytest.approx(expected, rel=1e-4, abs=1e-4)
    np.testing.assert_allclose([inputs, outputs], [x, y], atol=1e-4)


def test_scores_far_from_zero_keep_their_loss_and_gradient():
    for terms, before, moved, loss in steps_taken("sgns", DISTINCT, small_settings("sgns"), 1e-4, length=200):
        assert loss == pytest.approx(twin.loss(before, terms), rel=1e-4)
        assert_same_changes(moved, twin.changes(before, terms, 1e-4), 1e-2)


@pytest.mark.parametrize("method", WINDOW_METHODS)
@pytest.mark.parametrize(("dim", "neg", "win"), [(1, 1, 1), (17, 15, 10), (500, 1, 10)])
def test_a_step_agrees_with_finite_differences(method, dim, neg, win):
    rate, random = 3e-4, np.random.default_rng(0)
    batches = steps_taken(method, REPEATS, Settings(thr=1, dim=dim, neg=neg, win=win), rate)
    terms, before, moved, _ = max(islice(batches, 4), key=lambda step: largest(step[2]))
    for table in {table for table, _ in before}:
        along = {key: random.normal(size=dim) * (key[0] == table) for key in before}
        ahead, behind = ({key: before[key] + h * along[key] for key in before} for h in (1e-6, -1e-6))
        # Each of CBOW's inputs takes the whole gradient of their mean.
        times = [len(term.products) if (method, table) == ("cbow", "words") else 1 for term in terms]
        slope = np.dot(times, [twin.loss(behind, [term]) - twin.loss(ahead, [term]) for term in terms]) / 2e-6
        parts = np.array([moved[key] * along[key] for key in moved]) / rate
        assert parts.any()
        assert parts.sum() == pytest.approx(slope, abs=0.03 * np.linalg.norm(parts) + ROUNDING / rate)
