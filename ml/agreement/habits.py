"""How one reader works: how fast, and whether their agreement with others changes over time."""

from dataclasses import dataclass

import numpy as np

from ml.agreement.bootstrap import Bootstrap, Figure, Floats, Ints, mean, ratio
from ml.estimate import Estimate
from ml.messages import Message

MAX_PERIODS = 6
MIN_PER_PERIOD = 10


@dataclass(frozen=True, slots=True)
class Period:
    first: int
    """The index of its first reading."""
    last: int
    agreement: Figure


@dataclass(frozen=True, slots=True)
class Drift:
    change: Figure
    """Mean agreement in the later half of the readings, less that in the earlier half."""
    periods: tuple[Period, ...]


def pace(seconds: Floats, patients: Ints) -> Figure:
    """The median time per reading, which a photo left open over lunch does not move.

    The interval is Woodruff's: that of the share of readings below the median, read back as times.
    """
    if not len(seconds):
        return Figure(None, Message("No reading was timed."))
    bootstrap = Bootstrap(patients)
    quicker = np.argsort(np.argsort(seconds, kind="stable")) < len(seconds) / 2
    share = bootstrap.figure(ratio(bootstrap.sum(quicker), bootstrap.sum(np.ones(len(seconds)))))
    if share.estimate is None:
        return share
    margin = (share.estimate.high - share.estimate.low) / 2
    value, low, high = np.quantile(seconds, [0.5, 0.5 - margin, 0.5 + margin]).tolist()
    return Figure(Estimate(value, low, high, bootstrap.n))


def drift(agreement: Floats, patients: Ints) -> Drift:
    """From how well each reading agrees with other readers (0 to 1), in the order of reading."""
    count = len(agreement)
    if count < 2 * MIN_PER_PERIOD:
        reason = Message(
            "Drift needs {count} readings that can be compared with another reader's.",
            count=2 * MIN_PER_PERIOD,
        )
        return Drift(Figure(None, reason), ())
    spans = np.array_split(np.arange(count), min(count // MIN_PER_PERIOD, MAX_PERIODS))
    periods = (
        Period(int(span[0]), int(span[-1]), mean(agreement[span], patients[span])) for span in spans
    )
    later = np.arange(count) >= count / 2
    halves = np.column_stack([~later, later])
    bootstrap = Bootstrap(patients)
    means = ratio(bootstrap.sum(agreement[:, None] * halves), bootstrap.sum(halves))
    return Drift(bootstrap.figure(means[:, 1] - means[:, 0]), tuple(periods))
