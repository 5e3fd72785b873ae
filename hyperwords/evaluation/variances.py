"""Moved to significance.py."""

from hyperwords.evaluation.significance import Variance, jackknife_variance, jackknife_weights, margin, variance_of_mean

__all__ = ["Variance", "jackknife_variance", "jackknife_weights", "margin", "variance_of_mean"]
