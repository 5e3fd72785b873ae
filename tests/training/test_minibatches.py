"""Which pairs are trained, and which negatives they meet."""

from collections import Counter, defaultdict

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from hyperwords.counting.counts import load_counts
from hyperwords.counting.pairs import read_pairs
from hyperwords.settings import Runtime
from hyperwords.training.cpu.sampling import CpuSamplingTrainer
from hyperwords.training.minibatches import MOST_PAIRS, Planner
from hyperwords.training.models.given_pairs import CountedPairs, ListedPairs
from hyperwords.training.noise import alias_table
from hyperwords.training.sampling import Totals
from tests.reference.methods import WINDOW_METHODS
from tests.reference.training_runs import model_of, read_plan, small_settings, write_corpus
from tests.reference.windows import zipf_lines

LINES = zipf_lines(0, 150, 30)


class Rehearsal(CpuSamplingTrainer):
    """Keeps the plans of an epoch, and takes no step."""

    def train(self, pieces):
        self.pieces = list(pieces)
        self.plans = [self.planner.plan(each.span, each.epoch, each.key) for each in self.pieces]
        return [Totals(self.size, 0, 1)]


def dry_run(model, settings, epoch=0):
    trainer = Rehearsal(model, settings, Runtime(cpu=1))
    trainer.run_epoch(epoch, lambda done: None)
    return trainer


