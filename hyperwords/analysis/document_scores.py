"""How near each document is to a concept, a query or a pole of an axis, and whether groups of them differ."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import chain, repeat
from typing import Any, NamedTuple, Unpack

import numpy as np

from hyperwords.analysis.arguments import (
    Count,
    Positive,
    analysis,
    open_corpus,
    open_poles,
    open_vectors,
    open_words,
)
from hyperwords.analysis.axes import KOZLOWSKI, between, find_poles
from hyperwords.analysis.dictionary import Concept, Dictionary
from hyperwords.analysis.embedded import EmbeddedCorpus
from hyperwords.analysis.figures.canvas import GREY, colour, few, plain
from hyperwords.analysis.figures.estimates import Estimate, draw_groups, draw_rows, fit_rows
from hyperwords.analysis.regression import HELD_FIXED, Pooling, predictors_named, terms, time_notes
from hyperwords.analysis.result import Result, blockquote, title_of
from hyperwords.analysis.sif import ARORA, DocumentVectors
from hyperwords.analysis.word_lists import find
from hyperwords.corpus.corpus import CorpusSource
from hyperwords.corpus.documents import Documents
from hyperwords.corpus.groups import (
    MIN_UNITS,
    Groups,
    Units,
    Variable,
    choose_units,
    combined,
    counted_units,
    many_units,
    one_unit,
    variables,
)
from hyperwords.errors import HyperwordsError, InputError, UsageError, worded
from hyperwords.evaluation.significance import Interval, mean_and_interval
from hyperwords.formats.arrays import unit_rows
from hyperwords.formats.word_list import Words
from hyperwords.keywords import CorpusKeywords
from hyperwords.progress import log
from hyperwords.rendering.elements import Blockquote, Element, Paragraph, Table, show, show_interval
from hyperwords.vectors.word_vectors import VectorsLike

BELL = (
    "Bell, R. M. and McCaffrey, D. F. (2002). Bias reduction in standard errors for linear regression with "
    "multi-stage samples. Survey Methodology 28(2), 169\u2013181."
)

_EXCERPT = 12  # Tokens
_PASSAGE = 150  # Tokens, at most, for a person to code
_MOST_MEANS = 1_000
_FEW_NUMBERS = 10  # Beside other columns, one with more numbers than these is held fixed and makes no groups.
_MOST_CHECKED = 20_000  # Documents
_SEEDS_SHOWN = 5
_MOST_DOTS = 5_000
_MOST_COLOURS = 10


@dataclass(frozen=True)
class GroupMean:
    group: str
    documents: int
    units: int
    mean: float  # Of its units' means
    interval: Interval | None  # None with too few units


@dataclass(frozen=True)
class ScoreEffect:
    """A group's mean score less that of the group `against`, or what a step of 1 in a number adds to the score."""

    name: str
    against: str | None
    estimate: float
    interval: Interval | None = None  # None with too few units, as is p
    p: float | None = None


@dataclass(frozen=True)
class Agreement:
    """The rank correlation of the scores with those of another way to measure the concept."""

    name: str
    correlation: float  # NaN if that way gives every document the same


@dataclass(frozen=True)
class ShownDocument:
    document: int  # From 1
    title: str  # From its metadata
    passage: str  # Its words that do most to make its score high or low, or with no score its first
    score: float | None


@dataclass(frozen=True)
class CodingSample(Result):
    """Passages from across the range of the scores, in random order, with an empty column for a person's `code`."""

    passages: list[dict[str, Any]]
    _shown: list[Blockquote]

    def title(self) -> str:
        return "Passages to code"

    def rows(self) -> list[dict[str, Any]]:
        return self.passages

    def as_json(self) -> list[dict[str, Any]]:
        return self.passages

    def elements(self) -> list[Blockquote]:
        return self._shown

    def methods(self) -> str:
        return (
            f"We took {len(self.passages):,} documents at even steps from the lowest score to the highest, and put "
            f"them in random order. Of one that is longer than {_PASSAGE} words, we took the passage whose own score "
            "is nearest to the document's."
        )


class _Measure(NamedTuple):
    """What the documents are scored on."""

    direction: np.ndarray
    title: str
    scale: str  # For a figure's axis
    methods: str
    works: tuple[str, ...] = ()


