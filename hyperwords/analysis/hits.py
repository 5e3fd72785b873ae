"""`concordance`: every mention of a word as it is printed, and how frequent the word is in each group."""

import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import islice
from typing import Annotated, Any, Unpack

import numpy as np

from hyperwords.analysis.arguments import Positive, analysis, open_corpus, open_vectors, open_words
from hyperwords.analysis.contexts import WeightedContexts
from hyperwords.analysis.figures.canvas import COLOURS, few
from hyperwords.analysis.figures.estimates import Estimate, draw_groups
from hyperwords.analysis.mentions import Mentions, Query, ids_around
from hyperwords.analysis.result import Result, blockquote
from hyperwords.analysis.shares import KORN, MentionCounts
from hyperwords.analysis.sif import ARORA
from hyperwords.analysis.word_lists import find
from hyperwords.corpus.corpus import Corpus, CorpusSource
from hyperwords.corpus.groups import MIN_UNITS, Groups, Units, choose_units, counted_units, groups_of, one_unit
from hyperwords.corpus.printed import Quotation
from hyperwords.errors import UsageError
from hyperwords.evaluation.significance import Interval
from hyperwords.formats.arrays import unit_rows
from hyperwords.formats.word_list import Words
from hyperwords.keywords import CorpusKeywords
from hyperwords.options import Choice, Whole
from hyperwords.rendering.elements import Element, Paragraph, Strong, Table, show, show_interval
from hyperwords.vectors.word_vectors import VectorsLike, WordVectors

_MOST_GROUPS = 1_000  # There may be one for each year.
_SORTING_WORDS = 3
_WINDOW = 10
_LINES_IN_A_TABLE = 5_000
_STRETCHES = 60
_MILLION = 1e6
_BYTES_TO_SORT_A_HIT = 160


@dataclass(frozen=True)
class Frequency:
    group: str
    hits: int
    tokens: int
    units: int
    per_million: float
    interval: Interval | None


