"""Intervals from resampling patients, whose photos are not independent of each other."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from ml.agreement.bootstrap import Bootstrap, Floats, ratio
from ml.estimate import Estimate

ROUNDING = 1e-9


class ByPatient:
    """The same resamples for every figure of some photos, given each photo's patient.

    A figure comes as its value in each of the `samples`.
    """

    def __init__(self, patients: Sequence[str]) -> None:
        self.samples = Bootstrap(np.unique(patients, return_inverse=True)[1])

    def means(self, ratings: NDArray[np.floating]) -> Floats:
        return ratio(self.samples.sum(ratings), self.samples.sum(np.ones(len(ratings))))

    def share(self, values: Floats, among: NDArray[np.bool_] | None = None) -> Estimate:
        """A figure from 0 to 1. `among` marks the photos whose patients count toward n."""
        bootstrap = self.samples if among is None else self.samples.informed_by(among)
        return bootstrap.coefficient(values).estimate or Estimate(
            values[0].item(), 0, 1, bootstrap.n
        )

    def difference(self, first: Floats, second: Floats) -> Estimate:
        """The second share less the first."""
        values = second - first
        found = self.samples.figure(values).estimate
        if found is None:
            return Estimate(values[0].item(), -1, 1, self.samples.n)
        if found.high - found.low > ROUNDING:
            return found
        # Where every patient tells the same story, so does every resample, though the next may not.
        value, unseen = found.value, self.samples.unseen
        return Estimate(value, value - unseen * (1 + value), value + unseen * (1 - value), found.n)
