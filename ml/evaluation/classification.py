"""Chosen options against true ones."""

import numpy as np
from numpy.typing import NDArray

from ml.evaluation.resampling import Weights, weighted_mean

CALIBRATION_BINS = 10


def balanced_accuracy(right: NDArray[np.bool_], truth: NDArray[np.str_], weights: Weights) -> float:
    """The mean sensitivity of the options that occur."""
    options = np.unique(truth[weights > 0])
    return float(np.mean([weighted_mean(right, weights * (truth == each)) for each in options]))


def calibration_error(
    right: NDArray[np.bool_], confidence: NDArray[np.float64], weights: Weights
) -> float:
    """The mean gap between confidence and accuracy, over bins of equal width."""
    bins = np.minimum((confidence * CALIBRATION_BINS).astype(int), CALIBRATION_BINS - 1)
    gaps = np.bincount(bins, weights * (right - confidence))
    return float(np.abs(gaps).sum() / weights.sum())
