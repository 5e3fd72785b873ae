"""Word forms by evidence: a word borrows from another only where both spelling and use say that they are related.

affixes.py proposes pairs. Their cosines are taken as a mixture of two: those of words that chance has paired, and
the higher ones of relatives. Each rule has its own share of relatives, so -s counts for much in English, and p- for
nothing. A word then moves toward where its relatives say it should be, which is theirs plus the rule's mean offset.
"""

from collections import defaultdict
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import numpy as np

from hyperwords.factorization.affixes import (
    BEGINNING,
    COMPOUND,
    ENDING,
    SHORTEST_STEM,
    SimilarPairs,
    letters_of,
    similar_pairs,
)
from hyperwords.formats.arrays import unit_rows
from hyperwords.native.threads import ordered_map

# These were chosen on the halves of the test sets that docs/methods.md does not report.
_HALF_TRUST = 100  # The count at which a word's own use is half trusted
_ROUNDS = 2
_CROWDING = 0.5  # A large family says less than as many strangers would, so a word's loans shrink as they add up.
_BEGINNING_PULL, _PULL_ON_PART = 0.5, 0.3  # Such relatives differ more in meaning than those of an ending.
_LEAST_PRIOR, _MOST_PRIOR = 0.25, 0.8  # Use alone cannot make a relative, and nor can an affix alone.
_LEAST_BEGINNING_PRIOR = 0.6  # Words that end alike are often used alike, as mother and brother are.
_LEAST_BELIEF = 0.3
_LEAST_FIT = 0.1  # As a share of how often the affix would meet that letter, if it met all letters alike
_SURE = 0.8  # The belief from which a relative is shown as one of a word's own forms
_MARGIN = 0.5  # Standard deviations above chance that a cosine needs, for each doubling of the rarer word's count

_RAREST, _BANDS = 5, 6  # Pairs are sorted into bands, from this count up, by doublings
_LONG_STEM = 7
_STEPS = 8
_CHANCE_PAIRS = 2**15
_AT_ONCE = 2**10  # Rows
_COMMON_WORDS = 8_000


def borrow(
    words: Sequence[str], matrix: np.ndarray, counts: np.ndarray | None, weight: float = 1, threads: int = 1
) -> np.ndarray:
    """The vectors after each has borrowed from its relatives. They turn about their centre, and zeros stay zeros."""
    if not weight:
        return matrix
    directions, centre = _directions(matrix, threads)
    counts = _or_by_rank(counts, len(words))
    pairs, belief = find_relatives(words, directions, counts, threads)
    if not len(belief):
        return matrix
    trust = (counts / (counts + _HALF_TRUST)).astype(np.float32)
    offsets = _offsets(directions, pairs, belief * np.minimum(trust[pairs.first], trust[pairs.second]))
    lent, shifts = _loans(pairs, belief, np.sqrt(trust), weight)

    def after_loans(lenders: np.ndarray, rows: slice) -> np.ndarray:
        anchors = np.sqrt(trust[rows])[:, None] * directions[rows] + shifts[rows] @ offsets
        return unit_rows(anchors + lent[rows] @ lenders)

    def in_place(rows: slice) -> np.ndarray:
        own = matrix[rows].astype(np.float32, copy=False)
        distances = np.linalg.norm(own - centre, axis=1, keepdims=True)
        return (centre + distances * moved[rows]) * own.any(axis=1, keepdims=True)

    moved = directions
    for _ in range(_ROUNDS):
        moved = _filled(np.empty_like(directions), partial(after_loans, moved), threads)
    return _filled(moved, in_place, threads)


def forms_of(
    words: Sequence[str], matrix: np.ndarray, counts: np.ndarray | None, rows: Sequence[int]
) -> list[list[int]]:
    """For each of these rows, those of the word's other forms: its relatives by an ending, and theirs.

    `matrix` has the vectors of use alone. The commonest words are enough to learn the endings from.
    """
    counts = _or_by_rank(counts, len(words))
    stems = {letters_of(words[row])[:SHORTEST_STEM] for row in rows}
    among = np.array([letters_of(word[: 2 * SHORTEST_STEM])[:SHORTEST_STEM] in stems for word in words], bool)
    among[np.argsort(-counts, kind="stable")[:_COMMON_WORDS]] = True
    taken = np.flatnonzero(among)
    pairs, belief = find_relatives([words[row] for row in taken.tolist()], _directions(matrix[taken])[0], counts[taken])
    pairs, forms = pairs.only((pairs.kind == ENDING) & (belief > _SURE)), defaultdict[int, set[int]](set)
    for first, second in zip(taken[pairs.first].tolist(), taken[pairs.second].tolist(), strict=True):
        forms[first].add(second)
        forms[second].add(first)
    return [sorted(forms[row].union(*(forms[form] for form in forms[row])) - {row}) for row in map(int, rows)]


