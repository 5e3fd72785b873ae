"""Find a word's senses among the vectors of its mentions, with no number given.

The mentions are cut into too many clusters, and these are merged while they are alike. Contexts alone cannot tell a
sense from a topic: a horse that races and a horse that pulls a cart keep different company. But the same words could
take its place in both, and that is not so for the bow of a ship and the bow of a violin. So two clusters stay apart
if their likely substitutes differ, or if their contexts have next to nothing in common.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from hyperwords.formats.arrays import unit_rows

DRAWS = 20

_CLUSTERS = 14
_MENTIONS_FOR_A_CLUSTER = 12
_PRECISION = 36  # Of the mixture's normal parts. The lower it is, the more a doubtful mention follows the crowd.
_SUBSTITUTES = 20
_ALIKE = 0.79  # Three quarters of it is the cosine of the substitutes, and one that of the contexts.
_UNRELATED = 0.28  # The cosine of the contexts
_SMALL, _ALLOWANCE = 0.25, 0.07  # Below this share a cluster is more of an accident, and needs less to be merged.
_LEAST_SHARE, _FEWEST_MENTIONS = 0.025, 8


class Candidates(NamedTuple):
    """The words that might stand in a word's place."""

    vectors: np.ndarray
    likeness: np.ndarray  # Each one's cosine with the word

    def best(self, centres: np.ndarray, count: int) -> np.ndarray:
        """For each centre, the places of those that are like the word and also suit those contexts, the best first."""
        scores = centres @ self.vectors.T * self.likeness.clip(0) ** 2
        best = np.argpartition(-scores, min(count, scores.shape[1]) - 1, axis=1)[:, :count]
        return np.take_along_axis(best, np.argsort(-np.take_along_axis(scores, best, axis=1), axis=1), axis=1)


class Mixture(NamedTuple):
    centres: np.ndarray  # The mean mention of each sense. That of a vague one is short.
    sizes: np.ndarray

    @classmethod
    def of(cls, vectors: np.ndarray, memberships: np.ndarray) -> "Mixture":
        sizes = memberships.sum(axis=1) + 1e-9
        return cls(memberships @ vectors / sizes[:, None], sizes)

    def memberships(self, vectors: np.ndarray) -> np.ndarray:
        """Senses x mentions: how likely each mention is to have each sense."""
        offsets = np.log(self.sizes) - _PRECISION * (self.centres**2).sum(axis=1) / 2
        logs = _PRECISION * self.centres @ vectors.T + offsets[:, None]
        odds = np.exp(logs - logs.max(axis=0))
        return odds / odds.sum(axis=0)

    def senses(self, vectors: np.ndarray) -> np.ndarray:
        return self.memberships(vectors).argmax(axis=0)


def find_senses(
    vectors: np.ndarray, units: np.ndarray, candidates: Candidates, seed: int
) -> tuple[Mixture, np.ndarray]:
    """The senses, the largest first, and for each the share of the draws of the units in which it recurs.

    The senses are those of the draw that agrees best with the others, fitted again to all the mentions. One recurs in
    a draw if a sense of that draw has more than half of the mentions that either of the two has (Hennig 2007).
    """
    units, draws = np.unique(units, return_inverse=True)[1], []
    for random in np.random.default_rng(seed).spawn(DRAWS):
        drawn = np.isin(units, random.integers(units.max() + 1, size=units.max() + 1))
        draws.append(_merged(vectors[drawn], _clusters(vectors[drawn], random), candidates).senses(vectors))
    agreements = [sum(adjusted_rand(first, second) for second in draws) for first in draws]
    mixture, _ = _settled(vectors, _as_memberships(draws[np.argmax(agreements)]))
    order = np.argsort(-np.bincount(mixture.senses(vectors), minlength=len(mixture.sizes)), kind="stable")
    mixture = Mixture(mixture.centres[order], mixture.sizes[order])
    return mixture, _recurrence(mixture.senses(vectors), draws)