def pairs_trained(model, settings, epoch=0):
    """The total weight of each input and target."""
    trainer, pairs = dry_run(model, settings, epoch), Counter()
    for batches in trainer.plans:
        for examples, _ in read_plan(trainer.planner, batches):
            for inputs, output, weight in examples:
                for row in inputs:
                    pairs[model.words[row], model.targets[output // trainer.planner.rows_per_target]] += weight
    return pairs


def plan_of(lines, settings):
    model = model_of("sgns", lines, settings)
    planner = Planner(model, settings)
    return list(read_plan(planner, planner.plan(range(model.size), 0, np.uint64(3))))


@pytest.mark.parametrize(
    ("method", "flags"),
    [
        *((method, {"dyn": True, "sub": 0.02, "del_sub": True, "del_rare": True}) for method in WINDOW_METHODS),
        ("sgns", {"dyn": True, "pos": True, "side": "left", "sub": 0.02}),
        ("dsg", {"weight": "harmonic", "sub": 0.02, "sub_weight": True}),
    ],
)
def test_a_first_epoch_trains_the_pairs_that_corpus2pairs_prints(cli, tmp_path, method, flags):
    flags = flags | {"thr": 30, "win": 4, "seed": 9}
    settings, printed = small_settings(method, **flags), Counter()
    model = model_of(method, LINES, settings)
    text = cli("corpus2pairs", *settings.flags(flags).split(), write_corpus(tmp_path / "corpus", LINES)).out
    for word, context, *weight in map(str.split, text.splitlines()):
        printed[(context, word) if model.pooling else (word, context)] += float(*weight or [1])
    assert pairs_trained(model, settings) == pytest.approx(printed, rel=1e-4)
    assert (pairs_trained(model, settings, 1) == pairs_trained(model, settings)) == settings.sub_weight


def test_the_rate_falls_linearly_over_shuffled_pieces():
    settings = small_settings("sgns", epochs=2, alpha=0.5)
    model = model_of("sgns", LINES, settings)
    first, second = (dry_run(model, settings, epoch).pieces for epoch in range(2))
    done = np.cumsum([0, *(len(piece.span) for piece in first + second)])
    rates = np.interp(done, [0, 2 * model.size], [0.5, 0.5e-4])
    assert np.allclose([piece.rates for piece in first + second], np.column_stack([rates[:-1], rates[1:]]))
    assert [piece.span for piece in first] != [piece.span for piece in second]
    assert len({piece.key for piece in first + second}) == len(first + second)


@given(st.lists(st.sampled_from([0, 1e-6, 1, 3, 1e9]) | st.floats(0.1, 100), min_size=1, max_size=60).filter(any))
def test_the_alias_table_holds_the_distribution(weights):
    weights = np.array(weights, float)
    cutoffs, aliases = alias_table(weights).T
    shares = cutoffs / 2**32 + np.bincount(aliases, 1 - cutoffs / 2**32, len(weights))
    assert shares / len(weights) == pytest.approx(weights / weights.sum(), abs=1e-9)
    assert not shares[weights == 0].any()


@pytest.mark.parametrize("negatives", ["shared", "independent"])
@pytest.mark.parametrize(
    ("noise", "cds", "power"), [("contexts", 0.75, 0.375), ("corpus", 0.75, 0.75), ("corpus", 0, 0)]
)
def test_negatives_follow_the_smoothed_counts(negatives, noise, cds, power):
    # Subsampling leaves each of these words the square root of its count.
    counts = np.array([64_000, 16_000, 4_000, 1_000])
    line = np.random.default_rng(0).permutation(np.repeat(list("abcd"), counts)).tolist()
    settings = small_settings("sgns", win=1, sub=0.01, del_sub=True, noise=noise, cds=cds, negatives=negatives)
    for place in np.transpose([drawn for _, drawn in plan_of([line], settings)]):
        assert np.bincount(place) / len(place) == pytest.approx(counts**power / sum(counts**power), abs=0.025)


@pytest.mark.parametrize("neg", [1, 5, 15])
def test_a_window_shares_its_negatives_unless_they_are_independent(neg):
    lines = [[f"w{n}" for n in range(3000)]]
    batches_of_window, met = defaultdict(set), defaultdict(set)
    for batch, (examples, drawn) in enumerate(plan_of(lines, small_settings("sgns", neg=neg))):
        for (word,), context, _ in examples:
            batches_of_window[context].add(batch)
            met[word].add((batch, *drawn))
    assert {len(batches) for batches in batches_of_window.values()} == {1}
    # A reused negative does not come back to the same word.
    met = [[row for _, *rows in batches for row in rows] for batches in met.values()]
    assert np.mean([len(set(rows)) / len(rows) for rows in met]) > 0.98

    independent = plan_of(lines, small_settings("sgns", neg=neg, negatives="independent"))
    assert {len(examples) for examples, _ in independent} == {1}
    times = np.bincount(np.ravel([drawn for _, drawn in independent]))
    assert times.var() == pytest.approx(times.mean(), rel=0.15)  # Poisson's, where no draw is reused.


@pytest.mark.parametrize("method", ["sgns", "sssg", "ssg"])
@pytest.mark.parametrize("win", [1, 3, 40])
def test_no_word_meets_a_minibatchs_negatives_twice_and_no_minibatch_is_too_long(method, win):
    settings = small_settings(method, win=win)
    planner = Planner(model_of(method, [[f"w{n}" for n in range(200)]], settings), settings)
    for examples, _ in read_plan(planner, planner.plan(range(200), 0, np.uint64(3))):
        words = [word for (word,), _, _ in examples]
        assert 0 < len(set(words)) == len(words) <= min(MOST_PAIRS, planner.most_inputs)


def test_listed_pairs_are_each_trained_once(tmp_path):
    (tmp_path / "pairs").write_text("a x 0.5\nb y 2\na z 1\n" * 100)
    pairs, settings = read_pairs(tmp_path / "pairs", Runtime()), small_settings("sgns")
    assert pairs_trained(ListedPairs(pairs, 1), settings) == {("a", "x"): 50, ("b", "y"): 200, ("a", "z"): 100}
    chosen = ListedPairs(pairs, 1, ({"unseen": 2, "a": 1}, {"x": 1, "y": 7}))
    assert (chosen.words, chosen.targets, chosen.target_counts.tolist()) == (["unseen", "a"], ["y", "x"], [7, 1])
    assert pairs_trained(chosen, settings) == {("a", "x"): 50}


@pytest.mark.parametrize("scale", [1, 0.37])
def test_a_cell_is_trained_as_often_as_its_count_in_a_shuffled_order(tmp_path, scale):
    cells = {(f"w{n % 7}", f"c{n % 11}"): (1 + n**2 % 90) * scale for n in range(60)}
    (tmp_path / "counts").write_text("".join(f"{count} {w} {c}\n" for (w, c), count in cells.items()))
    model = CountedPairs(load_counts(tmp_path / "counts", Runtime()), "digest", 1, Runtime())
    for epoch in range(2):
        trained = pairs_trained(model, small_settings("sgns"), epoch)
        assert trained.keys() <= cells.keys()
        assert max(abs(trained[cell] - count) for cell, count in cells.items()) <= (0 if scale == 1 else 1.01)
    words = model.examples(range(200), 0).reads.inputs
    assert len(set(words)) == 7 and np.mean(words[1:] == words[:-1]) < 0.3
