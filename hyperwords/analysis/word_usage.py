"""Whether groups of documents use a word differently, and how: embedding regression on à la carte vectors."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from os import PathLike
from typing import Annotated, Any, NamedTuple, Unpack

import numpy as np

from hyperwords.analysis.arguments import (
    Count,
    Positive,
    Seed,
    analysis,
    open_corpus,
    open_poles,
    open_vectors,
    open_words,
)
from hyperwords.analysis.axes import KOZLOWSKI, between, find_poles
from hyperwords.analysis.embedded import EmbeddedCorpus, fit_transform, read_transform
from hyperwords.analysis.figures.canvas import few, plain
from hyperwords.analysis.figures.estimates import Estimate, draw_groups, draw_rows, fit_rows
from hyperwords.analysis.mentions import Mentions, Query, ids_around, sampled_mentions, sum_by
from hyperwords.analysis.regression import HELD_FIXED, Pooling, Pools, Term, predictors_named, terms, time_notes
from hyperwords.analysis.result import Result, blockquote
from hyperwords.corpus.corpus import CorpusSource
from hyperwords.corpus.groups import (
    MIN_UNITS,
    Units,
    Variable,
    choose_units,
    counted_units,
    many_units,
    one_unit,
    require_few,
    variables,
)
from hyperwords.errors import HyperwordsError, InputError, worded
from hyperwords.evaluation.significance import Interval, mean_and_interval
from hyperwords.formats.arrays import unit_rows
from hyperwords.formats.word_list import Words
from hyperwords.keywords import CorpusKeywords
from hyperwords.options import Whole
from hyperwords.progress import log
from hyperwords.rendering.elements import Blockquote, Element, Heading, Paragraph, Table, show, show_interval
from hyperwords.vectors.word_vectors import VectorsLike

PERMUTATIONS = 999
WORKS = (
    "Khodak, M., Saunshi, N., Liang, Y., Ma, T., Stewart, B. and Arora, S. (2018). A la carte embedding: Cheap but "
    "effective induction of semantic feature vectors. Proceedings of ACL, 12\u201322.",
    "Rodriguez, P. L., Spirling, A. and Stewart, B. M. (2023). Embedding regression: Models for context-specific "
    "description and inference. American Political Science Review 117(4), 1255\u20131274.",
    "Green, B., Hobbs, W., Avila, S., Rodriguez, P. L., Spirling, A. and Stewart, B. M. (2025). Measuring distances "
    "in high dimensional spaces. Political Analysis.",
)

_MOST_POOLS = 10_000  # That get vectors. It bounds the memory and the time, however frequent the word is.
_CANDIDATES = 10_000  # Mentions, among which the typical passages are found
_PEERS = 100  # The words as frequent, among which a difference is ranked
_FEWEST_PEERS = 10
_PEER_MENTIONS = 2_000
_PEERS_AT_ONCE = 20
_RANGES = 4  # Into which a column of numbers is cut, to describe it
_NEAR = 100  # A word that sets a group apart must be one of so many nearest to it.
_SPARE = 5  # Passages that are read for each that is wanted, since some may be copies
_QUOTED = 12  # Words on each side


@dataclass(frozen=True)
class Effect:
    """One coefficient. It has only its squared norm where there are too few units to tell a difference from noise.

    Attributes:
        name: As in "party = R", or just the column for a number, whose effect is that of adding 1 to it.
        against: The group that it is compared with.
        corrected: The squared norm less its bias. Noise can take this below 0.
        rank: Its place, from the largest, among the effects on `ranked` words that are about as frequent.
    """

    name: str
    against: str | None
    squared_norm: float
    corrected: float | None = None
    interval: Interval | None = None
    p: float | None = None
    rank: int | None = None
    ranked: int | None = None


@dataclass(frozen=True)
class TypicalPassage:
    document: int  # From 1
    metadata: dict[str, str]
    text: str  # As it is printed, with the mention in brackets
    place: str
    _shown: Blockquote

    def __str__(self) -> str:
        return self.text


@dataclass(frozen=True)
class GroupUsage:
    """One group of one column, whatever its other columns say.

    Attributes:
        place: On the axis, if there is one. It is on the scale of a cosine.
        distinctive: The near words that are nearest to it by the widest margin over the column's other groups.
    """

    column: str
    group: str
    mentions: int
    units: int
    place: float | None
    interval: Interval | None
    nearest: list[str]
    distinctive: list[str]
    passages: list[TypicalPassage]

    @property
    def name(self) -> str:
        return f"{self.column} = {self.group}" if self.column else self.group


@dataclass(frozen=True)
class WordUsage(Result):
    """Its rows and its figure are the `effects` or, where there is an axis or nothing to compare, the `groups`."""

    words: list[str]
    mentions: int
    unit: str
    units: int  # That hold a mention
    effects: list[Effect]
    groups: list[GroupUsage]
    axis: tuple[list[str], list[str]] | None
    notes: list[str]
    _by: list[Variable]
    _win: int
    _is_fitted: bool  # Whether the transform is

    def title(self) -> str:
        columns = " and ".join(each.name for each in self._by)
        return f"The use of “{few(self.words)}”" + (columns and f", by {columns}")

    def rows(self) -> list[Effect] | list[GroupUsage]:
        return self.effects if self.effects and not self.axis else self.groups

    def elements(self) -> Iterator[Element]:
        yield Paragraph(f"{', '.join(self.words)}: {self._sample()}")
        yield from map(Paragraph, self.notes)
        caption = "A difference of 0 is what chance gives." + f" {HELD_FIXED}" * (len(self._by) > 1)
        if any(each.rank for each in self.effects):
            caption += " The rank is among words that are about as frequent: 1 differs most."
        heading = ["effect", "against", "difference", "95% interval", "p", "rank"]
        if tested := [each for each in self.effects if each.p is not None]:
            yield Table(heading, list(map(_effect_cells, tested)), "<<>>>>", caption=caption)
        units = {each.name: f"{each.units:,}" * (self.unit != "mention") for each in self.groups}
        rows = [
            [each.name, f"{each.mentions:,}", units[each.name], show(each.place), show_interval(each.interval)]
            for each in self.groups
        ]
        poles = "Above 0: {}. Below 0: {}.".format(*map(", ".join, self.axis)) if self.axis else ""
        yield Table(["group", "mentions", many_units(self.unit), "place", "95% interval"], rows, "<>>>>", caption=poles)
        for group in self.groups:
            yield Heading(group.name)
            lists = {"nearest": group.nearest, "distinctive": group.distinctive}
            yield Table([], [[name, " ".join(words)] for name, words in lists.items() if words])
            yield from (passage._shown for passage in group.passages)

    def methods(self) -> str:
        source = "fitted on this corpus" if self._is_fitted else "that was made beforehand"
        text = (
            f"We studied {', '.join(self.words)}: {self._sample()}. Each mention got the mean vector of the known "
            f"words among the {self._win} on each side of it, multiplied by an à la carte transform {source} "
            "(Khodak et al. 2018)."
        )
        unit = one_unit(self.unit)
        if any(each.p is not None for each in self.effects):
            text += (
                f" We regressed these vectors on {predictors_named(self._by)}, giving each {unit} "
                "the same weight (Rodriguez, Spirling and Stewart 2023). A difference is a coefficient's squared norm, "
                f"less what noise adds to it (Green et al. 2025). Its p is from {PERMUTATIONS} permutations that keep "
                f"each {unit} whole, with no allowance for testing several differences."
            )
            if self.unit != "mention" and len(self._by) > 1 and any(each.numbers is not None for each in self._by):
                text += " A number that is held fixed enters as a linear spline."
        if any(each.rank for each in self.effects):
            text += " We ranked each difference among those of the words that are nearest in frequency."
        if self.axis:
            first, second = map(", ".join, self.axis)
            text += (
                f" A group's place is the projection of its mean vector on the axis from {second} to {first} "
                "(Kozlowski, Taddy and Evans 2019), divided by the length of the mean of all mentions. Its 95% "
                f"interval is from a jackknife that leaves out each {unit} in turn."
            )
        return text

    def works(self) -> list[str]:
        return [*WORKS[: 3 if self.effects else 1], *[KOZLOWSKI] * bool(self.axis)]

    @property
    def has_figure(self) -> bool:
        return bool(self.axis) or any(each.p is not None for each in self.effects)

    def draw(self, figure: Any) -> None:
        if not self.has_figure:
            raise InputError("the figure", "no difference was tested, so there is nothing to draw; add --axis")
        if not self.axis:
            self._draw_effects(figure)
            return
        places = [Estimate(each.name, each.place or 0, each.interval) for each in self.groups]
        ordered = len(self._by) == 1 and self._by[0].ordered
        scale = f"What the words around it are near to\n{between(self.axis[0][:2], self.axis[1][:2])}"
        draw_groups(figure.subplots(), places, scale, ordered)

    def _draw_effects(self, figure: Any) -> None:
        """The categories share a panel. A number's effect is on a scale of its own."""
        tested = [each for each in self.effects if each.p is not None]
        categories, numbers = [each for each in tested if each.against], [[each] for each in tested if not each.against]
        panels = [categories, *numbers] if categories else numbers
        fit_rows(figure, 3 * len(tested), margins=0.3 + 0.5 * len(panels))
        grid = figure.subplots(len(panels), squeeze=False, height_ratios=[len(each) + 0.2 for each in panels])
        for axes, panel in zip(grid[:, 0], panels, strict=True):
            draw_rows(axes, list(map(_estimate, panel)))
        grid[-1, 0].set_xlabel("How far the words around it differ (0 is no more than by chance)")

    def _sample(self) -> str:
        within = "taken as independent" if self.unit == "mention" else f"from {counted_units(self.units, self.unit)}"
        return f"{counted_units(self.mentions, 'mention')}, {within}"


