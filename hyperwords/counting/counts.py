"""Counts as the later stages take them, whichever format they were stored in."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from hyperwords.formats.matrix import SparseMatrix


@dataclass(frozen=True)
class Counts:
    """Rows and columns come most frequent first. Numbers are int64 where all counts are whole, and float64 if not."""

    matrix: SparseMatrix
    words: Sequence[str]
    contexts: Sequence[str]
    word_totals: np.ndarray
    context_totals: np.ndarray
    frequencies: np.ndarray  # Each word's frequency in the corpus where that is known, and otherwise its total.
