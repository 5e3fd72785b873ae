"""Where words fall between two poles (Kozlowski, Taddy & Evans 2019)."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import compress
from typing import Any, NamedTuple

import numpy as np

from hyperwords.analysis.arguments import Count, Positive, analysis, open_vectors, open_words
from hyperwords.analysis.figures.canvas import few
from hyperwords.analysis.figures.estimates import Estimate, draw_rows, fit_rows
from hyperwords.analysis.result import Result
from hyperwords.analysis.word_lists import Found, candidates, count_of, find, left_out, require_apart
from hyperwords.errors import InputError, UsageError
from hyperwords.evaluation.significance import Interval, jackknife_variance, margin
from hyperwords.formats.arrays import unit_rows
from hyperwords.formats.word_list import Words
from hyperwords.rendering.elements import Element, Paragraph, Table, show, show_interval
from hyperwords.vectors.word_vectors import VectorsLike, WordVectors

KOZLOWSKI = (
    "Kozlowski, A. C., Taddy, M. and Evans, J. A. (2019). The geometry of culture: Analyzing the meanings of class "
    "through word embeddings. American Sociological Review 84(5), 905–949."
)


class Poles(NamedTuple):
    """An axis runs from the mean of the second pole's unit vectors to that of the first's."""

    first: Found
    second: Found

    @property
    def rows(self) -> np.ndarray:
        return np.append(self.first.rows, self.second.rows)

    @property
    def weights(self) -> np.ndarray:
        """What each of the `rows` adds to the axis."""
        sizes = len(self.first.rows), len(self.second.rows)
        return np.repeat([1 / sizes[0], -1 / sizes[1]], sizes)

    def direction(self, vectors: np.ndarray) -> np.ndarray:
        """The axis among dense vectors, with unit length."""
        difference = self.weights @ unit_rows(vectors[self.rows].astype(np.float64))
        _require_length(difference @ difference)
        return unit_rows(difference)


@dataclass(frozen=True)
class Projection:
    word: str
    projection: float  # Its cosine with the axis: above 0 towards the first pole
    interval: Interval | None  # None unless each pole has two words or more
    count: int | None


@dataclass(frozen=True)
class Axis(Result):
    """The words, from the first pole to the second.

    Attributes:
        agreement: The cosine to expect between this axis and one made of as many other such words.
        misfits: The poles' words that fall on the wrong side of an axis made without them.
    """

    words: list[Projection]
    first: list[str]
    second: list[str]
    agreement: float | None
    misfits: list[str]
    missing: list[str]
    _paired: bool

    def title(self) -> str:
        return f"Where words fall between “{self.first[0]}” and “{self.second[0]}”"

    def rows(self) -> list[Projection]:
        return self.words

    def as_json(self) -> Iterator[dict[str, Any]]:
        for_all = {name: getattr(self, name) for name in ("first", "second", "agreement", "misfits", "missing")}
        return (vars(word) | for_all for word in self.words)

    def elements(self) -> Iterator[Element]:
        rows = [
            [each.word, show(each.projection), show_interval(each.interval), show(each.count, ",")]
            for each in self.words
        ]
        yield Table(["word", "projection", "95% interval", "count"], rows, "<>>>")
        yield Paragraph(f"Above 0: {' '.join(self.first)}")
        yield Paragraph(f"Below 0: {' '.join(self.second)}")
        if self.agreement is None:
            yield Paragraph("Give two words or more for each pole to see intervals, and whether the words agree.")
        else:
            meaning = "the cosine to expect with an axis of other such words"
            yield Paragraph(f"The poles' words agree at {self.agreement:.2f}: {meaning}.")
        if self.misfits:
            yield Paragraph(f"Nearer to the other pole than to their own: {' '.join(self.misfits)}")
        yield from left_out(self.missing)

    def methods(self) -> str:
        text = (
            f"An axis was made from two lists of words, one for each pole ({', '.join(self.first)}; and "
            f"{', '.join(self.second)}). The axis is the mean of the first list's vectors less that of the second's, "
            "with each vector scaled to unit length, and a word's projection is its cosine with that axis "
            "(Kozlowski, Taddy and Evans 2019)."
        )
        if self.agreement is not None:
            text += (
                f" The 95% intervals come from a jackknife that leaves out each {'pair' if self._paired else 'word'} "
                "of the poles in turn. They show how much rests on the choice of those words, and not how the vectors "
                "would vary with another sample of text."
            )
        return text

    def works(self) -> list[str]:
        return [KOZLOWSKI]

    def draw(self, figure: Any) -> None:
        fit_rows(figure, len(self.words), margins=0.7)
        axes, estimates = (
            figure.subplots(),
            [Estimate(each.word, each.projection, each.interval) for each in self.words],
        )
        draw_rows(axes, estimates, lacking="a pole has only one word")
        axes.set_xlabel(f"{between(self.first, self.second)}\nPlace between the poles (cosine with the axis)")


@analysis
def axis(
    vectors: VectorsLike,
    first: Words,
    second: Words,
    words: Words | None = None,
    *,
    paired: bool = False,
    top: Positive = 10,
    min_count: Count = 0,
    cpu: int | None = None,
) -> Axis:
    """Project the `words` on the axis between two poles, or find the `top` words at each end of it.

    `paired` says that the poles list opposites in the same order, such as he and she. A pair is then kept or dropped
    whole. The work is too little for `cpu` to matter.
    """
    vectors, first, second = open_vectors(vectors), open_words(first), open_words(second)
    words = None if words is None else open_words(words)
    poles, broken = _whole_pairs(vectors, first, second) if paired else (find_poles(vectors, first, second), [])
    found = _extremes(vectors, poles, top, min_count) if words is None else find(vectors, words, "the list to place")
    among, cosines = (vectors.cosines(rows, poles.rows).astype(np.float64) for rows in (poles.rows, found.rows))
    places = _project(cosines, among, poles.weights[None])[:, 0]
    intervals: list[Interval | None] = [None] * len(places)
    agreement, misfits = None, []
    if min(len(poles.first.rows), len(poles.second.rows)) > 1:
        samples = _jackknife_samples(poles, paired)
        agreement, misfits = _agreement(among, poles.weights, samples), _misfits(among, poles)
        intervals = _intervals(places, [_project(cosines, among, sample) for sample in samples], agreement)
    placed = [
        Projection(found.words[at], float(places[at]), intervals[at], count_of(vectors, found.rows[at]))
        for at in np.argsort(-places, kind="stable").tolist()
    ]
    missing = [*broken, *poles.first.missing, *poles.second.missing, *found.missing]
    return Axis(placed, poles.first.words, poles.second.words, agreement, misfits, missing, paired)


def find_poles(vectors: WordVectors, first: Sequence[str], second: Sequence[str]) -> Poles:
    poles = Poles(find(vectors, first, "the first pole"), find(vectors, second, "the second pole"))
    require_apart(*poles, "the two poles")
    return poles


def between(first: list[str], second: list[str]) -> str:
    """The label of an axis in a figure."""
    return f"← {few(second, 22)}   |   {few(first, 22)} →"


def _whole_pairs(vectors: WordVectors, first: list[str], second: list[str]) -> tuple[Poles, list[str]]:
    """The poles without the pairs that lack a word, and those words."""
    if len(first) != len(second):
        raise UsageError(f"--paired needs poles of the same length, not of {len(first)} and {len(second)} words")
    all_words = find_poles(vectors, first, second)
    whole = (vectors.lookup(first) >= 0) & (vectors.lookup(second) >= 0)
    if not whole.any():
        raise InputError(vectors.name, "every pair lacks a word; list more pairs, or drop --paired")
    poles = find_poles(vectors, list(compress(first, whole)), list(compress(second, whole)))
    if not len(poles.first.rows) == len(poles.second.rows) == whole.sum():
        raise UsageError("with --paired, a word may be in only one pair; drop the others")
    return poles, all_words.first.missing + all_words.second.missing


def _extremes(vectors: WordVectors, poles: Poles, top: int, min_count: int) -> Found:
    rows = np.setdiff1d(candidates(vectors, min_count), poles.rows)
    if not len(rows):
        raise InputError(
            vectors.name, "no word but the poles' own is left to list; name the words, or lower --min-count"
        )
    rows = rows[np.argsort((vectors.unit @ (poles.weights.astype(np.float32) @ vectors.unit[poles.rows]))[rows])]
    rows = np.union1d(rows[:top], rows[-top:])
    return Found([vectors.words[row] for row in rows.tolist()], rows, [])


def _project(cosines: np.ndarray, among: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Each word's cosine with each axis, from the words' cosines with the poles' and those among the poles'."""
    squared_lengths = (weights @ among * weights).sum(axis=1)
    _require_length(squared_lengths.min())
    return cosines @ weights.T / np.sqrt(squared_lengths)


