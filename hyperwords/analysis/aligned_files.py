"""Write an aligned copy of a representation, of the same kind, so that it loads just as its reference does."""

from dataclasses import replace
from typing import cast

import numpy as np

from hyperwords.analysis.alignment import Alignment, align
from hyperwords.errors import UsageError
from hyperwords.formats.arrays import save_array
from hyperwords.formats.artefact import Draft, Origin, PathLike, beside, writing, writing_stream
from hyperwords.formats.matrix import SparseMatrix, open_matrix, write_matrix
from hyperwords.formats.vectors import write_vectors
from hyperwords.formats.vocabulary import (
    CONTEXTS,
    FREQUENCIES,
    WORDS,
    read_word_list,
    write_token_counts,
    write_tokens,
)
from hyperwords.representations.base import Representation
from hyperwords.representations.explicit import Explicit
from hyperwords.representations.representation_factory import load_representation, load_sides
from hyperwords.representations.sources import Source, find_source
from hyperwords.settings import LOADING, Runtime, Settings


def write_aligned(
    name: str,
    path: PathLike,
    reference: PathLike,
    out: PathLike,
    settings: Settings | None = None,
    runtime: Runtime | None = None,
    *,
    anchors: PathLike | None = None,
    min_count: int = 0,
) -> Alignment:
    """Write `path` in the coordinates of `reference`. `anchors` is a file of the words to fit on.

    The fit takes the load flags and `restrict` from `settings`. Lengths are kept, and context vectors turn too.
    """
    settings, runtime, source = settings or Settings(), runtime or Runtime(), find_source(name, path)
    if settings.nrm in ("col", "both"):
        raise UsageError(f"--nrm {settings.nrm} scales dimensions, which an alignment replaces; drop it")
    settings = replace(settings, nrm="none")
    inputs = [*source.files(), *find_source(name, reference).files(), *filter(None, [anchors])]
    values = settings.values((*LOADING, "restrict")) | {"min_count": min_count}

    def fitted() -> tuple[Representation, Representation, Alignment]:
        listed = read_word_list(anchors) if anchors else None
        ours, theirs = (load_representation(name, each, settings, runtime) for each in (path, reference))
        return ours, theirs, align(ours, theirs, anchors=listed, min_count=min_count, restrict=settings.restrict)

    if source.layout in ("file", "array"):
        with writing_stream(out, Origin("align", "text", values, inputs)) as (stream, _):
            ours, _theirs, alignment = fitted()
            write_vectors(stream, ours.iw, ours.m @ alignment.transform, "word2vec", runtime.threads)
        return alignment
    with writing(out, Origin("align", source.layout, values, inputs)) as draft:
        draft.path(WORDS)  # A name that cannot be used is refused before the work.
        ours, theirs, alignment = fitted()
        if source.layout == "matrix":
            shift = settings.neg or open_matrix(beside(source.stem, ".npz")).shift
            matrix = SparseMatrix.from_scipy((ours.m @ alignment.transform).sorted_indices(), "ppmi")
            write_matrix(draft.path(".npz"), matrix.shape, [matrix.rows(0, len(ours.iw))], "ppmi", shift, runtime.tmp)
            _write_vocabularies(draft, ours, cast(Explicit, theirs).ic)
        else:
            _write_sides(draft, source, *load_sides(name, path, settings), alignment.transform)
    return alignment


def _write_sides(
    draft: Draft, source: Source, words: Representation, contexts: Representation, rotation: np.ndarray
) -> None:
    # A context vector of cwin is several vectors side by side.
    w, c = ((side.m.reshape(-1, len(rotation)) @ rotation).reshape(side.m.shape) for side in (words, contexts))
    if source.layout == "svd":  # A rotation mixes the dimensions, so --eig is applied now, and ones keep it so.
        arrays = {".ut.npy": w.T, ".s.npy": np.ones(len(rotation), np.float32), ".vt.npy": c.T}
    else:
        arrays = {".words.npy": w, ".contexts.npy": c}
    for suffix, array in arrays.items():
        save_array(draft.path(suffix), array)
    _write_vocabularies(draft, words, contexts.iw)


def _write_vocabularies(draft: Draft, words: Representation, contexts: list[str]) -> None:
    write_tokens(draft.path(WORDS), words.iw)
    write_tokens(draft.path(CONTEXTS), contexts)
    if words.frequencies is not None:
        write_token_counts(draft.path(FREQUENCIES), words.iw, words.frequencies)
