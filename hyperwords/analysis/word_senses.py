"""`senses`: the senses that a word has in a corpus, and their shares in each group."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from typing import Any, Unpack

import numpy as np

from hyperwords.analysis.arguments import Count, Positive, Seed, analysis, open_corpus, open_vectors, open_words
from hyperwords.analysis.contexts import WeightedContexts
from hyperwords.analysis.figures.canvas import few
from hyperwords.analysis.figures.estimates import Estimate, draw_groups, draw_series
from hyperwords.analysis.mentions import Mentions, Query, draws_at, sum_by
from hyperwords.analysis.result import Result, blockquote
from hyperwords.analysis.sense_clusters import DRAWS, RUNS, Points, find_senses
from hyperwords.analysis.shares import KORN, MentionCounts
from hyperwords.analysis.sif import ARORA
from hyperwords.corpus.corpus import CorpusSource
from hyperwords.corpus.groups import MIN_UNITS, MOST_GROUPS, Groups, choose_units, counted_units, groups_of, one_unit
from hyperwords.corpus.printed import Quotation
from hyperwords.errors import InputError
from hyperwords.evaluation.significance import Interval
from hyperwords.formats.arrays import unit_rows
from hyperwords.formats.word_list import Words
from hyperwords.keywords import CorpusKeywords
from hyperwords.rendering.elements import Element, Heading, Notice, Paragraph, Table, show, show_interval
from hyperwords.vectors.word_vectors import VectorsLike

_HENNIG = (
    "Hennig, C. (2007). Cluster-wise assessment of cluster stability. Computational Statistics and Data Analysis "
    "52(1), 258\u2013271."
)
_WINDOW, _CLOSE = 20, 3
_SAMPLE = 1_500  # Mentions that the senses are found in. A twentieth of them still makes a cluster.
_FEWEST_MENTIONS = 30  # With fewer, a second sense could hardly show.
_LEAST_KEYNESS = 0.3


@dataclass(frozen=True)
class Sense:
    sense: int  # From 1, the largest first
    mentions: int
    share: float
    interval: Interval | None
    recurs: float  # The share of the draws of the units that find it again. NaN where the units are too few.
    words: list[str]  # Those around it that are most its own
    quotations: list[Quotation]

    @property
    def name(self) -> str:
        return f"{self.sense}: {', '.join(self.words[:3])}"


@dataclass(frozen=True)
class SenseShare:
    group: str
    sense: int
    mentions: int
    share: float  # Of the group's mentions. NaN if it has none.
    interval: Interval | None


@dataclass(frozen=True, repr=False)
class Senses(Result):
    """A row for each mention, with its `sense`. One that has no known word near it has none."""

    words: list[str]
    mentions: int  # That have a sense
    unit: str
    units: int  # That hold one of those
    senses: list[Sense]
    groups: list[SenseShare]
    notes: list[str]
    _query: Query
    _labels: np.ndarray  # Each mention's sense, or 0
    _by: Groups | None

    def __repr__(self) -> str:
        return f"<Senses: {len(self.senses)} of {few(self.words)}, in {self.mentions:,} mentions>"

    def title(self) -> str:
        return f"The senses of “{few(self.words)}”"

    def rows(self) -> Iterator[dict[str, Any]]:
        corpus = self._query.corpus
        quotations = (each for batch in self._query.mentions() for each in corpus.quote(batch.starts, batch.stops))
        return (
            {"sense": int(sense) or None} | each._asdict() for sense, each in zip(self._labels, quotations, strict=True)
        )

    def elements(self) -> Iterator[Element]:
        count, units = len(self.senses), counted_units(self.units, self.unit)
        yield Paragraph(
            f"{few(self.words)}: {count} sense{'s' * (count > 1)} in {self.mentions:,} mentions, from {units}"
        )
        heading = ["sense", "share", "95% interval", "recurs", "words around it"]
        caption = "A sense recurs in this share of the trials in which the text is drawn again at random."
        yield Table(heading, list(map(_cells, self.senses)), ">>>>", caption=caption)
        if self.mentions < _FEWEST_MENTIONS:
            yield Notice("So few mentions can hardly show more than one sense. A concordance lists them all.")
        if self._by and count > 1:
            yield self._table_of_groups(self._by)
        yield from map(Paragraph, self.notes)
        for sense in (sense for sense in self.senses if sense.quotations):
            yield Heading(f"Sense {sense.name}")
            yield from map(blockquote, sense.quotations)

    def methods(self) -> str:
        return (
            f"We gave each of the {self.mentions:,} mentions the weighted mean of the vectors of the {_WINDOW} words "
            "on each side, in which near words, rare words (Arora, Liang and Ma 2017) and its collocates count for "
            f"more. We cut these, or a sample of {_SAMPLE:,}, into many clusters, merged those that were alike, and "
            f"kept the senses on which {RUNS} such runs mostly agreed. This was done again for {DRAWS} random draws of "
            f"the {counted_units(self.units, self.unit)}. A sense recurs in a draw that has one with a Jaccard "
            "similarity above a half (Hennig 2007). Each "
            "mention was given its likeliest sense. The 95% intervals of the shares are Korn and Graubard's (1998), "
            f"with the variance from leaving out each {one_unit(self.unit)} in turn, and take the senses as given."
        )

    def works(self) -> list[str]:
        return [ARORA, _HENNIG, KORN]

    @property
    def has_figure(self) -> bool:
        return len(self.senses) > 1

    def draw(self, figure: Any) -> None:
        scale = "Share of the word's mentions"
        options: dict[str, Any] = {"percent": True, "lacking": f"fewer than {counted_units(MIN_UNITS, self.unit)}"}
        if self._by:
            series = {
                sense.name: [Estimate(each.group, each.share, each.interval) for each in self._shares_of(sense)]
                for sense in self.senses
            }
            draw_series(figure.subplots(), series, scale, self._by.ordered, across=_columns(self._by), **options)
        else:
            estimates = [Estimate(each.name, each.share, each.interval) for each in self.senses]
            draw_groups(figure.subplots(), estimates, scale, False, **options)

    def _shares_of(self, sense: Sense) -> list[SenseShare]:
        return [each for each in self.groups if each.sense == sense.sense]

    def _table_of_groups(self, by: Groups) -> Table:
        heading = [name for sense in self.senses for name in (f"sense {sense.sense}", "95% interval")]
        rows = []
        for shares in zip(*map(self._shares_of, self.senses), strict=True):
            cells = [cell for each in shares for cell in (show(each.share, ".0%"), show_interval(each.interval, ".0%"))]
            rows.append([shares[0].group, f"{sum(each.mentions for each in shares):,}", *cells])
        return Table([_columns(by), "mentions", *heading], rows, "<" + ">" * (len(heading) + 1))


@analysis
def senses(
    vectors: VectorsLike,
    corpus: CorpusSource,
    word: Words,
    *,
    by: str | None = None,
    unit: str | None = None,
    top: Positive = 8,
    passages: Count = 3,
    seed: Seed = 1,
    **flags: Unpack[CorpusKeywords],
) -> Senses:
    """The senses of a word, a phrase, a pattern or a list that counts as one, each with `top` words and `passages`.

    With `by`, also each sense's share in each group. `unit` is what is drawn again, and what the intervals count.
    """
    space, terms = open_vectors(vectors), open_words(word)
    text = open_corpus(corpus, space, **flags)
    groups = groups_of(text.documents, by, MOST_GROUPS) if by else None
    units, query = choose_units(text.documents, unit, groups.variables if groups else ()), Query(text, terms)
    contexts = WeightedContexts(space, text, _WINDOW)

    sample, around = _sample(contexts, query, seed)
    if not len(sample):
        raise InputError(text.name, f"no word near {few(query.terms)} has a vector; use vectors of a text like this")
    points_of = partial(_points, contexts, _collocate_weights(contexts, around), contexts.whitening(1))
    points, owners = points_of(around), units.at(sample.starts)
    can_draw = len(np.unique(owners)) >= MIN_UNITS
    weights, recurs = find_senses(points, _own_vector(contexts, query), owners if can_draw else sample.starts, seed)

    tally, labels = MentionCounts(text.documents, units, len(recurs) + 1), []  # The first kind is those with no sense.
    for batch in query.mentions():
        labels.append(_labels(points_of(contexts.around(batch)), weights))
        tally.add(batch.starts, labels[-1])
    totals, own = tally.counts[1:].sum(axis=0), _labels(points, weights) - 1
    centres = unit_rows(sum_by(own, points.vectors, len(recurs)))
    described, shares = [], []
    for at, hits in enumerate(tally.counts[1:]):
        others = (centres.sum(axis=0) - centres[at]) / max(len(recurs) - 1, 1)
        inside, direction = np.flatnonzero(own == at), centres[at] - others / 2
        best = inside[contexts.most_typical(around[inside], points.vectors[inside] @ direction)]
        best = best[np.sort(np.unique(sample.documents[best], return_index=True)[1])][:passages]
        (whole,) = tally.shares(hits, totals)
        described.append(
            Sense(
                at + 1,
                whole.hits,
                whole.value,
                whole.interval if len(recurs) > 1 else None,
                float(recurs[at]) if can_draw else np.nan,
                contexts.typical_words(around[inside], sample.documents[inside], direction, top),
                list(text.quote(sample.starts[best], sample.stops[best])),
            )
        )
        for name, part in zip(groups.names, tally.shares(hits, totals, groups), strict=True) if groups else ():
            interval = Interval(1, 1) if part.interval and len(recurs) == 1 else part.interval  # The senses are given.
            shares.append(SenseShare(name, at + 1, part.hits, part.value, interval))
    notes = list(units.notes)
    if left_out := tally.counts[0].sum():
        notes.append(f"Mentions with no known word near them have no sense: {left_out:,} in all.")
    figures = whole.total, units.name, whole.units
    return Senses(query.terms, *figures, described, shares, notes, query, np.concatenate(labels), groups)


def _sample(contexts: WeightedContexts, query: Query, seed: int) -> tuple[Mentions, np.ndarray]:
    """Some mentions, and their contexts. A passage that is repeated counts once, or it would make a sense by itself."""
    sample = Mentions.first(query.mentions(), lambda found: np.argsort(draws_at(found.starts, seed)), _SAMPLE)
    sample = sample.take(np.argsort(sample.starts))
    around = contexts.around(sample)
    kept = np.sort(np.unique(around, axis=0, return_index=True)[1])
    kept = kept[around[kept].max(axis=1) >= 0]
    return sample.take(kept), around[kept]


def _collocate_weights(contexts: WeightedContexts, around: np.ndarray) -> np.ndarray:
    """A word counts for more, the more often it stands near this one beyond what its frequency would give."""
    seen = np.bincount(around[around >= 0], minlength=len(contexts.table))
    keyness = np.log(np.maximum(seen - 0.5, 0.5) / (contexts.frequencies * seen.sum() + 0.5))
    return (contexts.weights * (keyness.clip(0) + _LEAST_KEYNESS)).astype(np.float32)


def _own_vector(contexts: WeightedContexts, query: Query) -> np.ndarray:
    """The word's, or a mean of those in a phrase or a list. Zeros if none has a vector."""
    known = np.isin(contexts.ids, query.ids)
    weights = contexts.weights[known] * np.sqrt(query.corpus.counts[contexts.ids[known]], dtype=np.float32)
    return unit_rows(weights @ contexts.table[known])


def _points(contexts: WeightedContexts, weights: np.ndarray, whitening: np.ndarray, around: np.ndarray) -> Points:
    """The closest words are a feature of their own, since grammar shows in them."""
    vectors, is_close = contexts.vectors(around, weights), np.abs(np.arange(2 * _WINDOW) - _WINDOW + 0.5) < _CLOSE
    whitened, close = unit_rows(vectors @ whitening), contexts.vectors(np.where(is_close, around, -1))
    return Points(vectors, whitened, np.hstack([whitened, close / 2, np.ones((len(around), 1), np.float32)]))


def _labels(points: Points, weights: np.ndarray) -> np.ndarray:
    return np.where(points.vectors.any(axis=1), (points.features @ weights).argmax(axis=1) + 1, 0).astype(np.int8)


def _cells(sense: Sense) -> list[str]:
    figures = [show(sense.share, ".0%"), show_interval(sense.interval, ".0%"), show(sense.recurs, ".0%")]
    return [str(sense.sense), *figures, " ".join(sense.words)]


def _columns(by: Groups) -> str:
    return ", ".join(each.name for each in by.variables)
