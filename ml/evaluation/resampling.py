"""Intervals from resampling patients, whose photos are not independent of each other."""

from collections.abc import Callable, Sequence

import numpy as np
from numpy.typing import NDArray

from ml.estimate import Estimate

RESAMPLES = 1000
TAIL = 0.025

Weights = NDArray[np.float64]
Statistic = Callable[[Weights], float]
"""A figure from how often each photo counts. NaN where those photos cannot tell it."""


def weighted_mean(values: NDArray[np.float64] | NDArray[np.bool_], weights: Weights) -> float:
    total = weights.sum()
    return float(weights @ values / total) if total else np.nan


def by_patient(statistic: Statistic, patients: Sequence[str]) -> Estimate | None:
    """The figure with its percentile interval, or None where the photos cannot tell it."""
    value = statistic(np.ones(len(patients)))
    if np.isnan(value):
        return None
    codes, patient_of = np.unique(patients, return_inverse=True)
    n = len(codes)
    random = np.random.default_rng(0)
    draws = (np.bincount(random.integers(n, size=n), minlength=n) for _ in range(RESAMPLES))
    figures = [statistic(times[patient_of].astype(np.float64)) for times in draws]
    low, high = np.nanquantile(figures, [TAIL, 1 - TAIL]).tolist()
    # Resampling finds no doubt in a perfect or a nil score. The exact binomial bound does.
    if low == high == 1:
        low = TAIL ** (1 / n)
    elif low == high == 0:
        high = 1 - TAIL ** (1 / n)
    return Estimate(value, min(low, value), max(high, value), n)