def find_relatives(
    words: Sequence[str], directions: np.ndarray, counts: np.ndarray, threads: int = 1
) -> tuple[SimilarPairs, np.ndarray]:
    """The pairs that are likely to be related, and the chance that each is. `directions` are centred unit vectors."""
    known = np.asarray(directions.any(axis=1)).tolist()
    pairs = similar_pairs([word if is_known else "" for word, is_known in zip(words, known, strict=True)], threads)
    if not len(pairs.rule):
        return pairs, np.zeros(0)
    rarer = np.minimum(counts[pairs.first], counts[pairs.second])
    band = np.log2(np.clip(rarer / _RAREST, 1, 2 ** (_BANDS - 1))).astype(np.int8)
    cosines = _cosines(directions, pairs.first, pairs.second, threads)
    mean, spread = _chance(directions, pairs, band)
    # A cosine below chance's mean is as unlikely for relatives as one at it, and likewise above the relatives' mean.
    by_chance = _density(np.maximum(cosines, mean), mean, spread) + 1e-12
    shape = np.minimum(pairs.stem, _LONG_STEM) + (_LONG_STEM + 1) * pairs.kind
    belief, factors = (cosines > mean + 2 * spread).astype(float), np.ones(shape.max() + 1)
    for _ in range(_STEPS):  # Expectation maximisation
        prior = _prior(belief, pairs.rule, shape, factors)
        typical, width = _normal(cosines, band, belief)
        ratio = _density(np.minimum(cosines, typical[band]), typical[band], width[band]) / by_chance
        belief = _updated(prior, ratio)
    belief = _updated(np.minimum(prior, _MOST_PRIOR), ratio)
    is_common = prior > np.where(pairs.kind == BEGINNING, _LEAST_BEGINNING_PRIOR, _LEAST_PRIOR)
    kept = (
        is_common
        & _fits_at_joint(pairs, belief)
        & (belief > _LEAST_BELIEF)
        & (cosines > mean + _MARGIN * band * spread)
    )
    return pairs.only(kept), belief[kept]


def _prior(belief: np.ndarray, rule: np.ndarray, shape: np.ndarray, factors: np.ndarray) -> np.ndarray:
    """The share of relatives under each pair's rule, with its odds put right for the length of its stem.

    Short stems meet by chance more often. The `factors` that say by how much are brought up to date here.
    """
    share = ((np.bincount(rule, belief) + 0.1) / (np.bincount(rule) + 10))[rule]
    factors *= (np.bincount(shape, belief) + 1) / (np.bincount(shape, _updated(share, factors[shape])) + 1)
    return _updated(share, factors[shape])


def _fits_at_joint(pairs: SimilarPairs, belief: np.ndarray) -> np.ndarray:
    """Whether each pair's affix meets a letter that it also meets, now and then, in the other relatives of its rule.

    In English -d follows e, so war and ward are unlike the pairs that made it a rule.
    """
    _, letter = np.unique(pairs.joint.astype(np.int64) * (COMPOUND + 1) + pairs.kind, return_inverse=True)
    _, meeting = np.unique(pairs.rule * (letter.max() + 1) + letter, return_inverse=True)
    usual = np.bincount(letter)[letter] / np.bincount(pairs.kind)[pairs.kind]
    seen, relatives = (np.bincount(each, belief)[each] - belief for each in (meeting, pairs.rule))
    return seen + 0.5 > _LEAST_FIT * usual * relatives


def _updated(chance: np.ndarray, ratio: np.ndarray) -> np.ndarray:
    """Bayes' rule."""
    return chance * ratio / (chance * ratio + 1 - chance)


