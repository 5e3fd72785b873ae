"""Pointwise mutual information, with the contexts' distribution smoothed (Levy, Goldberg & Dagan 2015, section 3.2)."""

from collections.abc import Iterator

import numpy as np

from hyperwords.counting.counts import Counts
from hyperwords.errors import InputError
from hyperwords.formats.artefact import PathLike
from hyperwords.formats.matrix import Rows, SparseMatrix
from hyperwords.model.fitted import WordContextMatrix
from hyperwords.native.threads import ordered_map
from hyperwords.progress import progress
from hyperwords.settings import Runtime, Settings

_LARGEST = np.finfo(np.float32).max
_BYTES_PER_CELL = 64  # For each thread: a block at work, and the results that wait to be written.
_MIN_CELLS, _MAX_CELLS = 2**12, 2**18  # Larger blocks would fall out of cache.


def ppmi_matrix(counts: Counts, settings: Settings, runtime: Runtime) -> WordContextMatrix:
    """Shifted positive PMI."""
    return _without_zeros(shifted_ppmi(exp_pmi(counts, settings.cds), settings.neg, counts.name), counts, runtime)


def exp_pmi_matrix(counts: Counts, settings: Settings, runtime: Runtime) -> WordContextMatrix:
    """e^PMI, from which any shift can be had later."""
    return _without_zeros(exp_pmi(counts, settings.cds), counts, runtime)


def exp_pmi(counts: Counts, cds: float) -> SparseMatrix:
    """A view of e^PMI = #(w,c) * sum #(c')^cds / (#(w) * #(c)^cds), worked out in float64 and rounded once."""
    shares = counts.context_totals / counts.context_totals.max()
    smoothed = np.power(shares, cds, where=shares > 0, out=np.zeros(len(shares)))
    per_word, per_context = _ratios(1, counts.word_totals), _ratios(smoothed.sum(), smoothed)

    def values(rows: Rows) -> np.ndarray:
        lengths = np.diff(rows.indptr)
        ratios = per_word[rows.start : rows.start + len(lengths)].repeat(lengths)
        ratios *= rows.data
        ratios *= per_context.take(rows.indices)
        return np.minimum(ratios, _LARGEST, out=ratios).astype(np.float32)

    return counts.matrix.view(values, "exp_pmi")


def shifted_ppmi(matrix: SparseMatrix, neg: int | None, path: PathLike) -> SparseMatrix:
    """A float32 view of max(PMI - log neg, 0). `neg` is the total shift, and None is the matrix's own."""
    if matrix.holds == "counts":
        raise InputError(path, "this holds counts, not PMI; run counts2ppmi on it first")
    total = matrix.shift if neg is None else neg
    if total < matrix.shift:
        raise InputError(
            path,
            f"this PPMI is already shifted by --neg {matrix.shift}, so --neg {total} cannot be had from it; "
            "counts2pmi writes a matrix that takes any",
        )

    def shifted(rows: Rows) -> np.ndarray:
        if rows.data.min(initial=0) < 0:
            raise InputError(path, "a value is negative, which e^PMI and PPMI never are; counts2pmi writes a matrix")
        if matrix.holds == "exp_pmi":
            return np.log(np.maximum(rows.data / np.float32(total), 1)).astype(np.float32, copy=False)
        values = rows.data.astype(np.float32, copy=False)
        return values if total == matrix.shift else np.maximum(values - np.float32(np.log(total / matrix.shift)), 0)

    return matrix.view(shifted, "ppmi", total)


def _without_zeros(view: SparseMatrix, counts: Counts, runtime: Runtime) -> WordContextMatrix:
    def bands() -> Iterator[Rows]:
        threads = runtime.within(_BYTES_PER_CELL * view.shape[1]).threads  # A block has a whole row at the least.
        spans = view.spans(min(max(runtime.memory // (threads * _BYTES_PER_CELL), _MIN_CELLS), _MAX_CELLS))
        with progress("PMI", view.nnz, "cells") as advance:
            blocks = ordered_map(lambda span: view.rows(span.start, span.stop).without_zeros(), spans, threads)
            for span, rows in zip(spans, blocks, strict=True):
                yield rows
                advance(int(view.indptr[span.stop] - view.indptr[span.start]))

    return WordContextMatrix(bands=bands, holds=view.holds, shift=view.shift, runtime=runtime, **counts.labels())


def _ratios(numerator: float, totals: np.ndarray) -> np.ndarray:
    """A token whose counts are all zero gets zero."""
    return np.divide(numerator, totals, out=np.zeros(len(totals)), where=totals > 0)
