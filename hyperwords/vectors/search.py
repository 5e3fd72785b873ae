"""Queries as they are typed, and the one search for the rows that score highest with a vector."""

import re
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np
from threadpoolctl import threadpool_limits

from hyperwords.native.threads import ordered_map
from hyperwords.vectors.matrix import VectorMatrix

_MANY = 4  # Queries, from which they share one reading of the matrix
_GROUP = 32  # Rows
_TILE = 16 * _GROUP
_MOST_PEAKS = 2**24
_MOST_QUERIES = 2**10
_SIGN = re.compile(r" +([-+]) +")
_COMMA = re.compile(r"(?<!\d),|,(?!\d)")  # Not that of 1,000


class Neighbour(NamedTuple):
    word: str
    score: float


class QueryVector(NamedTuple):
    vector: np.ndarray  # Of unit length, if the scores are to be cosines
    own: Sequence[int] = ()  # The rows of its words, which are no answer


def terms_of(query: str, is_word: Callable[[str], bool]) -> list[tuple[int, list[str]]]:
    """The lists of words in a query such as `he,him - she,her`, each with its sign. A known word is never cut."""
    parts = [query] if is_word(query) else _SIGN.split(query.strip(" "))
    terms = []
    for sign, part in zip(["+", *parts[1::2]], parts[::2], strict=True):
        listed = [] if is_word(part) else [word.strip(" ") for word in _COMMA.split(part) if word.strip(" ")]
        terms.append((-1 if sign == "-" else 1, list(dict.fromkeys(listed)) or [part]))
    return terms


def search(
    matrix: VectorMatrix,
    queries: Sequence[QueryVector],
    top: int,
    wanted: np.ndarray,
    cosines: bool = True,
    threads: int = 1,
) -> list[list[tuple[int, float]]]:
    """For each query, the `top` of the wanted rows with their scores."""
    most = top + max((len(query.own) for query in queries), default=0)
    answers = []
    if matrix.is_dense and len(queries) >= _MANY and 0 < most * _GROUP * _MANY < len(wanted):
        vectors = np.array([query.vector for query in queries])
        shortlists = _shortlists(partial(matrix.block, cosines=cosines), vectors, wanted, most, threads)
        for query, rows in zip(queries, shortlists, strict=True):
            rows = rows[wanted[rows] & (rows[:, None] != query.own).all(axis=1)]
            found = best(matrix.scores(query.vector, cosines, rows), top)
            answers.append([(int(rows[at]), score) for at, score in found])
    else:
        for query in queries:
            answers.append(best_wanted(matrix.scores(query.vector, cosines), top, wanted, query.own))
    return answers


def best_wanted(scores: np.ndarray, top: int, wanted: np.ndarray, own: Sequence[int] = ()) -> list[tuple[int, float]]:
    """`best` of those that are wanted, and not the query's own. The scores of the others are overwritten."""
    scores[~wanted] = -np.inf
    for row in own:
        scores[row] = -np.inf
    return best(scores, top)


def best(scores: np.ndarray, top: int) -> list[tuple[int, float]]:
    """The places of the `top` highest scores, each with its score, and ties in order. Minus infinity is left out."""
    if top <= 0 or not len(scores):
        return []
    # Each of the highest peaks is a score, and they are far quicker to find than the highest scores.
    width = max(min(16 * top + 1000, len(scores) // 4), 1)
    peaks = scores[: len(scores) // width * width].reshape(-1, width).max(axis=0)
    least = np.partition(peaks, -top)[-top] if top <= width else -np.inf
    places = np.flatnonzero(scores >= least if least > -np.inf else scores > least)
    places = places[np.argsort(-scores[places], kind="stable")[:top]]
    return list(zip(places.tolist(), scores[places].tolist(), strict=True))


def _shortlists(
    block: Callable[[slice], np.ndarray], vectors: np.ndarray, wanted: np.ndarray, top: int, threads: int
) -> Iterator[np.ndarray]:
    """For each vector, some rows in order, among which are the `top` wanted ones by their products with it.

    Only the peak of each group of rows is kept. The best rows lie in the groups that have the highest peaks.
    """
    step = min(_MOST_PEAKS * _GROUP // len(wanted) + 1, _MOST_QUERIES)
    for first in range(0, len(vectors), step):
        for peaks in _peaks(block, vectors[first : first + step], wanted, threads):
            groups = np.flatnonzero(peaks >= np.partition(peaks, -top)[-top])
            rows = (_GROUP * groups[:, None] + np.arange(_GROUP)).ravel()
            yield rows[rows < len(wanted)]


def _peaks(block: Callable[[slice], np.ndarray], vectors: np.ndarray, wanted: np.ndarray, threads: int) -> np.ndarray:
    peaks = np.empty((len(vectors), -(-len(wanted) // _GROUP)), np.float32)

    def fill(start: int) -> None:
        products = block(slice(start, start + _TILE)) @ vectors.T
        products[~wanted[start : start + _TILE]] = -np.inf
        if short := -len(products) % _GROUP:
            products = np.pad(products, ((0, short), (0, 0)), "edge")
        groups = products.reshape(-1, _GROUP, len(vectors))
        peaks[:, start // _GROUP : (start + _TILE) // _GROUP] = groups.max(axis=1).T

    with threadpool_limits(1, "blas"):
        list(ordered_map(fill, range(0, len(wanted), _TILE), threads))
    return peaks
