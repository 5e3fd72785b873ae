"""Whether a word's neighbours would come out again, from bootstrap samples of documents (Antoniak & Mimno 2018)."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Annotated, Any, Unpack

import numpy as np

from hyperwords.analysis.arguments import Count, Positive, analysis, open_corpus, open_vectors, open_words
from hyperwords.analysis.figures.canvas import few, plain
from hyperwords.analysis.figures.estimates import Estimate, draw_rows, fit_rows
from hyperwords.analysis.result import Result
from hyperwords.corpus.corpus import Corpus, CorpusSource
from hyperwords.corpus.groups import Units, choose_units, counted_units
from hyperwords.corpus.samples import take_pieces
from hyperwords.errors import InputError
from hyperwords.evaluation.significance import Interval, Variance, margin
from hyperwords.formats.word_list import Words
from hyperwords.keywords import FitKeywords
from hyperwords.methods.engine import build_vectors
from hyperwords.methods.fit import fit_settings
from hyperwords.options import Whole
from hyperwords.progress import progress
from hyperwords.rendering.elements import Element, Paragraph, Table, show, show_interval
from hyperwords.settings import Runtime, Settings
from hyperwords.vectors.word_vectors import WordVectors

ANTONIAK = (
    "Antoniak, M. and Mimno, D. (2018). Evaluating the stability of embedding-based word similarities. "
    "Transactions of the Association for Computational Linguistics 6, 107\u2013119."
)

_FEWEST_UNITS = 10
_FEWEST_LINES = 20
_PASSAGES = 50  # Into which a text of fewer documents is cut
_MOST_PANELS = 4


@dataclass(frozen=True)
class Recurrence:
    """A neighbour in the whole corpus, and what became of it in the samples."""

    word: str
    count: int  # In the corpus
    rank: int  # From 1
    cosine: float
    recurs: float  # The share of the samples in which it is among the nearest
    mean: float  # Of its cosine, over the samples that have both words. NaN if fewer than two have.
    interval: Interval | None  # Where the cosine of one more such sample falls, 95 times in 100


@dataclass(frozen=True)
class WordStability:
    word: str
    count: int
    present: int  # The samples in which the word has a vector
    overlap: float  # The share of its nearest words that a sample gives again, on average
    neighbours: list[Recurrence]  # The nearest in the whole corpus, and any other that half of the samples list


@dataclass(frozen=True)
class Stability(Result):
    """A row for each neighbour of each of the `words`."""

    words: list[WordStability]
    samples: int
    unit: str  # What was drawn: "document", "line", "passage" or a column
    units: int
    notes: list[str]
    _top: int

    def title(self) -> str:
        return f"How firm the neighbours of “{few([each.word for each in self.words])}” are"

    def rows(self) -> Iterator[dict[str, Any]]:
        return ({"query": word.word} | vars(each) for word in self.words for each in word.neighbours)

    def as_json(self) -> Iterator[dict[str, Any]]:
        return (vars(word) | {"samples": self.samples, "unit": self.unit, "units": self.units} for word in self.words)

    def elements(self) -> Iterator[Element]:
        for word in self.words:
            summary = f"{word.overlap:.0%} of its neighbours recur, on average over {self.samples:,} samples"
            summary += f" of the {counted_units(self.units, self.unit)}"
            if absent := self.samples - word.present:
                summary += f", and {absent:,} of the samples lack it"
            caption = f"{word.word} (count {word.count:,}): {summary}"
            heading = ["rank", "neighbour", "count", "cosine", "recurs", "mean", "95% interval"]
            yield Table(heading, list(map(_cells, word.neighbours)), "><>>>>>", caption=caption, labels=2)
        yield from map(Paragraph, self.notes)

    def methods(self) -> str:
        return (
            f"We built the vectors again from each of {self.samples:,} bootstrap "
            f"samples of the {counted_units(self.units, self.unit)}, each with its own seed (Antoniak and Mimno "
            f"2018). A neighbour recurs in a sample if it is among the word's {self._top:,} nearest there. "
            "Its interval is Student's 95% prediction interval for its cosine in one more sample."
        )

    def works(self) -> list[str]:
        return [ANTONIAK]

    def draw(self, figure: Any) -> None:
        words = self.words[:_MOST_PANELS]
        sizes = [len(word.neighbours) + 1 for word in words]
        fit_rows(figure, sum(sizes), margins=0.3 + 0.4 * len(words))
        panels = figure.subplots(len(words), sharex=True, squeeze=False, height_ratios=sizes)[:, 0]
        for axes, word in zip(panels, words, strict=True):
            axes.set_title(plain(word.word), loc="left")
            draw_rows(axes, [Estimate(each.word, 100 * each.recurs) for each in word.neighbours], lacking=None)
        panels[-1].set(
            xlim=(-2, 102), xlabel=f"Share of the samples that have it among the {self._top} nearest words (%)"
        )


@analysis
def stability(
    corpus: CorpusSource,
    words: Words,
    *,
    method: str = "blend",
    preset: str = "recommended",
    samples: Annotated[int, Whole(2, 10_000)] = 25,
    top: Positive = 10,
    min_count: Count = 0,
    unit: str | None = None,
    exact_case: bool = False,
    **flags: Unpack[FitKeywords],
) -> Stability:
    """Build a method's vectors from a corpus and from samples of it, and follow each word's `top` neighbours.

    A neighbour must occur `min_count` times in the corpus. Samples are of whole documents, unless `unit` is "line" or
    a column. The other keywords are those of `fit`.
    """
    typed, (settings, runtime) = open_words(words), fit_settings(method, preset, flags)
    text = open_corpus(Corpus(corpus, settings, runtime, quotable=False))
    units = _units_to_draw(text, unit)
    whole = open_vectors(build_vectors(method, text, settings, runtime))
    queries = list(dict.fromkeys(whole.words[whole.row(word, exact_case)] for word in typed))
    wanted = whole.known & (whole.require_counts("stability") >= min_count)
    if wanted.sum() <= top + 1:
        remedy = "lower --top, or lower --min-count" if min_count else "lower --top or --thr"
        raise InputError(text.name, f"only {wanted.sum():,} words can be neighbours, so all would recur; {remedy}")

    cosines = np.empty((len(queries), samples, len(whole.words)), np.float32)
    spaces = bootstrapped(method, text, units, samples, whole.words, settings, runtime)
    with progress("samples", samples, "builds") as advance:
        for at, sample in enumerate(spaces):
            cosines[:, at] = _cosines(sample, queries, whole.words, wanted)
            advance(1)
    references = _cosines(whole, queries, whole.words, wanted)
    found = [_summary(whole, *each, top) for each in zip(queries, references, cosines, strict=True)]
    return Stability(found, samples, units.name, units.count, list(units.notes), top)


def bootstrapped(
    method: str, corpus: Corpus, units: Units, samples: int, words: list[str], settings: Settings, runtime: Runtime
) -> Iterator[WordVectors]:
    """Each sample is built with a seed of its own, so the method's own chance counts too.

    It keeps these `words`. Under --thr, one near the threshold would be measured only in the samples that favour it.
    """
    for generator in np.random.default_rng(settings.seed).spawn(samples):
        sample = take_pieces(corpus, units.bounds, bootstrap_sample(units, generator), runtime)
        present = set(sample.words)
        vocab, seed = tuple(word for word in words if word in present), int(generator.integers(2**31))
        yield build_vectors(method, sample, replace(settings, vocab=vocab, seed=seed), runtime)


def bootstrap_sample(units: Units, generator: np.random.Generator) -> np.ndarray:
    """The pieces of as many units as there are, drawn with replacement."""
    times = np.bincount(generator.integers(units.count, size=units.count), minlength=units.count)
    return np.repeat(np.arange(len(units.codes)), times[units.codes])


def _units_to_draw(text: Corpus, unit: str | None) -> Units:
    """A few books are cut into long passages. Single lines would make neighbours look steadier than they are."""
    units = choose_units(text.documents, unit)
    if units.count >= _FEWEST_UNITS and units.name != "line":
        return units
    if unit not in (None, "line"):
        raise InputError(text.name, f"{units} are too few to draw from, which takes {_FEWEST_UNITS}; drop --unit")
    lines = text.documents.lines()
    if (longest := lines.lengths().max()) * _FEWEST_LINES > len(text.ids):
        problem = f"one line has {longest:,} of the {len(text.ids):,} tokens, and samples are made of whole lines"
        raise InputError(text.name, f"{problem}; add --lines sentence, or break the text into shorter lines")
    if units.name == "line":
        return units
    passages, codes = np.unique(lines.bounds[:-1] * _PASSAGES // len(text.ids), return_inverse=True)
    note = f"With only {units}, passages were drawn. So this holds for other passages of these texts, not for others."
    return Units("passage", lines.bounds, codes, len(passages), (note,))


def _cosines(space: WordVectors, queries: Sequence[str], words: Sequence[str], wanted: np.ndarray) -> np.ndarray:
    """Queries x words. NaN where the space lacks either, where the word is not wanted, and for the query itself."""
    rows, columns = (space.lookup(each, exact_case=True) for each in (queries, words))
    cosines = space.cosines(rows)[:, columns]
    return np.where((rows[:, None] >= 0) & (columns >= 0) & wanted & (rows[:, None] != columns), cosines, np.nan)


def _summary(whole: WordVectors, query: str, reference: np.ndarray, drawn: np.ndarray, top: int) -> WordStability:
    counts, order = whole.require_counts("stability"), _nearest_first(reference)
    listed = np.bincount(np.concatenate([_nearest_first(each)[:top] for each in drawn]), minlength=len(reference))
    recurs, neighbours = listed / len(drawn), []
    for rank in np.flatnonzero((np.arange(len(order)) < top) | (recurs[order] >= 0.5)).tolist():
        row = order[rank]
        figures = int(counts[row]), rank + 1, float(reference[row]), float(recurs[row])
        neighbours.append(Recurrence(whole.words[row], *figures, *_spread(drawn[:, row], whole)))
    present, overlap = int(np.isfinite(drawn).any(axis=1).sum()), float(recurs[order[:top]].mean())
    return WordStability(query, int(counts[whole.index[query]]), present, overlap, neighbours)


def _nearest_first(cosines: np.ndarray) -> np.ndarray:
    return np.argsort(-cosines, kind="stable")[: np.count_nonzero(np.isfinite(cosines))]  # NaN sorts last.


def _spread(cosines: np.ndarray, whole: WordVectors) -> tuple[float, Interval | None]:
    """The mean, and Student's prediction interval. The percentiles of so few samples would be too narrow."""
    seen = cosines[np.isfinite(cosines)].astype(np.float64)
    if (count := len(seen)) < 2:
        return np.nan, None
    reach = margin([Variance(seen.var(ddof=1) * (1 + 1 / count), count - 1)])
    ends = np.clip([seen.mean() - reach, seen.mean() + reach], -1 if whole.is_dense else 0, 1)
    return float(seen.mean()), Interval(*ends.tolist())


def _cells(each: Recurrence) -> list[str]:
    place = [f"{each.rank:,}", each.word, f"{each.count:,}", show(each.cosine)]
    return [*place, f"{each.recurs:.0%}", show(each.mean), show_interval(each.interval)]
