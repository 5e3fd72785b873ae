"""Why two words are close. Their PPMI cosine is a sum with one term for each context that they share."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Annotated, Any

import numpy as np

from hyperwords.analysis.arguments import Positive, analysis, open_corpus, open_vectors
from hyperwords.analysis.cooccurrences import Cooccurrences
from hyperwords.analysis.record import LEVY
from hyperwords.analysis.result import Result, blockquote
from hyperwords.corpus.corpus import Corpus, CorpusSource
from hyperwords.corpus.source import corpus_files, is_index
from hyperwords.counting.counts import Counts, load_counts
from hyperwords.errors import InputError, UsageError, unknown_name
from hyperwords.formats.artefact import PathLike
from hyperwords.methods.steps import COUNTS, PPMI
from hyperwords.model.provenance import provenance_beside
from hyperwords.model.vocabulary import index_of
from hyperwords.options import Whole
from hyperwords.progress import log
from hyperwords.rendering.elements import Blockquote, Element, Heading, Paragraph, Table
from hyperwords.settings import CLEANING, COUNTING, OPTIONS, READING, RESOURCES, Runtime, Settings, split_runtime
from hyperwords.settings import preset as preset_named
from hyperwords.vectors.word_vectors import VectorsLike, WordVectors

_RECOUNTING = tuple(name for name in PPMI.depends_on() if name != "neg")  # What leads from text to the contexts
_NOT_ITS_SOURCE = "name what the matrix was built from, and for a corpus the same cleaning and window flags"


@dataclass(frozen=True)
class SharedContext:
    """One term of the cosine. Each list has an entry for the first word, and one for the second."""

    context: str
    contribution: float
    ppmi: list[float]
    counts: list[float] | None = None  # Given the counts or the corpus
    passages: list[list[str]] = field(default_factory=lambda: [[], []])  # Given the corpus
    sources: list[list[str]] = field(default_factory=lambda: [[], []])  # Where each passage is to be found
    _quoted: Sequence[Blockquote] = ()


@dataclass(frozen=True)
class Explanation(Result):
    representation: str
    words: list[str]  # As the vocabulary spells them
    cosine: float  # In the representation that was asked about
    ppmi_cosine: float  # The sum of the contributions of all shared contexts. For PPMI it is `cosine`.
    shared: int  # How many contexts have a positive PMI with both words
    contexts: list[SharedContext]  # Those that contribute most, the largest first

    def title(self) -> str:
        return f"The contexts that “{self.words[0]}” and “{self.words[1]}” share"

    def rows(self) -> Iterator[dict[str, Any]]:
        for each in self.contexts:
            row = {"context": each.context, "contribution": each.contribution}
            row["share"] = each.contribution / self.ppmi_cosine
            pairs: dict[str, Any] = {"ppmi": each.ppmi, "count": each.counts}
            if any(each.passages):
                pairs |= {"passages": each.passages, "sources": each.sources}
            yield row | {f"{name}{at + 1}": both[at] for name, both in pairs.items() if both for at in (0, 1)}

    def elements(self) -> Iterator[Element]:
        own = "" if self.representation == "PPMI" else f"{self.representation} cosine {self.cosine:z.3f}; "
        shared = f"{self.shared:,} shared context{'s' * (self.shared != 1)}"
        yield Paragraph(f"{' and '.join(self.words)}: {own}PPMI cosine {self.ppmi_cosine:.3f}, from {shared}")
        if self.contexts:
            yield self._table()
        for each in self.contexts:
            if each._quoted:
                yield Heading(each.context)
                yield from each._quoted

    def methods(self) -> str:
        return (
            "Each word was represented by its positive pointwise mutual information (PPMI) with the words near it. "
            "The cosine of two such vectors is a sum, with one term for each context that both words have. "
            f"The {len(self.contexts):,} largest of the {self.shared:,} terms are listed."
        )

    def works(self) -> list[str]:
        return [LEVY]

    def _table(self) -> Table:
        figures = ["PPMI", "count"] if self.contexts[0].counts else ["PPMI"]
        heading = ["context", "adds", "share", *(f"{figure}({word})" for figure in figures for word in self.words)]
        rows = []
        for each in self.contexts:
            counts = [f"{count:,.0f}" if count.is_integer() else f"{count:,.2f}" for count in each.counts or ()]
            rows.append(
                [each.context, *self._adds(each.contribution), *(f"{value:.2f}" for value in each.ppmi), *counts]
            )
        if others := self.shared - len(self.contexts):
            rest = self.ppmi_cosine - sum(each.contribution for each in self.contexts)
            rows.append([f"({others:,} more)", *self._adds(rest), *[""] * 2 * len(figures)])
        is_weighted = not all(count.is_integer() for each in self.contexts for count in each.counts or ())
        caption = "The counts are weighted, so one occurrence may count for less than 1." * is_weighted
        return Table(heading, rows, "<>>>>>>", caption=caption)

    def _adds(self, contribution: float) -> list[str]:
        return [f"{contribution:.4f}", f"{contribution / self.ppmi_cosine:.1%}"]


@analysis
def explain(
    vectors: VectorsLike,
    first: str,
    second: str,
    *,
    corpus: CorpusSource | None = None,
    counts: PathLike | None = None,
    top: Positive = 10,
    passages: Annotated[int, Whole(0, 10_000)] | None = None,
    exact_case: bool = False,
    preset: str | None = None,
    **flags: Any,
) -> Explanation:
    """The `top` contexts behind the PPMI cosine of two words: `explain(vectors, "army", "navy", corpus="my.txt")`.

    Dense vectors have no contexts to show, so for them PPMI is built from their `counts` or their `corpus`. That is
    read and windowed as the vectors record, unless a `preset` or the flags of `corpus2counts` say otherwise. Given the
    corpus, each word and context has so many `passages`, or one.
    """
    model, (given, runtime) = open_vectors(vectors), split_runtime(flags)
    _refuse_idle(model, given, corpus is not None, counts is not None, passages is not None)
    words = [model.words[model.row(word, exact_case)] for word in (first, second)]
    settings = _settings(model, corpus, counts, preset, given)
    resources = {name: getattr(runtime, name) for name in RESOURCES}
    text = None if corpus is None else open_corpus(corpus, **settings.select(READING), **resources)
    cells = load_counts(counts, runtime, settings.encoding) if counts else None

    ppmi = model
    if model.is_dense:
        counted = COUNTS.run([text], settings, runtime) if cells is None else cells
        ppmi = WordVectors(PPMI.run([counted], replace(settings, neg=None), runtime))
    terms = _terms(ppmi, words)
    total, leading = sum(term.contribution for term in terms), terms[:top]
    if text is None:
        log.info("add --corpus for passages%s", "" if counts else " and counts")
    elif leading:
        leading = _with_corpus(leading, words, text, 1 if passages is None else passages, settings, runtime)
    if counts and cells is not None:
        leading = _counted(leading, words, _cells_of(cells, words), counts)
    cosine = float(model.similarity(*words)) if model.is_dense else total
    return Explanation(model.method.upper() if model.is_dense else "PPMI", words, cosine, total, len(terms), leading)


def _refuse_idle(
    model: WordVectors, given: Mapping[str, Any], has_corpus: bool, has_counts: bool, has_passages: bool
) -> None:
    for name in given:
        if name not in _RECOUNTING:
            raise unknown_name("keyword", name, _RECOUNTING)
        flag = OPTIONS[name].flag
        if name == "cds" and not model.is_dense:
            raise UsageError(f"{flag} does not apply to PPMI, which was smoothed when it was built; drop it")
        if name not in ("cds", "encoding") and not has_corpus:
            raise UsageError(f"{flag} does not apply without --corpus; drop it")
        if name in CLEANING and given.get("clean") is False:
            raise UsageError(f"{flag} does not apply with --no-clean; drop it")
    if has_passages and not has_corpus:
        raise UsageError("passages come from the text; add --corpus, or drop --passages")
    if model.is_dense and not (has_corpus or has_counts):
        problem = f"the dimensions of {model.method.upper()} are not contexts"
        raise UsageError(f"{problem}; add the --corpus or the --counts that built it")


def _settings(
    model: WordVectors, corpus: object, counts: PathLike | None, preset: str | None, given: dict[str, Any]
) -> Settings:
    """How the text was read and windowed, as far as the model and its counts record that."""
    known = {**(provenance_beside(counts).settings if counts else {}), **model.provenance.settings}
    if model.provenance.method == "blend":  # Every pair counts, as for its SVD, but in its trainer's wider window.
        known |= COUNTING
    recorded = {} if preset else {name: known[name] for name in _RECOUNTING if name in known and name not in READING}
    if any([recorded.pop("vocab", None), recorded.pop("stop", None)]):  # Only their files' names are recorded.
        recorded["vocab"] = tuple(model.words)
    if corpus is None:
        return preset_named(preset or "recommended", "ppmi", **recorded | given)
    if not preset and "win" not in recorded | given:
        log.warning("%s records no window, so --preset recommended is assumed; name its own", model.name)
    if isinstance(corpus, Corpus) or is_index(corpus):  # It has been read, and can only be chosen from and respelt.
        reading = model.preparation.spelling_settings() | {"where": model.preparation.where}
    else:
        reading = model.preparation.reading_settings(corpus_files(corpus))
    return preset_named(preset or "recommended", "ppmi", **reading | recorded | given)


def _terms(ppmi: WordVectors, words: Sequence[str]) -> list[SharedContext]:
    """Every shared context, the largest contribution first."""
    rows = [ppmi.index.get(word, -1) for word in words]
    for word, row in zip(words, rows, strict=True):
        if row < 0 or not ppmi.known[row]:
            raise InputError(ppmi.name, f"{word!r} has no contexts here; check the cleaning flags, or lower --thr")
    flags = dict(ppmi.load_flags)
    unscaled = WordVectors(ppmi.fitted, **flags) if flags.pop("nrm", None) in ("col", "both") else ppmi
    values = unscaled.take(rows)
    products = ppmi.normalized[rows].toarray().prod(axis=0, dtype=np.float64)
    columns = np.argsort(-products, kind="stable")[: np.count_nonzero(products)].tolist()
    return [SharedContext(ppmi.columns[at], float(products[at]), values[:, at].tolist()) for at in columns]


def _with_corpus(
    terms: Sequence[SharedContext], words: Sequence[str], text: Corpus, n: int, settings: Settings, runtime: Runtime
) -> list[SharedContext]:
    found = Cooccurrences(text, [(word, term.context) for term in terms for word in words], settings, runtime)
    quoted = []
    for term in _counted(terms, words, found.counts, text.name):
        both = [found.passages((word, term.context), n) for word in words]
        passages = [[each.text for each in own] for own in both]
        sources = [[blockquote(each).source for each in own] for own in both]
        shown = [blockquote(each) for own in both for each in own]
        quoted.append(replace(term, passages=passages, sources=sources, _quoted=shown))
    return quoted


def _cells_of(counts: Counts, words: Sequence[str]) -> dict[tuple[str, str], float]:
    cells: dict[tuple[str, str], float] = {}
    rows = index_of(counts.words)
    for word in filter(rows.__contains__, words):
        row = counts.matrix.rows(rows[word], rows[word] + 1)
        cells |= {(word, counts.contexts[at]): float(count) for at, count in zip(row.indices, row.data, strict=True)}
    return cells


def _counted(
    terms: Sequence[SharedContext], words: Sequence[str], cells: dict[tuple[str, str], float], source: PathLike
) -> list[SharedContext]:
    """A pair with a positive PMI was seen, so a count of zero shows that the matrix came from elsewhere."""
    for word, context in ((word, term.context) for term in terms for word in words):
        if not cells.get((word, context)):
            raise InputError(source, f"{word!r} never has the context {context!r} here; {_NOT_ITS_SOURCE}")
    return [replace(term, counts=[cells[word, term.context] for word in words]) for term in terms]
