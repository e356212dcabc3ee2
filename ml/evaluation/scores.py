"""The result of comparing predictions with final labels."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass
from typing import Any, Self

from ml.estimate import Estimate


@dataclass(frozen=True, slots=True)
class Comparison:
    """Two models on the same patients. `difference` is second minus first, paired by patient."""

    metric: str
    first: Estimate
    second: Estimate
    difference: Estimate


@dataclass(frozen=True, slots=True)
class Scores:
    """`metrics` leaves out what the labels cannot tell, such as AP50 where they hold no box.

    `primary` names the metric by which models are compared; higher is better.
    `by_photo` rates each prediction from 0 to 1, to find the worst cases.
    """

    primary: str
    metrics: Mapping[str, Estimate]
    by_photo: Mapping[str, float]

    @property
    def headline(self) -> Estimate:
        return self.metrics[self.primary]

    def to_json(self) -> dict[str, Any]:
        return asdict(self)

    @classmethod
    def from_json(cls, stored: Mapping[str, Any]) -> Self:
        metrics = {name: Estimate(**figures) for name, figures in stored["metrics"].items()}
        return cls(stored["primary"], metrics, stored["by_photo"])