@dataclass(frozen=True, repr=False)
class Concordance(Result):
    """A row for each hit or, where there are `groups`, for each of those. `hits()` gives the hits in either case."""

    words: list[str]
    count: int  # Of all hits, listed or not
    documents: int  # That have one
    groups: list[Frequency]
    _query: Query
    _listed: Mentions | None  # None for all, in the order of the text
    _near: "_Nearness | None"
    _width: int
    _spread: np.ndarray  # The hits in each of some equal stretches of the corpus
    _by: Groups | None
    _units: Units | None

    def __repr__(self) -> str:
        return f"<Concordance: {self.count:,} hits of {few(self.words)}>"

    def title(self) -> str:
        return f"“{few(self.words)}” in {self._query.corpus.name}"

    def hits(self) -> Iterator[dict[str, Any]]:
        """They are read from the corpus as they are wanted, so any number may be."""
        for batch in self._batches():
            hits = (each._asdict() for each in self._quotations(batch))
            if self._near:
                hits = (hit | {"nearness": each} for hit, each in zip(hits, self._near.of(batch).tolist(), strict=True))
            yield from hits

    def rows(self) -> Iterator[Any]:
        return iter(self.groups) if self._by else self.hits()

    def as_json(self) -> Iterator[Any]:
        return self.rows()

    @property
    def is_listing(self) -> bool:
        return not self._by

    def elements(self) -> Iterator[Element]:
        corpus, listed = self._query.corpus, self.count if self._listed is None or self._by else len(self._listed)
        documents = counted_units(self.documents, corpus.documents.name)
        rate = f"{_MILLION * self.count / len(corpus.ids):,.1f} per million tokens"
        shown = f" The first {listed:,} are listed." * (listed < self.count)
        yield Paragraph(f"{self.count:,} hit{'s' * (self.count != 1)} in {documents}, or {rate}.{shown}")
        yield from self._frequencies() if self._by else self._lines()
        if self._units:
            if not all(each.interval for each in self.groups):
                yield Paragraph(
                    f"A group with fewer than {counted_units(MIN_UNITS, self._units.name)} has no interval."
                )
            yield from map(Paragraph, self._units.notes or [f"Each {one_unit(self._units.name)} is one observation."])

    def methods(self) -> str:
        text = f"We found every occurrence of {', '.join(f'“{word}”' for word in self.words)}."
        if self._near:
            text += (
                f" We ordered them by the cosine between the mean vector of {few(self._near.words)} and that of the "
                f"{_WINDOW} words on each side, in which near and rare words count for more (Arora, Liang and Ma 2017)."
            )
        if self._units:
            text += (
                " A group's frequency is its hits per million tokens. Its 95% interval is Korn and Graubard's (1998), "
                f"with the variance from leaving out each {one_unit(self._units.name)} in turn, or that of the groups "
                "together if that is larger."
            )
        return text

    def works(self) -> list[str]:
        return [ARORA] * bool(self._near) + [KORN] * bool(self._units)

    def draw(self, figure: Any) -> None:
        axes = figure.subplots()
        if self._by and self._units:
            estimates = [Estimate(each.group, each.per_million, each.interval) for each in self.groups]
            lacking = f"fewer than {counted_units(MIN_UNITS, self._units.name)}"
            options = {"across": self._columns, "from_zero": True, "lacking": lacking}
            draw_groups(axes, estimates, "Hits per million tokens", self._by.ordered, **options)
        else:
            axes.stairs(self._spread, np.linspace(0, 100, _STRETCHES + 1), fill=True, color=COLOURS[0])
            axes.set(xlabel="Place in the corpus, from its first token to its last (%)", ylabel="Hits", xlim=(0, 100))
            axes.yaxis.get_major_locator().set_params(integer=True)

    @property
    def _columns(self) -> str:
        return ", ".join(each.name for each in self._by.variables) if self._by else ""

    def _batches(self) -> Iterator[Mentions]:
        return self._query.mentions() if self._listed is None else self._listed.batches()

    def _quotations(self, batch: Mentions) -> Iterator[Quotation]:
        return self._query.corpus.quote(batch.starts, batch.stops, self._width)

    def _lines(self) -> Iterator[Table]:
        """A table is held whole while its columns are measured, so a long one comes in parts."""
        lines = (
            [each.left.lstrip(), [Strong(each.match), each.right], blockquote(each).source]
            for batch in self._batches()
            for each in self._quotations(batch)
        )
        while rows := list(islice(lines, _LINES_IN_A_TABLE)):
            yield Table([], rows, "><<", labels=0)

    def _frequencies(self) -> Iterator[Table]:
        form = ",.1f"
        rows = [
            [
                each.group,
                f"{each.hits:,}",
                f"{each.tokens:,}",
                show(each.per_million, form),
                show_interval(each.interval, form),
            ]
            for each in self.groups
        ]
        yield Table([self._columns, "hits", "tokens", "per million", "95% interval"], rows, "<>>>>")


