"""Why two words are close. Their PPMI cosine is a sum with one term for each context that they share."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any, cast

import numpy as np

from hyperwords.counting.counts import load_counts
from hyperwords.errors import InputError, UsageError
from hyperwords.formats.artefact import PathLike, reading
from hyperwords.formats.fitted import history_of
from hyperwords.library.vectors import WordVectors
from hyperwords.methods.loading import find_source, name_of
from hyperwords.methods.presets import preset
from hyperwords.methods.steps import COUNTS, PPMI
from hyperwords.representations.base import index_of
from hyperwords.representations.explicit import Explicit, PositiveExplicit
from hyperwords.representations.load_flags import represent
from hyperwords.representations.spelling import require_row
from hyperwords.settings import READING, Runtime, Settings

if TYPE_CHECKING:
    from hyperwords.corpus.encode import CorpusSource
    from hyperwords.corpus.encoded import EncodedCorpus

RECOUNTING = tuple(name for name in PPMI.depends_on() if name != "neg")  # What leads from text to the contexts
_NOT_ITS_SOURCE = "name what the matrix was built from, and for a corpus the same cleaning and window flags"


@dataclass(frozen=True)
class SharedContext:
    """One term of the cosine. Each list has an entry for the first word, and one for the second."""

    context: str
    contribution: float
    ppmi: list[float]
    counts: list[float] | None = None  # Given the counts or the corpus
    passages: list[list[str]] = field(default_factory=lambda: [[], []])  # Given the corpus


@dataclass(frozen=True)
class Explanation:
    representation: str
    words: list[str]  # As the vocabulary spells them
    cosine: float  # In the representation that was asked about
    ppmi_cosine: float  # The sum of the contributions of all shared contexts. For PPMI it is `cosine`.
    shared: int  # How many contexts have a positive PMI with both words
    contexts: list[SharedContext]  # Those that contribute most, the largest first

    def __iter__(self) -> Iterator[SharedContext]:
        return iter(self.contexts)


def explain(
    name: str | WordVectors | None,
    path: PathLike,
    first: str,
    second: Any = None,
    settings: Settings | None = None,
    runtime: Runtime | None = None,
    *,
    corpus: "CorpusSource | None" = None,
    counts: PathLike | None = None,
    top: int = 10,
    passages: int = 1,
) -> Explanation:
    """The `top` contexts behind the PPMI cosine of two words: `explain(vectors, "army", "navy")`.

    In place of the vectors, a name and a path load them: `explain("PPMI", "out/ppmi", "army", "navy")`.
    Dense vectors have no contexts to show, so for them PPMI is built from their `counts` or their `corpus`. `settings`
    say how the corpus is cleaned and windowed; by default, as the representation records or else as `recommended`.
    """
    runtime = runtime or Runtime()
    if isinstance(name, WordVectors):
        fitted, typed, flags, name = name.fitted, (str(path), first), name.load_flags, name.method.upper()
    else:
        source, typed, flags = find_source(name, path), (first, second), {}
        fitted, name = source.open(runtime), (name or name_of(source)).upper()
    settings = settings or preset("recommended", "ppmi", **recorded_settings(fitted.history, counts, corpus) | flags)
    model = represent(fitted, replace(settings, nrm="none"))
    if model.is_dense and corpus is None and counts is None:
        raise UsageError(f"the dimensions of {name} are not contexts; add the --corpus or the --counts that built it")
    words = [model.iw[require_row(model, word, settings.exact_case)] for word in typed]
    text = None if corpus is None else _read(corpus, settings, runtime)
    ppmi = _build_ppmi(counts, text, settings, runtime) if model.is_dense else cast(Explicit, model)
    if unseen := [word for word, row in zip(words, ppmi.lookup(words, exact_case=True), strict=True) if row < 0]:
        raise InputError(ppmi.path, f"{unseen[0]!r} has no contexts here; check the cleaning flags, or lower --thr")

    terms = _terms(ppmi, words, settings.nrm)
    if model is not ppmi:
        model.normalize(settings.nrm)
    total, leading = sum(term.contribution for term in terms), terms[:top]
    if text is not None and leading:
        leading = _with_corpus(leading, words, text, passages, settings, runtime)
    if counts is not None:
        leading = _with_counts(leading, words, counts, settings, runtime)
    return Explanation(name, words, total if model is ppmi else model.similarity(*words), total, len(terms), leading)


def recorded_settings(history: dict[str, Any], counts: PathLike | None = None, corpus: object = None) -> dict[str, Any]:
    """What a model's history, and the sidecar of its counts, say of how the text was cleaned and windowed."""
    if counts:
        with reading(counts) as sidecar:
            history = history_of(sidecar) | history
    recorded = {name: history[name] for name in RECOUNTING if name in history and name not in READING}
    if corpus is None or hasattr(corpus, "history"):  # There is no text to read.
        return recorded | {name: history[name] for name in ["encoding"] if name in history}
    from hyperwords.corpus.preparation import reading_again

    return recorded | reading_again(history, corpus)


