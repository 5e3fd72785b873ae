import numpy as np
import pytest

from hyperwords.analysis.change_in_spaces import Changes, against_shuffles
from hyperwords.analysis.neighbours import SharedWords

COUNTS = np.geomspace(4000, 15, 300)
QUIRKS = np.random.default_rng(0).lognormal(0, 0.2, len(COUNTS))


def deal(random, thinned=(), changed=()):
    """Noise that grows with rarity, has heavy tails, and is shared by groups of words. The rarest come and go."""
    frequencies = random.poisson(COUNTS, (2, len(COUNTS))) + 1
    frequencies[1, list(thinned)] //= 30
    noise = random.standard_t(5, len(COUNTS)) + random.normal(size=len(COUNTS) // 10).repeat(10)
    distances = np.sqrt((1 / frequencies).sum(axis=0)) * QUIRKS * np.exp(0.08 * noise)
    distances[list(changed)] += 0.1
    kept = np.flatnonzero(frequencies.min(axis=0) >= 20)
    return Changes(SharedWords(list(map(str, kept)), kept), distances[kept], distances[kept], frequencies[:, kept])


def flagged(seed, shuffles, **real):
    random = np.random.default_rng(seed)
    changes = deal(random, **real)
    verdict = against_shuffles(changes, [deal(random) for _ in range(shuffles)])
    return {int(word) for word in np.array(changes.shared.words)[verdict.scores > verdict.threshold]}


@pytest.mark.parametrize("shuffles", [1, 4, 19])
def test_where_nothing_changed_the_share_of_runs_with_any_flag_is_the_stated_rate(shuffles):
    runs, rate = 100, 1 / (shuffles + 1)
    share = np.mean([bool(flagged(seed, shuffles)) for seed in range(runs)])
    assert abs(share - rate) < 3 * np.sqrt(rate * (1 - rate) / runs)


def test_a_frequent_word_is_flagged_for_less_than_a_rare_one_has_by_chance():
    assert flagged(0, 19, changed=[3, 25]) == {3, 25}
    distances = deal(np.random.default_rng(0), changed=[3, 25]).distances
    assert distances[25] < np.median(distances[-50:])


def test_a_word_that_only_became_rare_is_not_flagged():
    assert not flagged(0, 19, thinned=range(0, 80, 8))


def test_distances_that_never_vary_flag_nothing():
    same = Changes(SharedWords(["a", "b"], np.arange(2)), np.zeros(2), np.zeros(2), np.full((2, 2), 30))
    verdict = against_shuffles(same, [same] * 3)
    assert verdict.scores.tolist() == [0, 0] and verdict.threshold == 0