@analysis
def usage(
    vectors: VectorsLike,
    corpus: CorpusSource,
    word: Words,
    by: str | None = None,
    *,
    unit: str | None = None,
    axis: str | Sequence[Words] | None = None,
    win: Annotated[int, Whole(1, 1_000)] = 6,
    transform: np.ndarray | str | PathLike[str] | None = None,
    top: Positive = 8,
    passages: Annotated[int, Whole(0, 10_000)] = 2,
    min_count: Count = 10,
    seed: Seed = 1,
    **flags: Unpack[CorpusKeywords],
) -> WordUsage:
    """Compare the mentions of a word between the groups, or along the numbers, of `by`.

    The word may be a phrase, a pattern such as "crim*", or several of them that count as one. `unit` is what counts as
    one observation: a column, "document", "line" or "mention". By default it is the speaker, if the table has one.
    """
    model, typed = open_vectors(vectors), open_words(word)
    poles = find_poles(model, *open_poles(axis)) if axis else None
    text = EmbeddedCorpus(model, open_corpus(corpus, model, **flags))
    documents, query = text.corpus.documents, Query(text.corpus, typed)
    columns = variables(documents, by) if by else []
    for column in (each for each in columns if each.numbers is None):
        require_few(column.name, len(column.levels))
    units = None if unit == "mention" else choose_units(documents, unit, columns)
    sampler = Sampler(text, win, columns, units, seed)
    census = sampler.census(query)
    matrix = fit_transform(text, win, seed) if transform is None else read_transform(transform, model.dim)
    sample = sampler.sample(query, census, matrix)

    found = terms(sample.pools, columns, units is None) if columns else []
    peers = sampler.peer_sizes(query, int(census.sizes.sum()), matrix) if any(each.testable for each in found) else []
    random = np.random.default_rng(seed)
    effects = [_effect(term, peers, random) for term in found]

    forms = model.lookup([form for own in model.forms(query.terms) for form in own])
    listed = np.setdiff1d(np.flatnonzero(text.counts() >= max(min_count, 1)), np.append(text.rows[query.ids], forms))
    describer = _Describer(text, census, sample, listed, poles.direction(text.matrix) if poles else None)
    everything = _Group("", "all", np.ones(len(documents), bool))
    groups = (group for column in columns for group in _groups_in(column, census)) if columns else [everything]

    notes = [*units.notes, *time_notes(documents, columns, units)] if units else []
    if untested := "; ".join(each.name for each in effects if each.p is None):
        fewest = f"mentions from {counted_units(MIN_UNITS, units.name)}" if units else f"{MIN_UNITS} mentions"
        notes.append(f"There is no test for {untested}: a group needs {fewest} or more.")
    if len(sample.pools.sizes) < len(census.sizes):
        drawn = f"{sample.pools.sizes.sum():,} of the mentions"
        notes.append(f"The word is so frequent that its vectors are from a random sample: {drawn}.")
    return WordUsage(
        words=query.terms,
        mentions=int(census.sizes.sum()),
        unit=units.name if units else "mention",
        units=census.unit_count,
        effects=effects,
        groups=[describer.describe(group, top, passages) for group in groups],
        axis=(poles.first.words, poles.second.words) if poles else None,
        notes=list(map(worded, notes)),
        _by=columns,
        _win=win,
        _is_fitted=transform is None,
    )