@analysis
def concordance(
    corpus: CorpusSource,
    word: Words,
    *,
    by: str | None = None,
    unit: str | None = None,
    sort: Annotated[str, Choice("position", "left", "right")] | None = None,
    near: Words | None = None,
    vectors: VectorsLike | None = None,
    width: Annotated[int, Whole(0, 1_000)] = 7,
    top: Positive | None = None,
    **flags: Unpack[CorpusKeywords],
) -> Concordance:
    """Every hit of a word, a phrase, a pattern such as `crim*` or a list of them, with `width` words on each side.

    They are in the order of the text, or of the words to their left or right, or of how `near` their contexts are to
    some words by the `vectors`. With `by`, the rows are the word's frequency in each group.
    """
    if (near is None) != (vectors is None):
        raise UsageError("--near names the words, and --vectors the model that says what is near them; give both")
    if near is not None and sort:
        raise UsageError("--near and --sort each give an order; drop one")
    if unit and not by:
        raise UsageError("--unit is for the intervals of --by; add that, or drop it")
    space, terms = None if vectors is None else open_vectors(vectors), open_words(word)
    text = open_corpus(corpus, space, **flags)
    groups = groups_of(text.documents, by, _MOST_GROUPS) if by else None
    units = choose_units(text.documents, unit, groups.variables) if groups else None
    query, tally = Query(text, terms), units and MentionCounts(text.documents, units)
    nearness = None if space is None or near is None else _Nearness(space, text, open_words(near))
    has_hit, spread = np.zeros(len(text.documents), bool), np.zeros(_STRETCHES, np.int64)
    for batch in query.mentions():
        has_hit[batch.documents] = True
        spread += np.bincount(batch.starts * _STRETCHES // len(text.ids), minlength=_STRETCHES)
        if tally:
            tally.add(batch.starts)
    count = int(spread.sum())
    return Concordance(
        words=query.terms,
        count=count,
        documents=int(has_hit.sum()),
        groups=_frequencies(tally, groups, units) if tally and groups and units else [],
        _query=query,
        _listed=_in_order(query, count, sort, nearness, top),
        _near=nearness,
        _width=width,
        _spread=spread,
        _by=groups,
        _units=units,
    )


class _Nearness:
    """The cosine of a context with the mean of some `words`, which are spelt as in the vectors."""

    def __init__(self, vectors: WordVectors, text: Corpus, typed: Sequence[str]) -> None:
        targets, self._contexts = find(vectors, typed, "--near"), WeightedContexts(vectors, text, _WINDOW)
        self.words = targets.words
        self._direction = unit_rows(unit_rows(vectors.unit[targets.rows] - self._contexts.centre).mean(axis=0))

    def of(self, batch: Mentions) -> np.ndarray:
        """NaN for an empty context."""
        points = self._contexts.vectors(self._contexts.around(batch))
        return np.where(points.any(axis=1), points @ self._direction, np.nan)

    def order(self, found: Mentions) -> np.ndarray:
        return np.argsort(-np.concatenate(list(map(self.of, found.batches()))), kind="stable")


def _in_order(query: Query, count: int, sort: str | None, near: _Nearness | None, top: int | None) -> Mentions | None:
    text, listed = query.corpus, min(count, top or count)
    if not near and sort not in ("left", "right"):
        return None if listed == count else Mentions.first(query.mentions(), lambda found: np.arange(listed), listed)
    if listed * _BYTES_TO_SORT_A_HIT > text.runtime.memory:
        raise UsageError(f"{listed:,} hits are too many to sort within --memory; raise it, or list fewer with --top")
    return Mentions.first(
        query.mentions(), near.order if near else partial(_alphabetical, text, sort == "right"), listed
    )


def _frequencies(tally: MentionCounts, groups: Groups, units: Units) -> list[Frequency]:
    found = []
    for name, share in zip(groups.names, tally.shares(tally.counts[0], np.diff(units.bounds), groups), strict=True):
        interval = share.interval and Interval(*(_MILLION * end for end in share.interval))
        found.append(Frequency(name, share.hits, share.total, share.units, _MILLION * share.value, interval))
    return found


def _alphabetical(text: Corpus, by_right: bool, found: Mentions) -> np.ndarray:
    """By the nearest word on that side, then by the next, and then by position."""
    columns = slice(_SORTING_WORDS, None) if by_right else slice(_SORTING_WORDS - 1, None, -1)
    ids = np.vstack([ids_around(text, batch, _SORTING_WORDS)[:, columns].astype(np.int32) for batch in found.batches()])
    present = np.unique(ids[ids >= 0]).tolist()
    ranks = np.full(len(text.counts) + 1, -1, np.int32)  # The end of a document comes first.
    ranks[sorted(present, key=lambda each: _sorting_key(text.words[each]))] = np.arange(len(present))
    return np.lexsort(ranks[ids].T[::-1])


def _sorting_key(word: str) -> tuple[str, str]:
    """So that é stands with e, and not after z."""
    letters = unicodedata.normalize("NFD", word.casefold())
    return "".join(each for each in letters if not unicodedata.combining(each)), word