@dataclass(frozen=True, eq=False, repr=False)
class DocumentScores(Result):
    """A row for each document, with its metadata and its `score`, or else its `vector`. A query keeps only the nearest.

    Attributes:
        scores: Each document's cosine with the concept, axis or query. It is NaN for one with no known word.
        shown: The highest and the lowest documents, those nearest to a query or, with no scores, the first.
        means: Of the groups of `by`, where there are scores.
        effects: The tests of the differences between them.
        dictionary: The words of a concept.
        hits: How often each document has one of those.
        checks: How far the scores of a concept hold.
    """

    scores: np.ndarray | None
    shown: list[ShownDocument]
    means: list[GroupMean]
    effects: list[ScoreEffect]
    dictionary: Dictionary | None
    hits: np.ndarray | None
    checks: list[Agreement]
    notes: list[str]
    _measure: _Measure | None
    _only_shown: bool
    _by: list[Variable]
    _groups: Groups | None
    _units: Units | None
    _text: EmbeddedCorpus
    _vectors: DocumentVectors
    _frame: Any  # The pandas frame that the documents came from, if they did

    def __repr__(self) -> str:
        return f"<DocumentScores of {self._some(len(self.shown) if self._only_shown else len(self._documents))}>"

    @property
    def vectors(self) -> np.ndarray:
        """A row for each document, all in memory."""
        return np.vstack(list(self._vectors.blocks()))

    def to_pandas(self) -> Any:
        """The rows as a data frame. If the documents came from one, it is that frame, with the new columns added."""
        import pandas as pd

        if self._frame is None:
            return pd.DataFrame(self)
        own = pd.DataFrame(replace(self, _frame=None)).drop(columns=self._documents.metadata.names, errors="ignore")
        theirs = self._frame.iloc[own["document"] - 1]
        own = own.loc[:, ~own.columns.str.startswith("metadata_")].set_axis(theirs.index)
        return pd.concat([theirs.rename(columns={name: f"metadata_{name}" for name in own}), own], axis=1)

    def sample(self, size: int = 50, seed: int = 1) -> CodingSample:
        """Passages across the range of the scores, for people to code."""
        if self.scores is None or self._measure is None:
            raise UsageError("a sample is drawn by the scores; give --concept, --axis or --query")
        chosen = np.random.default_rng(seed).permutation(_evenly(self.scores, size))
        starts, stops = np.array([self._passage(at, self.scores[at], self._measure) for at in chosen.tolist()]).T
        quotations = list(self._text.corpus.quote(starts, stops, 0))
        rows = [
            {"passage": each.text, "code": "", "document": at + 1, "place": each.place, "metadata": each.about}
            | {"score": float(self.scores[at])}
            for at, each in zip(chosen.tolist(), quotations, strict=True)
        ]
        return CodingSample(rows, [Blockquote(each.text, source=blockquote(each).source) for each in quotations])

    def title(self) -> str:
        columns = " and ".join(each.name for each in self._groups.variables) if self._groups else ""
        return (self._measure.title if self._measure else "The documents' vectors") + (columns and f", by {columns}")

    def rows(self) -> Iterator[dict[str, Any]]:
        if self._only_shown:
            chosen = np.array([each.document - 1 for each in self.shown], np.int64)
            return map(self._row, chosen.tolist(), self._metadata(chosen), repeat(None))
        vectors = chain.from_iterable(self._vectors.blocks()) if self.scores is None else repeat(None)
        return map(self._row, range(len(self._documents)), self._metadata(None), vectors)

    def as_json(self) -> Iterable[dict[str, Any]]:
        if not (self.means or self.effects):
            return self.rows()
        unit = self._units and self._units.name
        words = self.dictionary and [each.word for each in self.dictionary.words]
        for_all = {"unit": unit, "effects": self.effects, "words": words, "checks": self.checks, "notes": self.notes}
        return [vars(each) | for_all for each in self.means] or [for_all]

    def elements(self) -> Iterator[Element]:
        if self.dictionary:
            seeds = [each.word for each in self.dictionary.words if each.seed]
            lists = {"seeds": seeds, "added": self.dictionary.added}
            yield Table([], [[name, ", ".join(words)] for name, words in lists.items() if words])
        yield from map(Paragraph, self.notes)
        yield self._means_table()
        rows = [_effect_cells(each) for each in self.effects if each.p is not None]
        caption = HELD_FIXED * (len(self._by) > 1)
        yield Table(["effect", "against", "difference", "95% interval", "p"], rows, "<<>>>", caption=caption)
        yield self._checks_table()
        rows = [[show(each.score), each.title, each.passage] for each in self.shown]
        heading = ["score", "document", "its most telling words" if self._measure else "opening"]
        yield Table(heading, rows, ">", caption=self._caption())

    def methods(self) -> str:
        common = ", and then took out the direction that the documents have most in common"
        text = (
            f"We gave each of the {counted_units(len(self._documents), self._documents.name)} the mean of its words' "
            f"vectors, in which frequent words weigh less{common * bool(self._vectors.sif.common.any())} "
            "(Arora, Liang and Ma 2017). "
        )
        text += self._measure.methods if self._measure else ""
        if self._units and self.means:
            text += (
                f" A group's mean gives each {one_unit(self._units.name)} the same weight, and its 95% interval is "
                "from a jackknife that leaves out each in turn."
            )
        if self._units and any(each.p is not None for each in self.effects):
            text += (
                f" We regressed the scores on {predictors_named(self._by)}, with the same weight for "
                f"each of the {self._units}, and with standard errors clustered by them and corrected for their number "
                "(Bell and McCaffrey 2002). The p-values make no allowance for testing several differences."
            )
            if len(self._by) > 1 and any(each.numbers is not None for each in self._by):
                text += " A number that is held fixed enters as a linear spline."
        return text.strip()

    def works(self) -> list[str]:
        tested = any(each.p is not None for each in self.effects)
        return [ARORA, *(self._measure.works if self._measure else ()), *[BELL] * tested]

    def draw(self, figure: Any) -> None:
        axes = figure.subplots()
        if self._measure is None:
            self._draw_vectors(axes)
        elif self._groups and self.means:
            means = [Estimate(each.group, each.mean, each.interval) for each in self.means]
            across = ", ".join(each.name for each in self._groups.variables)
            draw_groups(axes, means, self._measure.scale, self._groups.ordered, across=across)
        else:
            fit_rows(figure, len(self.shown), margins=0.9)
            draw_rows(axes, [Estimate(each.title, each.score or 0) for each in self.shown], lacking=None)
            axes.set(xlabel=self._measure.scale, title=self._some(len(self.shown)))

    @property
    def _documents(self) -> Documents:
        return self._text.corpus.documents

    def _draw_vectors(self, axes: Any) -> None:
        drawn = _spaced(np.flatnonzero(self._vectors.known), _MOST_DOTS)
        vectors = unit_rows(self._vectors.take(drawn))
        places, lengths, _ = np.linalg.svd(vectors - vectors.mean(axis=0), full_matrices=False)
        x, y = np.pad(places * lengths, ((0, 0), (0, 1)))[:, :2].T
        axes.scatter(x, y, 12, GREY, linewidths=0)
        if self._groups and len(self._groups.names) <= _MOST_COLOURS:
            owns = [self._groups.codes[drawn] == code for code in range(len(self._groups.names))]
            keys = [axes.scatter(x[own], y[own], 14, colour(at), linewidths=0) for at, own in enumerate(owns)]
            axes.figure.legend(keys, map(plain, self._groups.names), loc="outside right center")
        axes.set(xlabel="The way in which they differ most", ylabel="The way in which they differ next")
        axes.set_title(f"{self._some(len(drawn))}: those that are near each other use similar words")

    def _means_table(self) -> Table:
        unit = self._units.name if self._units else ""
        units = {each.group: f"{each.units:,}" * (unit != self._documents.name) for each in self.means}
        rows = [
            [each.group, f"{each.documents:,}", units[each.group], show(each.mean), show_interval(each.interval)]
            for each in self.means
        ]
        heading = ["group", many_units(self._documents.name), many_units(unit), "mean score", "95% interval"]
        return Table(heading, rows, "<>>>>")

    def _checks_table(self) -> Table:
        seeds = [each for each in self.checks if each.name.startswith("without ")]
        ranked = sorted(seeds, key=lambda each: each.correlation)[:_SEEDS_SHOWN] + self.checks[len(seeds) :]
        rows = [[each.name, show(each.correlation, "z.2f") or "n/a"] for each in ranked]
        caption = "How far the ranking of the documents holds when it is made in another way: 1 is the same ranking."
        caption += " The other seeds matter less than these." * (len(ranked) < len(self.checks))
        return Table(["the other way", "rank correlation"], rows, "<>", caption=caption)

    def _caption(self) -> str:
        if self._measure is None:
            return worded("These are the first. For scores, give --concept, --axis or --query.")
        total, shown = len(self._documents), "The nearest" if self._only_shown else "The highest and the lowest"
        return f"{shown} of {counted_units(total, self._documents.name)}." * (len(self.shown) < total)

    def _some(self, count: int) -> str:
        total = len(self._documents)
        return f"{count:,} of " * (count < total) + counted_units(total, self._documents.name)

    def _metadata(self, chosen: np.ndarray | None) -> Iterable[dict[str, Any]]:
        """The columns of these documents, or of all. Those of a frame keep their types, and its index comes first."""
        if self._frame is not None:
            columns = [name for name in self._frame.columns if str(name) in self._documents.metadata.names]
            frame = self._frame[columns] if chosen is None else self._frame[columns].iloc[chosen]
            return frame.reset_index(drop=bool(set(frame.index.names) & set(columns))).to_dict("records")
        if chosen is None:
            return self._documents.metadata.rows()
        starts = self._documents.bounds[chosen]
        return (each.about for each in self._text.corpus.quote(starts, starts + 1, 0))

    def _row(self, at: int, metadata: dict[str, Any], vector: np.ndarray | None) -> dict[str, Any]:
        own: dict[str, Any] = {"known_tokens": int(self._vectors.known[at])}
        if self._groups:
            own["group"] = self._groups.names[self._groups.codes[at]] if self._groups.codes[at] >= 0 else None
        own |= {"vector": vector} if self.scores is None else {"score": float(self.scores[at])}
        if self.hits is not None:
            hits, tokens = int(self.hits[at]), int(self._documents.bounds[at + 1] - self._documents.bounds[at])
            own |= {"hits": hits, "hit_rate": hits / tokens if tokens else np.nan}
        theirs = {f"metadata_{name}" if name in (*own, "document") else name: cell for name, cell in metadata.items()}
        return {"document": at + 1} | theirs | own

    def _passage(self, document: int, score: float, measure: _Measure) -> tuple[int, int]:
        """Where the passage lies whose score is nearest to its document's."""
        start, stop = self._documents.bounds[document : document + 2]
        bounds = np.linspace(start, stop, -((start - stop) // _PASSAGE) + 1).round().astype(np.int64)
        sums, known = self._vectors.sums_between(bounds)
        gaps = np.abs(unit_rows(self._vectors.sif.less_common(sums)) @ measure.direction - score)
        best = int(np.argmin(np.where(known > 0, gaps, np.inf)))
        return int(bounds[best]), int(bounds[best + 1])


@analysis
def documents(
    vectors: VectorsLike,
    corpus: CorpusSource,
    *,
    concept: Words | None = None,
    expand: Count = 0,
    min_count: Count | None = None,
    axis: str | Sequence[Words] | None = None,
    query: str | None = None,
    by: str | None = None,
    unit: str | None = None,
    keep_common: bool = False,
    top: Positive = 10,
    **flags: Unpack[CorpusKeywords],
) -> DocumentScores:
    """A vector for each document, and its cosine with the words of a `concept`, with an `axis`, or with a `query` text.

    `expand` adds so many words to the concept, of those seen `min_count` times. With `by`, the groups' scores are
    compared, and `unit` is what counts as one observation. By default it is the speaker, if the table has one.
    """
    if sum(each is not None for each in (concept, axis, query)) > 1:
        raise UsageError("--concept, --axis and --query each give the score; choose one")
    if concept is None and (expand or min_count is not None):
        raise UsageError("--expand and --min-count choose words for a concept; add --concept, or drop them")
    if unit in ("line", "mention") or (unit and not by):
        raise UsageError("--unit is for the groups of --by, and is document or a column; drop it, or add --by")
    model, seeds = open_vectors(vectors), None if concept is None else open_words(concept)
    text = EmbeddedCorpus(model, open_corpus(corpus, model, **flags))
    table = text.corpus.documents
    columns = variables(table, by) if by else []
    groups = _groups(columns)
    stored = _document_vectors(text, keep_common)

    words = None if seeds is None else Concept(text, stored.sif.weights, seeds, expand, min_count)
    measure = _of_concept(words) if words else _of_axis(text, axis) if axis else _of_query(text, stored, query)
    scores = _scores(text, stored, measure) if measure else None
    hits = words.hits() if words else None
    units = choose_units(table, unit, columns) if columns and measure else None
    effects, notes = _effects(table, scores, columns, units) if scores is not None and units else ([], [])
    is_whole_frame = hasattr(corpus, "iloc") and hasattr(corpus, "columns") and len(corpus) == len(stored.known)  # type: ignore[arg-type]
    return DocumentScores(
        scores=scores,
        shown=list(_excerpts(text, stored, measure, scores, top, both_ends=query is None)),
        means=_means(scores, groups, units) if scores is not None and groups and units else [],
        effects=effects,
        dictionary=words.dictionary if words else None,
        hits=hits,
        checks=_checks(text, stored, words, scores, hits) if words and scores is not None and hits is not None else [],
        notes=list(map(worded, notes)),
        _measure=measure,
        _only_shown=query is not None,
        _by=columns,
        _groups=groups,
        _units=units,
        _text=text,
        _vectors=stored,
        _frame=corpus if is_whole_frame else None,
    )


def _groups(columns: list[Variable]) -> Groups | None:
    """A number with many values makes groups only where nothing else does, and none if it has too many."""
    grouping = [each for each in columns if each.numbers is None or len(each.levels) <= _FEW_NUMBERS]
    grouping = grouping or [each for each in columns[:1] if len(each.levels) <= _MOST_MEANS]
    return combined(grouping, _MOST_MEANS) if grouping else None


def _document_vectors(text: EmbeddedCorpus, keep_common: bool) -> DocumentVectors:
    are_few = int(np.count_nonzero(text.corpus.documents.lengths())) < MIN_UNITS
    if are_few and not keep_common:
        log.warning("so few documents cannot show what is common to all text, so it stays in their vectors")
    stored = DocumentVectors(text, keep_common or are_few)
    if unknown := int((stored.known == 0).sum()):
        log.warning("no vector or score for %s with no known word", counted_units(unknown, text.corpus.documents.name))
    return stored


def _of_concept(concept: Concept) -> _Measure:
    seeds = few(concept.dictionary.seeds)
    methods = f"{concept.dictionary.methods()} A document's score is its cosine with the mean of these words' vectors."
    return _Measure(concept.direction(), f"Documents on “{seeds}”", f"Nearness to {seeds} (cosine)", methods)


def _of_axis(text: EmbeddedCorpus, axis: str | Sequence[Words]) -> _Measure:
    poles = find_poles(text.vectors, *open_poles(axis))
    first, second = poles.first.words, poles.second.words
    methods = (
        f"A document's score is its cosine with the axis from {', '.join(second)} to {', '.join(first)} "
        "(Kozlowski, Taddy and Evans 2019)."
    )
    title = f"Documents between “{first[0]}” and “{second[0]}”"
    scale = f"What they are near to\n{between(first[:2], second[:2])}"
    return _Measure(poles.direction(text.matrix), title, scale, methods, (KOZLOWSKI,))


def _of_query(text: EmbeddedCorpus, stored: DocumentVectors, query: str | None) -> _Measure | None:
    if query is None:
        return None
    tokens = text.corpus.preparation.tokenize(query)
    find(text.vectors, tokens, "the query")  # To report what is missing
    (total,), _ = stored.sif.sums(text.vectors.lookup(tokens), np.array([len(tokens)]))
    methods, name = f"A document's score is its cosine with the text “{query}”, taken as a document.", plain(query)
    direction = unit_rows(stored.sif.less_common(total))
    return _Measure(direction, f"Documents near “{name}”", f"Nearness to “{name}” (cosine)", methods)


def _scores(text: EmbeddedCorpus, stored: DocumentVectors, measure: _Measure) -> np.ndarray:
    with np.errstate(invalid="ignore"):
        scores = np.concatenate([each @ measure.direction / np.linalg.norm(each, axis=1) for each in stored.blocks()])
    if np.isnan(scores).all() or not measure.direction.any():
        raise InputError(text.corpus.name, "nothing is left beyond what the documents share; add --keep-common")
    return scores.astype(np.float64)


def _means(scores: np.ndarray, groups: Groups, units: Units) -> list[GroupMean]:
    means = []
    for code, name in enumerate(groups.names):
        if len(own := np.flatnonzero((groups.codes == code) & ~np.isnan(scores))):
            _, which, sizes = np.unique(units.codes[own], return_inverse=True, return_counts=True)
            means.append(
                GroupMean(name, len(own), len(sizes), *mean_and_interval(scores[own], 1 / sizes[which], which))
            )
    return means


def _effects(
    documents: Documents, scores: np.ndarray, by: list[Variable], units: Units
) -> tuple[list[ScoreEffect], list[str]]:
    """The tests, and what the reader should know of them. The means are of use even where there can be no test."""
    pooling, notes = Pooling(by, len(documents)), [*units.notes, *time_notes(documents, by, units)]
    if not len(scored := np.flatnonzero(~np.isnan(scores) & pooling.complete)):
        raise HyperwordsError("no document has both a score and a value for --by; choose another column")
    try:
        found = terms(pooling.pooled(scores[scored, None], units.codes[scored], scored), by)
    except HyperwordsError as error:
        return [], [*notes, f"There is no test: {error}."]
    if untested := [each.name for each in found if not each.testable]:
        names = "; ".join(untested[:_FEW_NUMBERS]) + "; ..." * (len(untested) > _FEW_NUMBERS)
        notes.append(f"There is no test for {names}: a group needs {counted_units(MIN_UNITS, units.name)} or more.")
    return [
        ScoreEffect(each.name, each.against, float(each.coefficient[0]), *(each.t_test() if each.testable else ()))
        for each in found
    ], notes


def _effect_cells(effect: ScoreEffect) -> list[str]:
    form, p = "z.3f" if effect.against else "#.3g", show(effect.p) if (effect.p or 0) >= 0.001 else "< 0.001"
    sizes = show(effect.estimate, form), show_interval(effect.interval, form)
    return [effect.name, effect.against or "a step of 1", *sizes, p]


def _checks(
    text: EmbeddedCorpus, stored: DocumentVectors, concept: Concept, scores: np.ndarray, hits: np.ndarray
) -> list[Agreement]:
    chosen, seeds = _spaced(np.flatnonzero(~np.isnan(scores)), _MOST_CHECKED), concept.dictionary.seeds
    vectors, ranks = unit_rows(stored.take(chosen)), _ranks(scores[chosen])
    others = {f"without {seed}": concept.direction(without=seed) for seed in seeds if len(seeds) > 1}
    others["the seeds alone"] = concept.direction(expanded=False)
    checks = [Agreement(name, float(ranks @ _ranks(vectors @ direction))) for name, direction in others.items()]
    rates = hits[chosen] / text.corpus.documents.lengths()[chosen]
    return [
        *checks[: None if concept.dictionary.added else -1],
        Agreement("the rate of hits", float(ranks @ _ranks(rates))),
    ]


def _ranks(values: np.ndarray) -> np.ndarray:
    """Centred and of unit length, so that the product of two is Spearman's rho. Ties share their mean rank."""
    _, which, ties = np.unique(values, return_inverse=True, return_counts=True)
    ranks = (np.cumsum(ties) - ties / 2 - len(values) / 2)[which]
    return unit_rows(ranks) if len(ties) > 1 else ranks * np.nan


def _spaced(documents: np.ndarray, most: int) -> np.ndarray:
    return documents[:: -(-len(documents) // most)]


def _evenly(scores: np.ndarray, size: int) -> np.ndarray:
    """Documents at even steps of the score, as far as there are any: a rare concept's lie in the last few ranks."""
    ranked = np.argsort(scores, kind="stable")[: np.count_nonzero(~np.isnan(scores))]
    size, steps = min(size, len(ranked)), np.arange(min(size, len(ranked)))
    places = np.searchsorted(scores[ranked], np.linspace(scores[ranked[0]], scores[ranked[-1]], size))
    # Two steps that fall on one document take it and the next.
    return ranked[np.minimum(np.maximum.accumulate(places - steps), len(ranked) - size) + steps]


def _excerpts(
    text: EmbeddedCorpus,
    stored: DocumentVectors,
    measure: _Measure | None,
    scores: np.ndarray | None,
    top: int,
    both_ends: bool,
) -> Iterator[ShownDocument]:
    documents = text.corpus.documents
    if measure is None or scores is None:
        chosen = np.flatnonzero(documents.lengths())[:top]
        starts = documents.bounds[chosen]
        stops = np.minimum(starts + _EXCERPT, documents.bounds[chosen + 1])
    else:
        ranked = np.argsort(-scores, kind="stable")[: np.count_nonzero(~np.isnan(scores))]
        chosen = np.append(ranked[:top], ranked[top:][-top:]) if both_ends else ranked[:top]
        is_low = both_ends & (scores < np.nanmedian(scores))
        stretches = [stored.strongest_stretch(at, measure.direction * (-1) ** is_low[at], _EXCERPT) for at in chosen]
        starts, stops = np.array(stretches).T
    for at, each in zip(chosen.tolist(), text.corpus.quote(starts, stops, 0), strict=True):
        title = title_of(each.about) or f"{documents.name} {at + 1:,}"
        yield ShownDocument(at + 1, title, each.text, None if scores is None else float(scores[at]))