def _read(corpus: "CorpusSource", settings: Settings, runtime: Runtime) -> "EncodedCorpus":
    from hyperwords.corpus.corpus import as_corpus  # It brings in numba, which a matrix alone does without.

    return as_corpus(corpus, settings, runtime)


def _build_ppmi(counts: PathLike | None, text: Any, settings: Settings, runtime: Runtime) -> Explicit:
    cells = load_counts(counts, runtime, settings.encoding) if counts else COUNTS.run([text], settings, runtime)
    return PositiveExplicit(PPMI.run([cells], replace(settings, neg=None), runtime), normalize=False)


def _terms(ppmi: Explicit, words: Sequence[str], nrm: str) -> list[SharedContext]:
    """Every shared context, the largest contribution first. The matrix comes in as PPMI, and is left normalised."""
    rows = [ppmi.wi[word] for word in words]
    values = ppmi.m[rows].toarray()
    ppmi.normalize(nrm)
    products = ppmi.m[rows].toarray().prod(axis=0, dtype=np.float64)
    columns = np.argsort(-products, kind="stable")[: np.count_nonzero(products)].tolist()
    return [SharedContext(ppmi.ic[at], float(products[at]), values[:, at].tolist()) for at in columns]


def _with_corpus(
    terms: Sequence[SharedContext],
    words: Sequence[str],
    text: "EncodedCorpus",
    passages: int,
    settings: Settings,
    runtime: Runtime,
) -> list[SharedContext]:
    from hyperwords.analysis.cooccurrences import Cooccurrences

    found = Cooccurrences(text, [(word, term.context) for term in terms for word in words], settings, runtime)
    return [
        replace(term, passages=[found.passages((word, term.context), passages) for word in words])
        for term in _counted(terms, words, found.counts, text.name)
    ]


def _with_counts(
    terms: Sequence[SharedContext], words: Sequence[str], path: PathLike, settings: Settings, runtime: Runtime
) -> list[SharedContext]:
    counts = load_counts(path, runtime, settings.encoding)
    cells: dict[tuple[str, str], float] = {}
    rows = index_of(counts.words)
    for word in filter(rows.__contains__, words):
        row = counts.matrix.rows(rows[word], rows[word] + 1)
        cells |= {(word, counts.contexts[at]): float(count) for at, count in zip(row.indices, row.data, strict=True)}
    return _counted(terms, words, cells, path)


def _counted(
    terms: Sequence[SharedContext], words: Sequence[str], cells: dict[tuple[str, str], float], source: PathLike
) -> list[SharedContext]:
    """A pair with a positive PMI was seen, so a count of zero shows that the matrix came from elsewhere."""
    for word, context in ((word, term.context) for term in terms for word in words):
        if not cells.get((word, context)):
            raise InputError(source, f"{word!r} never has the context {context!r} here; {_NOT_ITS_SOURCE}")
    return [replace(term, counts=[cells[word, term.context] for word in words]) for term in terms]