def _chance(directions: np.ndarray, pairs: SimilarPairs, band: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For each pair, the mean and the standard deviation of the cosines of unrelated words that are as frequent."""
    random, means, spreads = np.random.default_rng(0), np.zeros(_BANDS), np.ones(_BANDS)
    for each in np.unique(band):
        places = np.flatnonzero(band == each)
        partners = random.integers(len(directions), size=_CHANCE_PAIRS // _BANDS)
        if len(places) > 100:  # Among a few, too many draws would meet their own partner.
            partners = pairs.second[random.choice(places, len(partners))]
        cosines = _cosines(directions, pairs.first[random.choice(places, len(partners))], partners)
        means[each], spreads[each] = cosines.mean(), max(cosines.std(), 0.01)
    return means[band], spreads[band]


def _normal(values: np.ndarray, band: np.ndarray, weights: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The weighted mean and standard deviation in each band."""
    total = np.maximum(np.bincount(band, weights), 1e-9)
    mean = np.bincount(band, weights * values) / total
    return mean, np.maximum(np.sqrt(np.bincount(band, weights * (values - mean[band]) ** 2) / total), 0.01)


def _density(values: np.ndarray, mean: np.ndarray, spread: np.ndarray) -> np.ndarray:
    return np.exp(-(((values - mean) / spread) ** 2) / 2) / spread


def _cosines(directions: np.ndarray, first: np.ndarray, second: np.ndarray, threads: int = 1) -> np.ndarray:
    cosines = np.empty(len(first), np.float32)
    return _filled(cosines, lambda at: np.einsum("ij,ij->i", directions[first[at]], directions[second[at]]), threads)


def _offsets(directions: np.ndarray, pairs: SimilarPairs, weights: np.ndarray) -> np.ndarray:
    """For each rule, the mean step from the first word to the second. It is shrunk where there are few pairs."""
    totals = np.bincount(pairs.rule, weights)
    shares, rules = weights / (totals[pairs.rule] + 0.3), np.tile(pairs.rule, 2)
    steps = _sparse(np.r_[shares, -shares], rules, np.r_[pairs.second, pairs.first], (len(totals), len(directions)))
    return steps @ directions


def _loans(pairs: SimilarPairs, belief: np.ndarray, trust: np.ndarray, weight: float) -> tuple[Any, Any]:
    """How much each word takes of each other word's vector, and of each rule's offset."""
    pulls = belief * np.where(pairs.kind == BEGINNING, _BEGINNING_PULL, 1)
    borrowers, lenders = np.r_[pairs.first, pairs.second], np.r_[pairs.second, pairs.first]
    loans = np.r_[pulls * np.where(pairs.kind == COMPOUND, _PULL_ON_PART, 1), pulls] * trust[lenders]
    loans *= weight / (1 + _CROWDING * np.bincount(borrowers, loans)[borrowers])
    signs, rules, words = np.repeat([-1, 1], len(pulls)), np.tile(pairs.rule, 2), len(trust)
    return (
        _sparse(loans, borrowers, lenders, (words, words)),
        _sparse(signs * loans, borrowers, rules, (words, rules.max() + 1)),
    )


def _sparse(values: np.ndarray, rows: np.ndarray, columns: np.ndarray, shape: tuple[int, int]) -> Any:
    from scipy.sparse import csr_array  # Most who import this module only load a model, and scipy is slow to import.

    return csr_array((values.astype(np.float32), (rows, columns)), shape)


def _directions(matrix: np.ndarray, threads: int = 1) -> tuple[np.ndarray, np.ndarray]:
    """Each word's direction from the centre of the space, or zeros if it has no vector; and that centre."""
    known = np.asarray(matrix.any(axis=1))
    centre = (matrix.sum(axis=0, dtype=np.float64) / max(known.sum(), 1)).astype(np.float32)
    directions = np.empty(matrix.shape, np.float32)
    return _filled(directions, lambda rows: unit_rows(matrix[rows] - centre) * known[rows, None], threads), centre


def _filled(out: np.ndarray, values: Callable[[slice], np.ndarray], threads: int) -> np.ndarray:
    """Work in blocks, which stay in the cache."""

    def fill(start: int) -> None:
        out[start : start + _AT_ONCE] = values(slice(start, start + _AT_ONCE))

    list(ordered_map(fill, range(0, len(out), _AT_ONCE), threads))
    return out


def _or_by_rank(counts: np.ndarray | None, words: int) -> np.ndarray:
    """A file of vectors has no counts. Its words are in order of frequency, so Zipf's law stands in."""
    return np.maximum(counts, 1) if counts is not None else 20.0 * words / np.arange(1, words + 1)
