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
        self._bootstrap = Bootstrap(np.unique(patients, return_inverse=True)[1])
        self._samples = self._bootstrap.tally(np.arange(len(patients)), len(patients))

    def estimate(self, statistic: Statistic) -> Estimate:
        values = self._values(statistic)
        return self._bootstrap.coefficient(values).estimate or self._anything(values[0], low=0)

    def difference(self, first: Statistic, second: Statistic) -> Estimate:
        values = self._values(second) - self._values(first)
        estimate = self._bootstrap.figure(values).estimate or self._anything(values[0], low=-1)
        if estimate.high - estimate.low > ROUNDING:
            return estimate
        # Where every patient tells the same story, so does every resample, though the next may not.
        value, unseen = estimate.value, self._bootstrap.unseen
        return Estimate(
            value, value - unseen * (1 + value), value + unseen * (1 - value), estimate.n
        )

    def _values(self, statistic: Statistic) -> NDArray[np.float64]:
        return np.array([statistic(each) if each.any() else np.nan for each in self._samples])

    def _anything(self, value: float, low: float) -> Estimate:
        return Estimate(float(value), low, 1, self._bootstrap.n)
