"""A figure that never travels without its interval and sample size."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Estimate:
    """A value with its 95% interval. `n` counts the independent units: patients, in a study."""

    value: float
    low: float
    high: float
    n: int
