"""Why two words are close. Their PPMI cosine is a sum with one term for each context that they share."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, cast

import numpy as np

from hyperwords.counting.counts import load_counts
from hyperwords.errors import InputError, UsageError
from hyperwords.formats.artefact import PathLike, reading
from hyperwords.representations.base import index_of
from hyperwords.representations.explicit import Explicit, PositiveExplicit
from hyperwords.representations.representation_factory import load_representation
from hyperwords.representations.sources import canonical_name, find_source
from hyperwords.representations.spelling import require_row
from hyperwords.settings import Runtime, Settings, preset
from hyperwords.stages.steps import depends_on

if TYPE_CHECKING:
    from hyperwords.corpus.encoded import EncodedCorpus

RECOUNTING = tuple(name for name in depends_on("ppmi") if name != "neg")  # What leads from text to the contexts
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


def explain(
    name: str,
    path: PathLike,
    first: str,
    second: str,
    settings: Settings | None = None,
    runtime: Runtime | None = None,
    *,
    corpus: PathLike | None = None,
    counts: PathLike | None = None,
    top: int = 10,
    passages: int = 1,
) -> Explanation:
    """The `top` contexts behind the PPMI cosine of two words. `name` is the kind of representation, such as PPMI.

    Dense vectors have no contexts to show, so for them PPMI is built from their `counts` or their `corpus`. `settings`
    say how the corpus is cleaned and windowed; by default, as the representation records or else as `recommended`.
    """
    name, runtime = canonical_name(name), runtime or Runtime()
    settings = settings or preset("recommended", "ppmi", **recorded_settings(name, path, counts))
    if name != "PPMI" and corpus is None and counts is None:
        raise UsageError(f"the dimensions of {name} are not contexts; add the --corpus or the --counts that built it")
    model = load_representation(name, path, replace(settings, nrm="none"), runtime)
    words = [model.iw[require_row(model, word, settings.exact_case)] for word in (first, second)]
    text = None if corpus is None else _read(corpus, settings, runtime)
    ppmi = cast(Explicit, model) if name == "PPMI" else _build_ppmi(counts, text, settings, runtime)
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


def recorded_settings(name: str, path: PathLike, counts: PathLike | None = None) -> dict[str, Any]:
    """What the sidecars of a representation and of its counts say of how the text was cleaned and windowed."""
    recorded: dict[str, Any] = {}
    for stem in filter(None, (counts, find_source(name, path).stem)):
        with reading(stem) as sidecar:
            recorded |= sidecar.get("settings", {})
    return {setting: recorded[setting] for setting in RECOUNTING if setting in recorded}


def _read(corpus: PathLike, settings: Settings, runtime: Runtime) -> "EncodedCorpus":
    from hyperwords.corpus.encode import encode  # It brings in numba, which a matrix alone does without.

    return encode(corpus, settings, runtime, settings.clean)


def _build_ppmi(
    counts: PathLike | None, text: "EncodedCorpus | None", settings: Settings, runtime: Runtime
) -> Explicit:
    from hyperwords.analysis.rebuilding import build, scratch_folder
    from hyperwords.stages.matrices import counts2ppmi

    settings = replace(settings, neg=None, w_plus_c=False, unit_parts=False, nrm="none")
    if counts is None:
        return cast(Explicit, build("ppmi", cast("EncodedCorpus", text), settings, runtime))
    with scratch_folder(runtime) as folder:
        counts2ppmi(counts, Path(folder, "ppmi"), settings, runtime)
        ppmi = PositiveExplicit(Path(folder, "ppmi"), normalize=False)
    ppmi.path = counts
    return ppmi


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
    from hyperwords.analysis.concordance import Concordance

    found = Concordance(text, [(word, term.context) for term in terms for word in words], settings, runtime)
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
