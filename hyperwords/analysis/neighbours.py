"""The words that several spaces share, their neighbours in each, and how far those agree."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from hyperwords.errors import InputError
from hyperwords.progress import progress
from hyperwords.vectors.word_vectors import WordVectors

_SCORES_AT_ONCE = 2**23


@dataclass(frozen=True, eq=False)
class SharedWords:
    """The words that have a vector in every space. Those that are frequent in all come first."""

    words: list[str]
    rows: np.ndarray  # spaces x words: `rows[s, i]` is the row of `words[i]` in space `s`.


class Neighbours(NamedTuple):
    """A line for each word that was asked about, nearest first."""

    places: np.ndarray  # Among the candidates
    scores: np.ndarray


def shared_words(
    spaces: Sequence[WordVectors],
    *,
    at_least: int = 2,
    min_count: int = 0,
    restrict: int | None = None,
    among: Collection[str] | None = None,
) -> SharedWords:
    """Match words exactly as they are spelt. Fewer than `at_least` is an error that gives the count.

    Only words `among` these are kept, if each space has seen them `min_count` times; then the first `restrict`.
    """
    among = None if among is None else set(spaces[0].preparation.spell(list(among), spaces[0].index))
    words = [word for word in spaces[0].index if among is None or word in among]
    rows = np.array([space.lookup(words, exact_case=True) for space in spaces])
    rows = rows[:, (rows >= 0).all(axis=0)]
    shared = rows.shape[1]
    if min_count:
        counts = [space.require_counts("--min-count")[own] for space, own in zip(spaces, rows, strict=True)]
        rows = rows[:, np.min(counts, axis=0) >= min_count]
    ranks = [_ranks(space, needed=restrict is not None)[own] for space, own in zip(spaces, rows, strict=True)]
    frequent = rows.shape[1]
    rows = rows[:, np.argsort(np.max(ranks, axis=0), kind="stable")[:restrict]]
    if rows.shape[1] >= at_least:
        return SharedWords([spaces[0].words[row] for row in rows[0].tolist()], rows)

    if frequent >= at_least:
        found, remedy = f"--restrict leaves {restrict:,} of the {shared:,} shared words", "raise it"
    elif shared >= at_least:
        found, remedy = f"--min-count leaves {frequent:,} of the {shared:,} shared words", "lower it"
    elif among is not None:
        found, remedy = f"these share {shared:,} of the listed words", "list more, spelt as in the vocabularies"
    else:
        found, remedy = f"these share {shared:,} of their words", "check their language and case, or lower --thr"
    names = " and ".join(dict.fromkeys(str(space.name) for space in spaces))
    raise InputError(names, f"{found}, and at least {at_least:,} are needed; {remedy}")


def top_neighbours(space: WordVectors, rows: np.ndarray, candidates: np.ndarray, k: int) -> Neighbours:
    """For each of the `rows`, the `k` nearest of the rows in `candidates`, itself aside. `k` must be fewer than those.

    Ties go to the earlier candidate, so spaces that are given the same words in the same order break them alike.
    """
    found = Neighbours(np.empty((len(rows), k), np.int64), np.empty((len(rows), k), np.float32))
    pool, step = space.unit[candidates], max(1, _SCORES_AT_ONCE // max(len(candidates), space.dim))
    with progress("finding neighbours", len(rows), "words") as advance:
        for start in range(0, len(rows), step):
            block = slice(start, start + step)
            vectors = space.unit[rows[block]]
            # Nearly all pairs of words share a context, so a dense product beats a sparse one.
            scores = vectors @ pool.T if space.is_dense else (pool @ vectors.toarray(order="F").T).T.copy()
            scores[rows[block, None] == candidates] = -np.inf
            found.places[block] = places = _highest(scores, k)
            found.scores[block] = np.take_along_axis(scores, places, axis=1)
            advance(len(scores))
    return found


def overlap(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """For each word, the share of its neighbours that are in both spaces' `places`, in whatever order: 0 to 1."""
    both = np.sort(np.hstack([first, second]), axis=1)
    return np.count_nonzero(both[:, 1:] == both[:, :-1], axis=1) / first.shape[1]


def _ranks(space: WordVectors, needed: bool) -> np.ndarray:
    """Each row's place by frequency. Where no word is to be cut off by it, the order of the rows will do."""
    return np.argsort(space.by_frequency()) if needed or space.counts is not None else np.arange(len(space.words))


def _highest(scores: np.ndarray, k: int) -> np.ndarray:
    """The columns of each row's `k` highest scores, as a stable sort of the whole row would give them."""
    lowest = np.partition(scores, -k, axis=1)[:, -k, None]
    lines, columns = np.nonzero(scores >= lowest)
    order = np.lexsort((-scores[lines, columns], lines))
    return columns[order][np.searchsorted(lines, np.arange(len(scores)))[:, None] + np.arange(k)]
