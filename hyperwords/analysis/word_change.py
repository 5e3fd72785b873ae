"""What `drift` found: each word's change, and the tables, the figure and the methods paragraph that tell it."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

from hyperwords.analysis.alignment import HAMILTON
from hyperwords.analysis.figures.canvas import GREY, WIDTH, colour, plain
from hyperwords.analysis.figures.labels import Label, fix_layout, frame_labels, place_labels
from hyperwords.analysis.result import Result, blockquote
from hyperwords.analysis.sif import ARORA
from hyperwords.corpus.groups import counted_units
from hyperwords.corpus.printed import Quotation
from hyperwords.formats.arrays import unit_rows
from hyperwords.progress import log
from hyperwords.rendering.elements import Element, Heading, Inline, Notice, Paragraph, Strong, Table, show

_DUBOSSARSKY = (
    "Dubossarsky, H., Weinshall, D. and Grossman, E. (2017). Outta control: Laws of semantic change and inherent "
    "biases in word representation models. Proceedings of EMNLP, 1136\u20131145."
)
_GONEN = (
    "Gonen, H., Jawahar, G., Seddah, D. and Goldberg, Y. (2020). Simple, interpretable and stable method for detecting "
    "words with usage change across corpora. Proceedings of ACL, 538\u2013555."
)
_TUSHER = (
    "Tusher, V. G., Tibshirani, R. and Chu, G. (2001). Significance analysis of microarrays applied to the ionizing "
    "radiation response. Proceedings of the National Academy of Sciences 98(9), 5116\u20135121."
)
_MEASURES = {
    "mentions": (
        "We gave each mention of a word the weighted mean of the vectors of the ten words on each side, in which near "
        "and rare words count for more (Arora, Liang and Ma 2017), and took from it the mean mention of all words in "
        "its period. A word's distance is the squared difference of its two mean mentions, divided by the sum of their "
        "squared lengths, at the division of the periods where they differ most.",
        ARORA,
    ),
    "cosine": (
        "A word's distance is 1 less the cosine of its vectors in two periods, once their spaces are aligned "
        "(Hamilton, Leskovec and Jurafsky 2016), for the two periods that differ most.",
        HAMILTON,
    ),
    "neighbours": (
        "A word's distance is the share of its nearest neighbours that are replaced (Gonen et al. 2020), for the two "
        "periods that differ most.",
        _GONEN,
    ),
}
_MOST_PANELS = 24
_NEIGHBOURS_DRAWN = 30  # Over all periods


@dataclass(frozen=True)
class Use:
    """A word in one period, or in all those on one side of its change."""

    period: str
    frequency: int | None  # None where the files do not say.
    from_first: float  # Its distance from the first that has it. NaN where this one lacks it.
    neighbours: list[str]  # Its nearest words or, for mentions, the words around it that are most its own here
    quotation: Quotation | None = None


@dataclass(frozen=True)
class WordDrift:
    """`distance` is NaN for a word that only one period has.

    Attributes:
        expected: The distance that chance alone gives this word, at its frequencies.
        score: How far it differs beyond chance, in standard deviations of the shuffles.
        flagged: Whether that is enough. None where there is no control.
        when: The first period after the change. It and the two sides are known only from mentions.
    """

    word: str
    distance: float
    periods: list[Use]
    expected: float = np.nan
    score: float = np.nan
    flagged: bool | None = None
    when: str | None = None
    before: Use | None = None
    after: Use | None = None

    @property
    def sides(self) -> list[Use]:
        return [self.before, self.after] if self.before and self.after else self.periods


@dataclass(frozen=True)
class Turnover:
    """A word that is at least twenty times as frequent in some periods as in the others."""

    word: str
    period: str  # Where it is frequent
    frequency: int
    elsewhere: int


@dataclass(frozen=True)
class Control:
    shuffles: int
    error_rate: float  # For mentions the false discovery rate, and otherwise the chance of any false flag
    threshold: float  # The score to beat
    flagged: int  # Of all the words that were compared


class Point(NamedTuple):
    word: str
    period: int | None  # None for a neighbour that the word has in several
    x: float
    y: float


# The vector of a word's neighbour in one of its `sides`, or for None its own, in coordinates that all sides share
Locate = Callable[[WordDrift, int, str | None], np.ndarray]


@dataclass(frozen=True, kw_only=True, repr=False)
class Drift(Result):
    """A row for each of the `words`. The flagged ones come first, by their distance, and then the others by score."""

    words: list[WordDrift]
    compared: int
    measure: str
    control: Control | None = None
    by: str | None = None  # The columns that made the periods
    unit: str | None = None  # What the control shuffles: "document", "line" or a column
    units: int | None = None
    too_few: str | None = None  # Why there is no control, where one was asked for
    arrived: Sequence[Turnover] = ()
    vanished: Sequence[Turnover] = ()
    notes: Sequence[str] = ()
    ordered: bool = True  # Whether the periods follow each other
    as_table: bool = True  # Or else as words and distances, for other programs
    _locate: Locate

    def __repr__(self) -> str:
        return f"<Drift: {len(self.words):,} of {self.compared:,} words, by {self.measure}>"

    def title(self) -> str:
        return "Words that changed" if self.ordered else f"Words that differ by {self.by}"

    def rows(self) -> Iterator[dict[str, Any]]:
        for word in self.words:
            row = {name: getattr(word, name) for name in ("word", "distance", "expected", "score", "flagged")}
            if self.measure == "mentions":
                row["when"] = word.when
                for side, use in {"before": word.before, "after": word.after}.items():
                    row |= {side: use and use.period, f"{side}_count": use and use.frequency}
                    row[f"{side}_words"] = use.neighbours if use else []
                    row[f"{side}_quotation"] = use.quotation.text if use and use.quotation else None
            else:
                for use in word.periods:
                    row |= {f"{use.period}_count": use.frequency, f"{use.period}_neighbours": use.neighbours}
            yield row

    def as_json(self) -> Iterator[dict[str, Any]]:
        names = ("measure", "compared", "control", "unit", "units", "too_few", "arrived", "vanished")
        return (vars(word) | {name: getattr(self, name) for name in names} for word in self.words)

    def elements(self) -> Iterator[Element]:
        if not self.as_table:
            yield Table([], [[word.word, show(word.distance, "z.6f")] for word in self.words], tabs=True)
            return
        column, is_mentions = (self.by or "period").partition(":")[0].partition("/")[0], self.measure == "mentions"
        heading = ["word", "distance", "by chance", "score", "", column, "count", "from first"]
        rows = [self._cells(word, at) for word in self.words for at in range(len(word.sides))]
        caption = "A distance of 0 means the same use, and one of 1 means unrelated uses."
        if self.control:
            caption += " The score says how sure the change is, in standard deviations."
        yield Table([*heading, "words around it" if is_mentions else "neighbours"], rows, "<>>><<>>", caption=caption)
        yield from self._verdict()
        yield from map(Paragraph, self.notes)
        for word in self.words:
            quotations = [use.quotation for use in word.sides if use.quotation]
            if quotations and (word.flagged or not (self.control and self.words[0].flagged)):
                yield Heading(word.word + f", from {word.when}" * bool(word.when and len(word.periods) > 2))
                yield from map(blockquote, quotations)
        arrived = "Words that arrived" if self.ordered else "Words that one group has, and the others hardly use"
        for title, words in ((arrived, self.arrived), ("Words that vanished", self.vanished)):
            cells = [[each.word, each.period, f"{each.frequency:,}", f"{each.elsewhere:,}"] for each in words]
            yield Table(["word", column, "count", "elsewhere"], cells, "<<>>", title=title)

    def _cells(self, word: WordDrift, side: int) -> list[Inline]:
        use = word.sides[side]
        figures = [show(word.distance), show(word.expected), show(word.score, "z.1f"), "*" * bool(word.flagged)]
        own = [""] * 5 if side else [Strong(word.word), *figures]
        from_first = show(use.from_first, "z.2f") if len(word.sides) > 2 else ""
        return [*own, use.period, show(use.frequency, ","), from_first, " ".join(use.neighbours)]

    def _verdict(self) -> Iterator[Element]:
        if not (control := self.control):
            yield Notice(f"{self.compared:,} words were compared, with no control: rare ones seem to change by chance.")
            if self.too_few:
                yield Notice(f"None can be flagged: {self.too_few}.")
                yield Paragraph("Add documents, or choose a smaller unit. With lines, one text alone can cause a flag.")
            return
        flagged, rate = f"* {control.flagged:,} of {self.compared:,} words", f"{100 * control.error_rate:.3g}%"
        if self.measure == "mentions":
            yield Paragraph(f"{flagged} differ beyond chance, by {self._shuffles()}.")
            yield Paragraph(f"No more than {rate} of the flags are expected to be false.")
        else:
            yield Paragraph(f"{flagged} score above {control.threshold:z.1f}, the highest in {self._shuffles()}.")
            yield Paragraph(f"If the groups differed only by chance, {rate} of runs would show any * at all.")

    def _shuffles(self) -> str:
        assert self.control and self.unit and self.units
        shuffles = f"{self.control.shuffles:,} shuffle{'s' * (self.control.shuffles > 1)}"
        return f"{shuffles} of the {counted_units(self.units, self.unit)}"

    def methods(self) -> str:
        text = f"We compared {self.compared:,} words. {_MEASURES[self.measure][0]}"
        if not self.control:
            return f"{text} There was no control for chance."
        rate = f"{100 * self.control.error_rate:.3g}%"
        text += (
            f" As a control (Dubossarsky, Weinshall and Grossman 2017), we made {self._shuffles()} across the groups"
        )
        if self.measure == "mentions":
            return f"{text}, and flagged words at a false discovery rate of {rate} (Tusher, Tibshirani and Chu 2001)."
        return (
            f"{text}, and built the vectors again for each. We flagged a word whose score was above that of every word "
            f"in every shuffle, so the chance of any false flag is {rate}."
        )

    def works(self) -> list[str]:
        control = [_DUBOSSARSKY, *[_TUSHER] * (self.measure == "mentions")] if self.control else []
        return [_MEASURES[self.measure][1], *control]

    def points(self, word: WordDrift) -> list[Point]:
        """The word on each side, then its neighbours, on their two principal axes. A shared one is at its mean."""
        sides = [use.neighbours[: max(1, _NEIGHBOURS_DRAWN // len(word.sides))] for use in word.sides]
        marks: list[tuple[str | None, list[int]]] = [(None, [at]) for at in range(len(sides))]
        for name in dict.fromkeys(name for names in sides for name in names):
            marks.append((name, [at for at, use in enumerate(word.sides) if name in use.neighbours]))
        vectors = unit_rows(np.array([sum(self._locate(word, at, name) for at in own) for name, own in marks]))
        axes, lengths, _ = np.linalg.svd(vectors - vectors.mean(axis=0), full_matrices=False)
        xy = np.pad(axes * lengths, ((0, 0), (0, 1)))[:, :2]
        xy *= np.where(xy[0] > 0, -1, 1)  # An axis has no sign of its own, and time should start on the left.
        return [
            Point(name or word.word, own[0] if len(own) == 1 else None, *place)
            for (name, own), place in zip(marks, xy.tolist(), strict=True)
        ]

    @property
    def has_figure(self) -> bool:
        return any(np.isfinite(word.distance) for word in self.words)

    def draw(self, figure: Any) -> None:
        words = [word for word in self.words if np.isfinite(word.distance)]
        if not words:
            return super().draw(figure)
        if len(words) > _MOST_PANELS:
            log.warning("the figure has room for the first %d of the %d words", _MOST_PANELS, len(words))
        words = words[:_MOST_PANELS]
        columns = 1 if len(words) == 1 else 2 if len(words) <= 6 else 3
        rows = -(-len(words) // columns)
        if len(words) > 1:
            figure.set_size_inches(0.6 * WIDTH * columns, 3 * rows + 0.7)
        panels = [figure.add_subplot(rows, columns, at + 1) for at in range(len(words))]
        labels = [self._draw_word(axes, word) for axes, word in zip(panels, words, strict=True)]
        near = "the words around it" if self.measure == "mentions" else "its nearest words"
        key = f"Bold: the word in each period.\nIn the same colour: {near} then. In grey: those of several periods."
        figure.supxlabel(key, size=8)
        fix_layout(figure)
        for axes, own in zip(panels, labels, strict=True):
            place_labels(axes, own)

    def _draw_word(self, axes: Any, word: WordDrift) -> list[Label]:
        """Draw all but the labels. Only a flagged word gets a line, which is an arrow where the groups are dated."""
        names, points = [use.period for use in word.sides], self.points(word)
        labels = [Label(name, *points[at][2:], colour(at), bold=True, dot=True) for at, name in enumerate(names)]
        labels += [Label(name, x, y, GREY if at is None else colour(at)) for name, at, x, y in points[len(names) :]]
        frame_labels(axes, labels)
        verdict = {True: "differs beyond chance", False: "not shown to differ", None: "not tested"}
        axes.set_title(f"{plain(word.word)}: {verdict[word.flagged]}")
        dated = all(name[:1].isdigit() for name in names)
        for before, after in pairwise(points[: len(names)]) if word.flagged else ():
            line = {"arrowstyle": "-|>" if dated else "-", "color": "#aaaaaa", "shrinkA": 5, "shrinkB": 5}
            axes.annotate("", (after.x, after.y), (before.x, before.y), arrowprops=line, zorder=1)
        return labels


def listing_order(distances: np.ndarray, scores: np.ndarray, flagged: np.ndarray) -> np.ndarray:
    """Flagged words by how far they moved, then the rest by how near they came to it, then the untested by distance."""
    return np.lexsort((-distances, np.where(flagged, 0, -scores), ~flagged))
