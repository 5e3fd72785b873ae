"""Two measures of how much a word differs between spaces."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations

import numpy as np

from hyperwords.analysis.alignment import anchors_needed, fit
from hyperwords.analysis.neighbours import SharedWords, overlap, shared_words, top_neighbours
from hyperwords.errors import UsageError, unknown_name
from hyperwords.representations.base import Representation

MEASURES = ("cosine", "neighbours")
_USUAL_NEIGHBOURS = 100


@dataclass(frozen=True, eq=False)
class Changes:
    """An entry for each shared word, in each period where there are two axes."""

    shared: SharedWords
    distances: np.ndarray  # The largest between any two periods
    from_first: np.ndarray
    frequencies: np.ndarray | None


@dataclass(frozen=True, kw_only=True)
class Measure:
    """Which words are compared, and how.

    Attributes:
        name: `cosine` is 1 less the cosine of a word's aligned vectors (Hamilton et al. 2016). `neighbours` is the
            share of its nearest neighbours that are replaced (Gonen et al. 2020), and needs no alignment.
        neighbours: How many of them: by default 100, or a tenth of the words if that is fewer.
        min_count: Only words that every period has this many times are compared.
        restrict: Only this many of them are, those that are most frequent in all periods.
    """

    name: str = "cosine"
    neighbours: int | None = None
    min_count: int = 0
    restrict: int | None = None

    def __post_init__(self) -> None:
        if self.name not in MEASURES:
            raise unknown_name("measure", self.name, MEASURES)
        if self.neighbours is not None and self.name != "neighbours":
            raise UsageError("--neighbours belongs to --measure neighbours; add that, or drop it")

    def changes(self, spaces: Sequence[Representation]) -> Changes:
        if len(spaces) < 2:
            raise UsageError("a change needs two periods or more; name another")
        needed = anchors_needed(spaces) if self.name == "cosine" else (self.neighbours or 1) + 2
        shared = shared_words(spaces, at_least=needed, min_count=self.min_count, restrict=self.restrict)
        pairs = list(combinations(range(len(spaces)), 2))  # Those with the first period come first.
        if self.name == "cosine":
            alike = [
                fit(spaces[a], spaces[b], SharedWords(shared.words, shared.rows[[a, b]])).cosines for a, b in pairs
            ]
        else:
            k = self.neighbours or max(1, min(_USUAL_NEIGHBOURS, len(shared.words) // 10))
            lists = [top_neighbours(space, own, own, k).places for space, own in zip(spaces, shared.rows, strict=True)]
            alike = [overlap(lists[a], lists[b]) for a, b in pairs]
        distances = 1 - np.array(alike, np.float64)
        from_first = np.vstack([np.zeros(len(shared.words)), distances[: len(spaces) - 1]])
        counts = [
            each.frequencies[own] for each, own in zip(spaces, shared.rows, strict=True) if each.frequencies is not None
        ]
        return Changes(
            shared, distances.max(axis=0), from_first, np.array(counts) if len(counts) == len(spaces) else None
        )
