"""From counts to a matrix of PMI."""

from collections.abc import Iterator

from hyperwords.counting.counts import load_counts
from hyperwords.factorization.pmi import exp_pmi
from hyperwords.formats.artefact import Origin, PathLike, writing
from hyperwords.formats.matrix import Rows, SparseMatrix, shifted_ppmi, write_matrix
from hyperwords.formats.vocabulary import CONTEXTS, FREQUENCIES, WORDS, write_token_counts, write_tokens
from hyperwords.native.threads import ordered_map
from hyperwords.progress import progress
from hyperwords.settings import PMI, Runtime, Settings

_BYTES_PER_CELL = 64  # For each thread: a block at work, and the results that wait to be written.
_MIN_CELLS, _MAX_CELLS = 2**12, 2**18  # Larger blocks would fall out of cache.


def counts2ppmi(counts: PathLike, out: PathLike, settings: Settings, runtime: Runtime | None = None) -> None:
    """Write shifted positive PMI to `<out>.npz`, with both vocabularies and the words' frequencies."""
    _write(counts, out, "counts2ppmi", settings, runtime or Runtime())


def counts2pmi(counts: PathLike, out: PathLike, settings: Settings, runtime: Runtime | None = None) -> None:
    """Write e^PMI, from which any shift can be had later, in the same files."""
    _write(counts, out, "counts2pmi", settings, runtime or Runtime())


def _write(path: PathLike, out: PathLike, stage: str, settings: Settings, runtime: Runtime) -> None:
    positive = stage == "counts2ppmi"
    with writing(out, Origin(stage, "matrix", settings.values(PMI if positive else ["cds"]), [path])) as draft:
        target, words, contexts, frequencies = map(draft.path, (".npz", WORDS, CONTEXTS, FREQUENCIES))
        counts = load_counts(path, runtime, settings.encoding)
        matrix = exp_pmi(counts, settings.cds)
        if positive:
            matrix = shifted_ppmi(matrix, settings.neg, path)
        write_matrix(target, matrix.shape, _blocks(matrix, runtime), matrix.holds, matrix.shift, runtime.tmp)
        write_tokens(words, counts.words)
        write_tokens(contexts, counts.contexts)
        write_token_counts(frequencies, counts.words, counts.frequencies)


def _blocks(matrix: SparseMatrix, runtime: Runtime) -> Iterator[Rows]:
    cells = min(max(runtime.memory // (runtime.threads * _BYTES_PER_CELL), _MIN_CELLS), _MAX_CELLS)
    spans = matrix.spans(cells)
    with progress("PMI", matrix.nnz, "cells") as advance:
        blocks = ordered_map(lambda span: matrix.rows(span.start, span.stop).without_zeros(), spans, runtime.threads)
        for span, rows in zip(spans, blocks, strict=True):
            yield rows
            advance(int(matrix.indptr[span.stop] - matrix.indptr[span.start]))
