"""What a simulation found. Importing it loads nothing heavy."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass
from enum import StrEnum
from typing import Any, Self

from ml.estimate import Estimate
from ml.messages import Refusal

FEWEST_PATIENTS = 25
SEEDS = range(5, 201)
LABELS = range(20, 1001)


class Strategy(StrEnum):
    RANDOM = "random"
    DIVERSITY = "diversity"
    UNCERTAINTY = "uncertainty"
    GLOSSA = "glossa"


@dataclass(frozen=True, slots=True)
class Plan:
    """Each seed holds out a fifth of the patients, and orders up to `labels` photos of the rest."""

    seeds: int = 20
    labels: int = 200
    first_seed: int = 0


@dataclass(frozen=True, slots=True)
class Curve:
    """One strategy's scores on held-out patients, at each number of labels.

    `gain` is its lead over random order, averaged along the curve. `at_half` is its score with half
    the labels less random order's with all of them. `labels_to_match` is where it first reaches
    that score, if it does.
    """

    strategy: Strategy
    scores: list[Estimate]
    gain: Estimate
    at_half: Estimate
    labels_to_match: int | None

    @classmethod
    def from_json(cls, stored: Mapping[str, Any]) -> Self:
        return cls(
            Strategy(stored["strategy"]),
            [Estimate(**score) for score in stored["scores"]],
            Estimate(**stored["gain"]),
            Estimate(**stored["at_half"]),
            stored["labels_to_match"],
        )


@dataclass(frozen=True, slots=True)
class Curves:
    """`labels` are the numbers of labels at which each curve is scored; `half` is one of them."""

    plan: Plan
    photos: int
    patients: int
    labels: list[int]
    half: int
    curves: list[Curve]

    def to_json(self) -> dict[str, Any]:
        return asdict(self)

    @classmethod
    def from_json(cls, stored: Mapping[str, Any]) -> Self:
        curves = [Curve.from_json(curve) for curve in stored["curves"]]
        return cls(**{**stored, "plan": Plan(**stored["plan"]), "curves": curves})


def check_enough(patients: int) -> None:
    if patients < FEWEST_PATIENTS:
        raise Refusal(
            "A simulation needs final labels on at least {least} train and validation patients "
            "who consent to training. Label more photos first.",
            least=FEWEST_PATIENTS,
        )
