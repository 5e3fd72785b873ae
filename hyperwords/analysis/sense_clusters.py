"""Find a word's senses among the vectors of its mentions, with no number given.

The mentions are cut into too many clusters, and these are merged while they are alike. A sense keeps its clusters, so
one with many topics cannot swallow a small, distinct one.

Likeness alone cannot tell a sense from a topic: a horse that races and a horse that pulls a cart keep different
company. But a word's own vector is a sum over its senses (Arora et al. 2018), so two clusters stay apart more readily
if each is near that vector, holds together, and is too large to be an accident.
"""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from hyperwords.formats.arrays import unit_rows

RUNS, DRAWS = 9, 20

_CLUSTERS = 18
_MENTIONS_FOR_A_CLUSTER = 12
_PRECISION = 36  # Of the mixture's normal parts. The lower it is, the more a doubtful mention follows the crowd.
_LEAST_SHARE, _FEWEST_MENTIONS = 0.025, 5
# A logistic regression for whether two clusters are one sense, in units of their cosine. docs/mentions.md scores it.
_BASE, _FOR_COHESION, _FOR_NEARNESS, _FOR_SIZE = -0.245, 0.53, 0.34, 0.046
_USUAL_NEARNESS = 0.4  # For a word that has no vector
_RIDGE = 2
_TOGETHER = 0.3  # Clusters that this share of the runs put in one sense are one sense.


class Points(NamedTuple):
    """A row for each mention."""

    vectors: np.ndarray
    whitened: np.ndarray  # The same, where broad topics weigh no more than narrow ones
    features: np.ndarray  # All that may tell the senses apart, once they are found


class _Mixture(NamedTuple):
    """An entry for each cluster."""

    centres: np.ndarray  # Its mean mention. That of a vague one is short.
    sizes: np.ndarray
    senses: np.ndarray

    def memberships(self, vectors: np.ndarray) -> np.ndarray:
        """Clusters x mentions: how likely each mention is to be in each."""
        offsets = np.log(self.sizes) - _PRECISION * (self.centres**2).sum(axis=1) / 2
        logs = _PRECISION * self.centres @ vectors.T + offsets[:, None]
        odds = np.exp(np.maximum(logs - logs.max(axis=0), -30))  # Tinier numbers are slow to multiply.
        return odds / odds.sum(axis=0)

    def label(self, vectors: np.ndarray) -> np.ndarray:
        """The likeliest sense of each mention."""
        return (_one_hot(self.senses) @ self.memberships(vectors)).argmax(axis=0)


def find_senses(points: Points, word: np.ndarray, units: np.ndarray, seed: int) -> tuple[np.ndarray, np.ndarray]:
    """A column of weights on the features for each sense, the largest first, and the share of draws in which it recurs.

    `word` is the word's own unit vector, or zeros. A sense recurs in a draw if one of that draw has more than half of
    the mentions that either of the two has (Hennig 2007).
    """
    random, units = np.random.default_rng(seed), np.unique(units, return_inverse=True)[1]
    weights = _classifier(points, [_senses(points, word, random) for _ in range(RUNS)])
    draws = []
    for _ in range(DRAWS):
        # A unit that is drawn twice counts once, or its mentions would make clusters with their own copies.
        drawn = np.isin(units, random.integers(units.max() + 1, size=units.max() + 1))
        draws.append(_senses(Points(*(each[drawn] for each in points)), word, random).label(points.vectors))
    return weights, _recurrence((points.features @ weights).argmax(axis=1), draws)


def adjusted_rand(first: np.ndarray, second: np.ndarray) -> float:
    """How far two labellings agree: 0 for no more than chance, and 1 for wholly (Hubert & Arabie 1985)."""
    table = _crossed(first, second)
    both, ours, theirs = ((each * (each - 1)).sum() for each in (table, table.sum(axis=1), table.sum(axis=0)))
    chance = ours * theirs / max(len(first) * (len(first) - 1), 1)
    most = (ours + theirs) / 2
    return float((both - chance) / (most - chance)) if most > chance else 1.0


def _classifier(points: Points, runs: Sequence[_Mixture]) -> np.ndarray:
    """A ridge regression on the senses of each mention's clusters in all the runs. It mends those that are mixed."""
    senses = _one_hot(_consensus(runs, points.vectors).label(points.vectors)).T
    clusters = (run.memberships(points.vectors) for run in runs)
    votes = np.mean([each.T @ (each @ senses / (each.sum(axis=1, keepdims=True) + 1e-9)) for each in clusters], axis=0)
    features = points.features
    weights = np.linalg.solve(features.T @ features + _RIDGE * np.eye(features.shape[1]), features.T @ votes)
    found, sizes = np.unique((features @ weights).argmax(axis=1), return_counts=True)
    return weights[:, found[np.argsort(-sizes, kind="stable")]].astype(np.float32)


