"""95% intervals from resampling whole patients, for any statistic that is a function of sums."""

from collections.abc import Iterator
from copy import copy
from dataclasses import dataclass
from functools import lru_cache
from statistics import NormalDist
from typing import Self

import numpy as np
from numpy.typing import NDArray

from ml.estimate import Estimate
from ml.messages import Message

Floats = NDArray[np.float64]
Ints = NDArray[np.int64]

RESAMPLES = 2000
SEED = 0
TAIL = 0.025
# Beyond this many patients, they are dealt at random into this many blocks and the blocks are
# resampled. The sums vary just as much, and the cost stops growing with the study.
MAX_BLOCKS = 500
_ROUNDING = 1e-9


@dataclass(frozen=True, slots=True)
class Figure:
    """An estimate, or the reason why there is none."""

    estimate: Estimate | None
    reason: Message | None = None


class Bootstrap:
    """Resamples of some rows, given each row's patient.

    `sum` and `tally` give one result per sample along the first axis: the data itself, then each
    resample, then the data without each patient in turn. Arithmetic on those results gives the
    statistic in every sample, which `figure` or `coefficient` turns into an interval.
    """

    def __init__(self, patients: Ints) -> None:
        distinct, patient_of = np.unique(patients, return_inverse=True)
        self.n = len(distinct)
        self._patients = patients
        self._blocks = min(len(distinct), MAX_BLOCKS)
        dealt = np.random.default_rng(SEED).permutation(len(distinct)) % MAX_BLOCKS
        self._block_of = dealt[patient_of]

    def informed_by(self, rows: NDArray[np.bool_]) -> Self:
        """The same resamples, for a statistic of which only the marked rows say anything."""
        narrowed = copy(self)
        narrowed.n = len(np.unique(self._patients[rows]))
        return narrowed

    def sum(self, values: NDArray[np.generic]) -> Floats:
        """Sum (rows,) to (samples,), or (rows, columns) to (samples, columns)."""
        if values.ndim == 1:
            return self.sum(values[:, None])[:, 0]
        sums = [np.bincount(self._block_of, column, self._blocks) for column in values.T]
        return _multiplicities(self._blocks) @ np.column_stack(sums)

    def tally(self, categories: Ints, size: int) -> Floats:
        """How many rows fall in each of `size` categories, as (samples, size)."""
        counts = np.bincount(self._block_of * size + categories, minlength=self._blocks * size)
        return _multiplicities(self._blocks) @ counts.reshape(self._blocks, size)

    def weights(self) -> Iterator[Floats]:
        """How often each row counts in each sample, one sample at a time."""
        return (each[self._block_of] for each in _multiplicities(self._blocks))

    def figure(self, statistic: Floats) -> Figure:
        """The bias-corrected and accelerated (BCa) interval, widened for small samples."""
        if self.n < 2 or not np.isfinite(statistic[0]):
            return Figure(None, Message("Too few readings: this needs at least two patients."))
        value = float(statistic[0])
        resampled, left_out = (
            part[np.isfinite(part)] for part in np.split(statistic[1:], [RESAMPLES])
        )
        low, high = np.quantile(resampled, _levels(value, resampled, left_out, self.n))
        return Figure(Estimate(value, min(float(low), value), max(float(high), value), self.n))

    def coefficient(self, observed: Floats, chance: Floats | float = 0.0) -> Figure:
        """An `observed` share, corrected for `chance`: (observed - chance) / (1 - chance)."""
        room = np.broadcast_to(1 - chance, observed.shape)
        if self.n >= 2 and not room[0] > _ROUNDING:
            reason = Message(
                "All answers are the same, so agreement beyond chance cannot be measured."
            )
            return Figure(None, reason)
        figure = self.figure(np.minimum(1 - ratio(1 - observed, room), 1))
        if figure.estimate is None or _ROUNDING < observed[0] < 1 - _ROUNDING:
            return figure
        # Where no patient is an exception, neither is any in a resample, though one may exist.
        value, margin = figure.estimate.value, self.unseen / float(room[0])
        if observed[0] > 0.5:
            return Figure(Estimate(1.0, max(1 - margin, -1.0), 1.0, self.n))
        high = min(max(figure.estimate.high, value + margin), 1.0)
        return Figure(Estimate(value, figure.estimate.low, high, self.n))

    @property
    def unseen(self) -> float:
        """How common something can be and still show in none of the patients (Clopper-Pearson)."""
        return float(1 - TAIL ** (1 / self.n))


def ratio(above: Floats, below: Floats) -> Floats:
    """Division that gives NaN for nothing below, which leaves that sample out of an interval."""
    return above / np.where(below > _ROUNDING, below, np.nan)


def mean(values: NDArray[np.generic], patients: Ints) -> Figure:
    """The mean of values between 0 and 1, such as Dice scores or whether answers are right."""
    bootstrap = Bootstrap(patients)
    return bootstrap.coefficient(ratio(bootstrap.sum(values), bootstrap.sum(np.ones(len(values)))))


@lru_cache(maxsize=4)
def _multiplicities(blocks: int) -> Floats:
    """How often each block is in each sample, as (samples, blocks)."""
    drawn = np.random.default_rng(SEED).integers(max(blocks, 1), size=(RESAMPLES, blocks))
    drawn += blocks * np.arange(RESAMPLES)[:, None]
    resamples = np.bincount(drawn.ravel(), minlength=drawn.size).reshape(drawn.shape)
    return np.vstack([np.ones((1, blocks)), resamples, 1 - np.eye(blocks)])


def _levels(value: float, resampled: Floats, left_out: Floats, n: int) -> list[float]:
    """Which quantiles of the resamples bound the interval (Efron 1987; Hesterberg 2015)."""
    from scipy.special import stdtrit

    normal = NormalDist()
    ties = np.abs(resampled - value) <= _ROUNDING
    below = float(np.mean((resampled < value - _ROUNDING) + ties / 2))
    bias = normal.inv_cdf(min(max(below, 1 / RESAMPLES), 1 - 1 / RESAMPLES))
    influence = left_out.mean() - left_out if len(left_out) else left_out
    spread = float(influence @ influence)
    skew = float((influence**3).sum()) / (6 * spread**1.5) if spread > _ROUNDING**2 else 0.0
    reach = float(stdtrit(n - 1, 1 - TAIL)) * (n / (n - 1)) ** 0.5
    return [
        normal.cdf(bias + z / max(1 - skew * z, _ROUNDING)) for z in (bias - reach, bias + reach)
    ]
