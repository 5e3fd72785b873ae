"""Vectors for other tools, and theirs for us."""

from collections.abc import Mapping
from typing import Any

from hyperwords.errors import UsageError, unknown_name
from hyperwords.formats.arrays import save_array
from hyperwords.formats.artefact import SIDECAR, Origin, PathLike, beside, writing, writing_stream
from hyperwords.formats.vectors import FORMATS, PROJECTOR, read_vectors, write_projector, write_vectors
from hyperwords.formats.vocabulary import write_tokens
from hyperwords.methods.loading import find_source, name_of
from hyperwords.model.provenance import provenance_beside
from hyperwords.model.sources import Source
from hyperwords.progress import log
from hyperwords.settings import LOADING, Runtime, Settings
from hyperwords.vectors.load_flags import chosen_flags
from hyperwords.vectors.word_vectors import WordVectors

EXPORT_FORMATS = (*FORMATS, "projector")


def export(
    name: str | None,
    path: PathLike,
    out: PathLike,
    settings: Settings,
    runtime: Runtime | None = None,
    format: str = "word2vec",
) -> None:
    """Write dense vectors, as the load flags leave them, in one of `EXPORT_FORMATS`.

    `out` is a file, or `-` for standard output. The projector gets `<out>.vectors.tsv` and `<out>.metadata.tsv`.
    """
    source = find_source(name, path)
    export_source(source, chosen_flags(settings, source.layout), out, runtime or Runtime(), format)


def export_source(source: Source, load_flags: Mapping[str, Any], out: PathLike, runtime: Runtime, format: str) -> None:
    if format not in EXPORT_FORMATS:
        raise unknown_name("format", format, EXPORT_FORMATS)
    if source.layout == "matrix":
        raise UsageError("PPMI is sparse, and these formats are dense; run ppmi2svd, and export the SVD")
    loading = Settings(**{**source.load_flags(), **load_flags}).values(LOADING)
    described = {"representation": name_of(source), "format": format, **loading}
    if format == "projector":
        with writing(out, Origin("export", "projector", described, source.files())) as draft:
            rows, labels = map(draft.path, PROJECTOR)
            vectors = WordVectors.open(source, load_flags, runtime)
            write_projector(rows, labels, list(map(str, vectors.words)), vectors.normalized, runtime.threads)
        log.info("load %s and %s in the projector", *(beside(out, suffix) for suffix in PROJECTOR))
    else:
        with writing_stream(out, Origin("export", "text", described, source.files())) as (stream, draft):
            vectors = WordVectors.open(source, load_flags, runtime)
            vectors.provenance.record(draft)
            write_vectors(stream, list(map(str, vectors.words)), vectors.normalized, format, runtime.threads)


def text2numpy(path: PathLike, settings: Settings | None = None, runtime: Runtime | None = None) -> None:
    """Write `<path>.npy` and `<path>.vocab` from a file of vectors, in its order and not normalised."""
    settings, runtime = settings or Settings(), runtime or Runtime()
    origin = Origin("text2numpy", "array", settings.values(["encoding"]), [path])
    # The text may have a sidecar of its own at <path>.json.
    with writing(path, origin, sidecar=".npy" + SIDECAR) as draft:
        words, matrix = read_vectors(path, runtime.threads, settings.encoding)
        provenance_beside(path).record(draft)
        save_array(draft.path(".npy"), matrix)
        write_tokens(draft.path(".vocab"), words)