def _require_length(squared_length: float) -> None:
    if squared_length < 1e-6:
        raise InputError("the two poles", "their vectors are the same, so there is no axis between them; choose others")


def _jackknife_samples(poles: Poles, paired: bool) -> list[np.ndarray]:
    """The weights of the axis without each word in turn: a sample for each pole, or one for the pairs."""
    sizes = len(poles.first.rows), len(poles.second.rows)
    first, second = ((1 - np.eye(size)) / (size - 1) for size in sizes)
    if paired:
        return [np.hstack([first, -second])]
    return [np.hstack([first, np.full(sizes, -1 / sizes[1])]), np.hstack([np.full(sizes[::-1], 1 / sizes[0]), -second])]


def _agreement(among: np.ndarray, weights: np.ndarray, samples: list[np.ndarray]) -> float:
    """The share of the axis's squared length that is not noise from the choice of words."""
    noise = sum((len(each) - 1) * ((each - weights) @ among * (each - weights)).sum(axis=1).mean() for each in samples)
    return float(max(1 - noise / (weights @ among @ weights), 0))


def _intervals(places: np.ndarray, samples: list[np.ndarray], agreement: float) -> list[Interval | None]:
    """The jackknife's, with Welch's degrees of freedom."""
    margins = margin([jackknife_variance(sample) for sample in samples])
    # Noise in the axis draws every cosine towards 0, so an interval must reach that much farther out.
    stretched = places / np.sqrt(max(agreement, 1e-6))
    lows, highs = np.minimum(places, stretched) - margins, np.maximum(places, stretched) + margins
    return list(map(Interval, np.maximum(lows, -1).tolist(), np.minimum(highs, 1).tolist()))


def _misfits(among: np.ndarray, poles: Poles) -> list[str]:
    """The words that are on average nearer to the other pole's words than to the rest of their own."""
    same = np.outer(poles.weights, poles.weights) > 0
    own = (among * same).sum(axis=1) - among.diagonal()
    wrong = own / (same.sum(axis=1) - 1) < (among * ~same).sum(axis=1) / (~same).sum(axis=1)
    return [word for word, each in zip(poles.first.words + poles.second.words, wrong, strict=True) if each]
