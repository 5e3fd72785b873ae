"""Moved to evaluation/significance.py."""

import numpy as np
from scipy.special import stdtrit

from hyperwords.corpus.groups import MIN_UNITS
from hyperwords.evaluation.significance import ERROR_RATE as ALPHA
from hyperwords.evaluation.significance import Interval, effective_number, mean_and_interval

__all__ = ["ALPHA", "MIN_UNITS", "Interval", "effective_number", "mean_and_interval", "t_value"]


def t_value(freedom: float | np.ndarray) -> np.ndarray:
    return stdtrit(np.maximum(freedom, 1), 1 - ALPHA / 2)
