"""From dense vectors, ours or another tool's, to a joined space and to n-grams."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from hyperwords.corpus.preparation import check_comparable
from hyperwords.errors import UsageError
from hyperwords.formats.artefact import Origin, PathLike, writing
from hyperwords.methods.blending import add_ngrams, join_spaces
from hyperwords.methods.loading import find_source
from hyperwords.methods.steps import BLEND
from hyperwords.model.fitted import Weights
from hyperwords.model.provenance import Provenance
from hyperwords.model.sources import Source
from hyperwords.progress import log
from hyperwords.settings import LOADING, Runtime, Settings
from hyperwords.vectors.load_flags import Side, chosen_flags
from hyperwords.vectors.word_vectors import WordVectors


def blend(
    paths: Sequence[PathLike],
    out: PathLike,
    settings: Settings | None = None,
    runtime: Runtime | None = None,
    *,
    weights: Sequence[float] | None = None,
    dim: int | None = None,
) -> None:
    """Join spaces, each with its weight, into one of `dim` dimensions. By default it has as many as the first."""
    settings, runtime = settings or Settings(), runtime or Runtime()
    weights = [1.0] * len(paths) if weights is None else list(weights)
    if len(weights) != len(paths) or not max(weights, default=0) > 0:
        raise UsageError(f"--weights needs a number for each of the {len(paths)} spaces, not all 0, as in 1,0.8")
    sources = [_dense_source(None, path) for path in paths]
    recorded = {"weights": weights, "eig": settings.eig}
    with writing(out, Origin("blend", Weights.kind, recorded, _files(sources))) as draft:
        spaces = [_load(source, settings, runtime) for source in sources]
        check_comparable({space.name: space.preparation for space in spaces})
        lengths = [space.dim for space in spaces]
        if (dim := dim or lengths[0]) > sum(lengths):
            raise UsageError(f"these spaces have {sum(lengths)} dimensions together; give --dim that or less")
        sides = [Side(space.words, space.matrix, space.counts) for space in spaces]
        joined = join_spaces(spaces[0].name, sides, weights, dim, runtime)
        for space in (space for space in spaces if len(space.index) > len(joined.words)):
            lost = f"{len(space.index) - len(joined.words):,} of the {len(space.index):,} words of {space.name}"
            log.warning("%s are left out, since another of the spaces lacks them", lost)
        joined.provenance = _inherited(spaces[0]).after("blend", **recorded, dim=dim)
        joined.save(draft, runtime)
    log.info("%s has %s words in %d dimensions", out, f"{len(joined.words):,}", dim)


def subwords(
    name: str | None, path: PathLike, out: PathLike, settings: Settings | None = None, runtime: Runtime | None = None
) -> None:
    """Write the vectors as the load flags leave them, with what they borrow from their relatives, and n-grams."""
    settings, runtime, source = settings or Settings(), runtime or Runtime(), _dense_source(name, path)
    with writing(out, Origin("subwords", Weights.kind, settings.values(BLEND.settings), _files([source]))) as draft:
        space = _load(source, settings, runtime)
        if isinstance(space.fitted, Weights) and space.fitted.ngrams:  # It must not borrow twice.
            space = WordVectors(space.fitted, **dict[str, Any](space.load_flags, spelling=0))
        plain = Weights(
            name=source.stem, words=space.words, frequencies=space.counts, tables={"words": space.normalized}
        )
        plain.provenance = _inherited(space).after("vectors")
        add_ngrams(plain, settings, runtime).save(draft, runtime)


def _dense_source(name: str | None, path: PathLike) -> Source:
    source = find_source(name, path)
    if source.layout == "matrix":
        raise UsageError(f"{source.stem} is sparse, and this needs dense vectors; run ppmi2svd, and name the SVD")
    return source


def _load(source: Source, settings: Settings, runtime: Runtime) -> WordVectors:
    return WordVectors.open(source, chosen_flags(settings, source.layout), runtime)


def _files(sources: Sequence[Source]) -> list[PathLike]:
    return [file for source in sources for file in source.files()]


def _inherited(space: WordVectors) -> Provenance:
    """How the text was read still holds, and says how a typed word is found. The load flags have been applied."""
    kept = {name: value for name, value in space.provenance.settings.items() if name not in (*LOADING, *BLEND.settings)}
    return replace(space.provenance, settings=kept)