def adjusted_rand(first: np.ndarray, second: np.ndarray) -> float:
    """How far two labellings agree: 0 for no more than chance, and 1 for wholly (Hubert & Arabie 1985)."""
    table = _crossed(first, second)
    both, ours, theirs = ((each * (each - 1)).sum() for each in (table, table.sum(axis=1), table.sum(axis=0)))
    chance = ours * theirs / max(len(first) * (len(first) - 1), 1)
    most = (ours + theirs) / 2
    return float((both - chance) / (most - chance)) if most > chance else 1.0


def _clusters(vectors: np.ndarray, random: np.random.Generator) -> np.ndarray:
    """Spherical k-means, from centres that are spread out as in k-means++."""
    centres = vectors[[random.integers(len(vectors))]]
    distances = np.full(len(vectors), 2.0)
    for _ in range(min(_CLUSTERS, len(vectors) // _MENTIONS_FOR_A_CLUSTER + 1) - 1):
        distances = np.minimum(distances, 1 - vectors @ centres[-1])
        chances = distances**2 + 1e-12
        centres = np.vstack([centres, vectors[random.choice(len(vectors), p=chances / chances.sum())]])
    for _ in range(8):
        memberships = _as_memberships((vectors @ centres.T).argmax(axis=1))
        centres = unit_rows(memberships @ vectors)
    return memberships


def _merged(vectors: np.ndarray, memberships: np.ndarray, candidates: Candidates) -> Mixture:
    while True:
        mixture, memberships = _settled(vectors, memberships)
        margins = _margins(vectors, memberships, candidates)
        first, second = np.unravel_index(margins.argmax(), margins.shape)
        if margins[first, second] < 0:
            return mixture
        memberships[first] += memberships[second]
        memberships = np.delete(memberships, second, axis=0)


def _settled(vectors: np.ndarray, memberships: np.ndarray) -> tuple[Mixture, np.ndarray]:
    """Some rounds of expectation maximisation. A cluster that becomes too small gives up its mentions."""
    while True:
        for _ in range(3):
            mixture = Mixture.of(vectors, memberships)
            memberships = mixture.memberships(vectors)
        sizes = np.bincount(memberships.argmax(axis=0), minlength=len(memberships))
        if len(sizes) == 1 or sizes.min() >= max(_LEAST_SHARE * len(vectors), _FEWEST_MENTIONS):
            return mixture, memberships
        memberships = np.delete(memberships, sizes.argmin(), axis=0)


def _margins(vectors: np.ndarray, memberships: np.ndarray, candidates: Candidates) -> np.ndarray:
    """For each pair of clusters, by how much they are alike enough to be one sense."""
    sums, shares = memberships @ vectors, memberships.mean(axis=1)
    squares = (sums**2).sum(axis=1)
    # Each mention's product with itself is noise, which would make small clusters seem unlike all others.
    lengths = np.sqrt(np.maximum(squares - (memberships**2).sum(axis=1), squares / 4) + 1e-12)
    contexts = sums @ sums.T / np.outer(lengths, lengths)
    substitutes = unit_rows(candidates.vectors[candidates.best(sums, _SUBSTITUTES)].mean(axis=1))
    needed = _ALIKE + _ALLOWANCE * np.log(np.minimum.outer(shares, shares).clip(1e-3, _SMALL) / _SMALL)
    margins = np.minimum((3 * substitutes @ substitutes.T + contexts) / 4 - needed, contexts - _UNRELATED)
    np.fill_diagonal(margins, -np.inf)
    return margins


def _recurrence(senses: np.ndarray, draws: Sequence[np.ndarray]) -> np.ndarray:
    tables = [_crossed(senses, each) for each in draws]
    jaccard = [each / np.maximum(each.sum(axis=0) + each.sum(axis=1, keepdims=True) - each, 1) for each in tables]
    return np.mean([each.max(axis=1) > 0.5 for each in jaccard], axis=0)


def _as_memberships(labels: np.ndarray) -> np.ndarray:
    return (labels == np.unique(labels)[:, None]).astype(np.float32)


def _crossed(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    width = second.max() + 1
    return np.bincount(first * width + second, minlength=(first.max() + 1) * width).reshape(-1, width).astype(float)
