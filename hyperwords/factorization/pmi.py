"""Pointwise mutual information, with the contexts' distribution smoothed (Levy, Goldberg & Dagan 2015, section 3.2)."""

import numpy as np

from hyperwords.counting.counts import Counts
from hyperwords.formats.matrix import Rows, SparseMatrix

_LARGEST = np.finfo(np.float32).max


def exp_pmi(counts: Counts, cds: float) -> SparseMatrix:
    """A view of e^PMI = #(w,c) * sum #(c')^cds / (#(w) * #(c)^cds), worked out in float64 and rounded once."""
    seen = counts.context_totals > 0
    smoothed = np.where(seen, (counts.context_totals / counts.context_totals.max()) ** cds, 0)
    per_word, per_context = _ratios(1, counts.word_totals), _ratios(smoothed.sum(), smoothed)

    def values(rows: Rows) -> np.ndarray:
        lengths = np.diff(rows.indptr)
        ratios = per_word[rows.start : rows.start + len(lengths)].repeat(lengths)
        ratios *= rows.data
        ratios *= per_context.take(rows.indices)
        return np.minimum(ratios, _LARGEST, out=ratios).astype(np.float32)

    return counts.matrix.view(values, "exp_pmi")


def _ratios(numerator: float, totals: np.ndarray) -> np.ndarray:
    """A token whose counts are all zero gets zero."""
    return np.divide(numerator, totals, out=np.zeros(len(totals)), where=totals > 0)
