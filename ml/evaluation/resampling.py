"""Intervals from resampling patients, whose photos are not independent of each other."""

from collections.abc import Callable, Mapping, Sequence

import numpy as np
from numpy.typing import NDArray

from ml.agreement.bootstrap import Bootstrap
from ml.estimate import Estimate

Weights = NDArray[np.float64]
Statistic = Callable[[Weights], float]
"""A figure from 0 to 1, given how often each photo counts. NaN where they cannot tell it."""


def weighted_mean(values: NDArray[np.float64] | NDArray[np.bool_], weights: Weights) -> float:
    total = weights.sum()
    return float(weights @ values / total) if total else np.nan


def by_patient(statistics: Mapping[str, Statistic], patients: Sequence[str]) -> dict[str, Estimate]:
    """Each figure that these photos can tell, with its interval."""
    bootstrap = Bootstrap(np.unique(patients, return_inverse=True)[1])
    samples = bootstrap.tally(np.arange(len(patients)), len(patients))
    estimates = {}
    for name, statistic in statistics.items():
        if not np.isnan(value := statistic(samples[0])):
            values = np.array([statistic(each) if each.any() else np.nan for each in samples])
            estimate = bootstrap.coefficient(values).estimate
            estimates[name] = estimate or Estimate(value, 0.0, 1.0, bootstrap.n)
    return estimates
