"""Intervals from resampling patients, whose photos are not independent of each other."""

from collections.abc import Callable, Sequence

import numpy as np
from numpy.typing import NDArray

from ml.agreement.bootstrap import Bootstrap
from ml.estimate import Estimate

ROUNDING = 1e-9

Weights = NDArray[np.float64]
Statistic = Callable[[Weights], float]
"""A figure from 0 to 1, given how often each photo counts. NaN where they cannot tell it."""


def weighted_mean(values: NDArray[np.float64] | NDArray[np.bool_], weights: Weights) -> float:
    total = weights.sum()
    return float(weights @ values / total) if total else np.nan


class ByPatient:
    """The same resamples for every statistic of some photos, given each photo's patient."""

    def __init__(self, patients: Sequence[str]) -> None:
        self._patients = np.unique(patients, return_inverse=True)[1]
        self._bootstrap = Bootstrap(self._patients)
        self._samples = self._bootstrap.tally(np.arange(len(patients)), len(patients))

    def estimate(self, statistic: Statistic, *, among: NDArray[np.bool_] | None = None) -> Estimate:
        """`among` marks the photos whose patients count toward n. By default, all do."""
        bootstrap = Bootstrap(self._patients, informative=among)
        values = self._values(statistic)
        return bootstrap.coefficient(values).estimate or Estimate(
            values[0].item(), 0, 1, bootstrap.n
        )

    def difference(self, first: Statistic, second: Statistic) -> Estimate:
        return interval_of_difference(self._bootstrap, self._values(second) - self._values(first))

    def _values(self, statistic: Statistic) -> NDArray[np.float64]:
        return np.array([statistic(each) if each.any() else np.nan for each in self._samples])


def interval_of_difference(bootstrap: Bootstrap, values: NDArray[np.float64]) -> Estimate:
    """`values` is the difference of two shares in each of the bootstrap's samples."""
    estimate = bootstrap.figure(values).estimate
    if estimate is None:
        return Estimate(values[0].item(), -1, 1, bootstrap.n)
    if estimate.high - estimate.low > ROUNDING:
        return estimate
    # Where every patient tells the same story, so does every resample, though the next may not.
    value, unseen = estimate.value, bootstrap.unseen
    return Estimate(value, value - unseen * (1 + value), value + unseen * (1 - value), estimate.n)