def _effect(term: Term, peers: list[dict[tuple[str, str | None], float]], random: np.random.Generator) -> Effect:
    if not term.testable:
        return Effect(term.name, term.against, term.squared_norm)
    size, key = term.corrected(), (term.name, term.against)
    theirs = [each[key] for each in peers if key in each]
    rank = (1 + sum(each > size for each in theirs), 1 + len(theirs)) if len(theirs) >= _FEWEST_PEERS else (None, None)
    return Effect(term.name, term.against, term.squared_norm, size, *term.permutation_test(PERMUTATIONS, random), *rank)


def _effect_cells(effect: Effect) -> list[str]:
    sizes = show(effect.corrected, "#.3g"), show_interval(effect.interval, "#.3g")
    rank = f"{effect.rank} of {effect.ranked}" if effect.rank else ""
    return [effect.name, effect.against or "a step of 1", *sizes, show(effect.p), rank]


def _estimate(effect: Effect) -> Estimate:
    against = f"against {plain(effect.against, 20)}" if effect.against else "for a step of 1"
    rank = f"\nrank {effect.rank} of {effect.ranked} words as frequent" * bool(effect.rank)
    return Estimate(effect.name, effect.corrected or 0, effect.interval, note=f"{against}, p = {effect.p:.3f}{rank}")