def _consensus(runs: Sequence[_Mixture], vectors: np.ndarray) -> _Mixture:
    """The clusters of the run that agrees best with the others, in the senses that most runs keep apart."""
    labels = [each.label(vectors) for each in runs]
    best = runs[int(np.argmax([sum(adjusted_rand(first, second) for second in labels) for first in labels]))]
    memberships = best.memberships(vectors)
    counts, sizes = memberships @ np.vstack(list(map(_one_hot, labels))).T, memberships.sum(axis=1) + 1e-9

    def margins(groups: np.ndarray) -> np.ndarray:
        shares = groups @ counts / (groups @ sizes)[:, None]
        return shares @ shares.T / len(runs) - _TOGETHER

    return best._replace(senses=_merged(sizes, margins))


def _senses(points: Points, word: np.ndarray, random: np.random.Generator) -> _Mixture:
    memberships = _k_means(points.vectors, random)
    for _ in range(5):  # Expectation maximisation
        memberships = _mixture(points.vectors, memberships).memberships(points.vectors)
    sizes = np.bincount(memberships.argmax(axis=0), minlength=len(memberships))
    memberships = _one_hot(memberships[sizes >= min(_FEWEST_MENTIONS, sizes.max())].argmax(axis=0))
    sums, whitened, sizes = memberships @ points.vectors, memberships @ points.whitened, memberships.sum(axis=1)
    senses = _merged(sizes, lambda groups: _margins(groups @ sums, groups @ whitened, groups @ sizes, word))
    return _mixture(points.vectors, memberships)._replace(senses=senses)


def _mixture(vectors: np.ndarray, memberships: np.ndarray) -> _Mixture:
    sizes = memberships.sum(axis=1) + 1e-9
    return _Mixture(memberships @ vectors / sizes[:, None], sizes, np.arange(len(sizes)))


def _k_means(vectors: np.ndarray, random: np.random.Generator) -> np.ndarray:
    """On the sphere, from centres that are spread out as in k-means++."""
    centres = vectors[[random.integers(len(vectors))]]
    distances = np.full(len(vectors), 2.0)
    for _ in range(min(_CLUSTERS, len(vectors) // _MENTIONS_FOR_A_CLUSTER + 1) - 1):
        distances = np.minimum(distances, 1 - vectors @ centres[-1])
        chances = distances**2 + 1e-12
        centres = np.vstack([centres, vectors[random.choice(len(vectors), p=chances / chances.sum())]])
    for _ in range(8):
        memberships = _one_hot((vectors @ centres.T).argmax(axis=1))
        centres = unit_rows(memberships @ vectors)
    return memberships


def _merged(sizes: np.ndarray, margins_of: Callable[[np.ndarray], np.ndarray]) -> np.ndarray:
    """The sense of each cluster. The most alike are merged, and then any that is too small."""
    groups = np.eye(len(sizes), dtype=np.float32)
    while len(groups) > 1:
        margins, shares = margins_of(groups), groups @ sizes / sizes.sum()
        np.fill_diagonal(margins, -np.inf)
        first, second = np.unravel_index(margins.argmax(), margins.shape)
        if margins[first, second] < 0:
            if shares.min() >= _LEAST_SHARE:
                break
            first, second = shares.argmin(), margins[shares.argmin()].argmax()
        groups[first] += groups[second]
        groups = np.delete(groups, second, axis=0)
    return groups.argmax(axis=0)


def _margins(sums: np.ndarray, whitened: np.ndarray, sizes: np.ndarray, word: np.ndarray) -> np.ndarray:
    """For each pair of clusters, by how much they are alike enough to be one sense."""
    lengths, directions = _lengths(sums, sizes), whitened / _lengths(whitened, sizes)[:, None]
    nearness = sums @ word / lengths if word.any() else np.full(len(sizes), _USUAL_NEARNESS)
    cohesion, nearness, size = (np.minimum.outer(each, each) for each in (lengths / sizes, nearness, np.log(sizes)))
    needed = _BASE + _FOR_COHESION * cohesion + _FOR_NEARNESS * nearness + _FOR_SIZE * size
    return (directions @ directions.T).clip(max=1) - needed


def _lengths(sums: np.ndarray, sizes: np.ndarray) -> np.ndarray:
    """Less each mention's product with itself, which would make small clusters seem unlike all others."""
    squares = (sums**2).sum(axis=1)
    return np.sqrt(np.maximum(squares - sizes, squares / 4) + 1e-9)


def _recurrence(senses: np.ndarray, draws: Sequence[np.ndarray]) -> np.ndarray:
    tables = [_crossed(senses, each) for each in draws]
    jaccard = [each / np.maximum(each.sum(axis=0) + each.sum(axis=1, keepdims=True) - each, 1) for each in tables]
    return np.mean([each.max(axis=1) > 0.5 for each in jaccard], axis=0)


def _one_hot(labels: np.ndarray) -> np.ndarray:
    return (labels == np.unique(labels)[:, None]).astype(np.float32)


def _crossed(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    width = second.max() + 1
    return np.bincount(first * width + second, minlength=(first.max() + 1) * width).reshape(-1, width).astype(float)