# From mentions to pools


class Sample(NamedTuple):
    pools: Pools
    mentions: Mentions  # Some from every pool, to be quoted
    vectors: np.ndarray  # Theirs, of unit length


class Sampler:
    """Pools the mentions of a word, in memory that does not grow with their number. With no units, each is its own."""

    def __init__(self, text: EmbeddedCorpus, win: int, by: Sequence[Variable], units: Units | None, seed: int) -> None:
        self._text, self._corpus, self._by, self._units, self._seed = text, text.corpus, by, units, seed
        self._contexts, self._pooling = text.contexts(win), Pooling(by, len(text.corpus.documents))

    def census(self, query: Query) -> Pools:
        """All the pools, with no vectors. A mention counts if it has every label, and a known word near it."""
        counted, left_out = [np.empty((2, 0), np.int64)], 0
        for batch in (part for each in query.mentions() for part in each.batches(2**17 // self._contexts.win)):
            around = ids_around(self._corpus, batch, self._contexts.win)
            kept = ((around >= 0) & (self._contexts.rows[around] >= 0)).any(axis=1)
            kept &= self._pooling.complete[batch.documents]
            counted.append(np.array(np.unique(self._keys(batch.take(kept)), return_counts=True)))
            left_out += int((~kept).sum())
        keys, sizes = np.hstack(counted)
        lacking = " or ".join(["known word near them", *(each.name for each in self._by if (each.codes < 0).any())])
        if not len(keys):
            raise InputError(self._corpus.name, f"the mentions have no {lacking}; try another word, or a wider --win")
        if left_out:
            log.warning("mentions with no %s are left out: %s in all", lacking, f"{left_out:,}")
        keys, pool = np.unique(keys, return_inverse=True)
        return self._pooling.pools(keys, np.empty((len(keys), 0)), np.bincount(pool, sizes).astype(np.int64))

    def sample(self, query: Query, census: Pools, transform: np.ndarray) -> Sample:
        random = np.random.default_rng(self._seed)
        pools = census.only(self._drawn(census, random))
        keys, sums = self._pooling.keys(pools.units, pools.documents), np.zeros((len(pools.sizes), len(transform)))
        chances = np.maximum(_CANDIDATES / len(keys) / pools.sizes, _CANDIDATES / pools.sizes.sum())
        quoted, vectors = [], []
        for batch in query.mentions():
            own = self._keys(batch)
            batch, means = self._contexts.means(batch.take(keys.take(np.searchsorted(keys, own), mode="clip") == own))
            pool = np.searchsorted(keys, self._keys(batch))
            met, which = np.unique(pool, return_inverse=True)
            sums[met] += sum_by(which, means)
            chosen = random.random(len(pool)) < chances[pool]
            quoted.append(batch.take(chosen))
            vectors.append(unit_rows(means[chosen] @ transform.T.astype(np.float32)))
        return Sample(pools._replace(sums=sums @ transform.T), Mentions.joined(quoted), np.vstack(vectors))

    def peer_sizes(self, query: Query, count: int, transform: np.ndarray) -> list[dict[tuple[str, str | None], float]]:
        """For each of the words whose counts are nearest to this one, the corrected size of each term."""
        counts, found = self._corpus.counts, []
        gaps = np.abs(np.log(counts / (counts[query.ids[0]] if len(query.ids) == 1 else count)))
        gaps[query.ids] = np.inf
        peers = np.argsort(gaps, kind="stable")[: min(_PEERS - 1, len(gaps) - len(query.ids))]
        chances = np.zeros(len(counts))
        chances[peers] = _PEER_MENTIONS / counts[peers]
        mentions = Mentions.joined(sampled_mentions(self._corpus, chances, self._seed))
        mentions = mentions.take(self._pooling.complete[mentions.documents])
        for some in (peers[at : at + _PEERS_AT_ONCE] for at in range(0, len(peers), _PEERS_AT_ONCE)):
            batch = mentions.take(np.isin(mentions.ids, some))
            keys, key = np.unique(self._keys(batch), return_inverse=True)
            pairs, pool = np.unique(batch.ids * len(keys) + key, return_inverse=True)
            words, key = np.divmod(pairs, len(keys))
            sums, sizes = self._text.pooled_contexts(batch, pool, self._contexts.win)
            pools = self._pooling.pools(keys[key], sums @ transform.T.astype(np.float32), sizes)
            for word in np.unique(words[sizes > 0]):
                with suppress(HyperwordsError):  # Only one group has it.
                    fitted = terms(pools.only((words == word) & (sizes > 0)), self._by, self._units is None)
                    found.append({(each.name, each.against): each.corrected() for each in fitted if each.testable})
        return found

    def _drawn(self, census: Pools, random: np.random.Generator) -> np.ndarray:
        """Of too many pools, as many from each group, so that a small one keeps all of its own."""
        groups = Pooling([each for each in self._by if each.numbers is None], len(self._corpus.documents))
        kinds = groups.keys(np.zeros_like(census.units), census.documents)
        order = np.lexsort((random.random(len(kinds)), kinds))
        turns = np.arange(len(order)) - np.searchsorted(kinds[order], kinds[order])
        return np.sort(order[np.argsort(turns, kind="stable")[:_MOST_POOLS]])

    def _keys(self, mentions: Mentions) -> np.ndarray:
        units = self._units.at(mentions.starts) if self._units else mentions.starts
        return self._pooling.keys(units, mentions.documents)


# What each group is like


class _Group(NamedTuple):
    column: str
    name: str
    holds: np.ndarray  # For each document


def _groups_in(variable: Variable, pools: Pools) -> Iterator[_Group]:
    """The groups that have the word. Many numbers are cut into a few ranges of about as many pools."""
    codes = variable.codes[pools.documents]
    parts = np.unique(codes)[:, None].tolist()
    if variable.numbers is not None and len(parts) > _RANGES:
        ranges = np.searchsorted(np.quantile(codes, np.arange(1, _RANGES) / _RANGES, method="lower"), codes)
        parts = [codes[ranges == each] for each in np.unique(ranges)]
    for first, last in ((min(part), max(part)) for part in parts):
        name = " to ".join(dict.fromkeys(variable.levels[code] for code in (first, last)))
        yield _Group(variable.name, name, (first <= variable.codes) & (variable.codes <= last))


class _Describer:
    """The words that may be listed are these `rows`, and the axis has this `direction`."""

    def __init__(
        self, text: EmbeddedCorpus, census: Pools, sample: Sample, rows: np.ndarray, direction: np.ndarray | None
    ) -> None:
        self._text, self._census, self._sample, self._rows, self._direction = text, census, sample, rows, direction
        self._lengths = np.maximum(np.sqrt(np.einsum("wd,wd->w", text.matrix, text.matrix)), 1e-30)
        # One length serves all groups: noise lengthens a small group's mean, so its own cosine would be too low.
        self._length = np.linalg.norm(_mean(sample.pools))

    def describe(self, group: _Group, top: int, passages: int) -> GroupUsage:
        counted, own = self._census.only(group.holds[self._census.documents]), group.holds[self._sample.pools.documents]
        pools = self._sample.pools.only(own)
        cosines = self._cosines(_mean(pools))
        near = np.argsort(-cosines, kind="stable")[: max(_NEAR, top)]
        margins = np.zeros(len(cosines)) if own.all() else cosines - self._cosines(_mean(self._sample.pools.only(~own)))
        apart = near[np.argsort(-margins[near], kind="stable")]
        lists = [
            [self._text.vectors.words[row] for row in self._rows[each[:top]]]
            for each in (near, apart[margins[apart] > 0])
        ]
        place, interval = None, None
        if self._direction is not None:
            place, interval = mean_and_interval(
                pools.means @ self._direction / self._length, pools.weights, pools.units
            )
        sizes, quoted = (int(counted.sizes.sum()), counted.unit_count), self._typical(group, _mean(pools), passages)
        return GroupUsage(group.column, group.name, *sizes, place, interval, lists[0], lists[1], quoted)

    def _cosines(self, vector: np.ndarray) -> np.ndarray:
        return (self._text.matrix @ unit_rows(vector).astype(np.float32) / self._lengths)[self._rows]

    def _typical(self, group: _Group, mean: np.ndarray, count: int) -> list[TypicalPassage]:
        """The mentions that are nearest to the group's mean, each from another document and in other words."""
        own = np.flatnonzero(group.holds[self._sample.mentions.documents])
        cosines = (self._sample.vectors @ unit_rows(mean).astype(np.float32))[own]
        ranked = self._sample.mentions.take(own[np.argsort(-cosines, kind="stable")])
        best = ranked.take(np.sort(np.unique(ranked.documents, return_index=True)[1])[: _SPARE * count])
        found: dict[str, TypicalPassage] = {}
        for each in self._text.corpus.quote(best.starts, best.stops, _QUOTED):
            text = f"{each.left}[{each.match}]{each.right}"
            found.setdefault(text, TypicalPassage(each.document + 1, each.about, text, each.place, blockquote(each)))
        return list(found.values())[:count]


def _mean(pools: Pools) -> np.ndarray:
    weights = pools.weights
    return weights / pools.sizes @ pools.sums / weights.sum()
