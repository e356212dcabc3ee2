"""How much pretraining each budget buys."""

from dataclasses import dataclass

from ml.messages import Refusal
from ml.recipes.contract import Budget

FEWEST_PHOTOS = 20


@dataclass(frozen=True, slots=True)
class Plan:
    """`side` is that of a view, in pixels. Each of a batch's photos gives two views."""

    budget: str
    side: int
    steps: int
    batch: int
    backbone_rate: float = 3e-4


@dataclass(frozen=True, slots=True)
class Limits:
    """A run ends at `steps`, or sooner when it has seen each photo `passes` times."""

    photos: int
    side: int
    batch: int
    steps: int
    passes: int


LIMITS = {
    Budget.QUICK: Limits(photos=500, side=128, batch=8, steps=800, passes=16),
    Budget.STANDARD: Limits(photos=2000, side=128, batch=16, steps=2400, passes=60),
    Budget.FULL: Limits(photos=50_000, side=224, batch=64, steps=30_000, passes=300),
}


def plan_for(budget: Budget, photos: int) -> Plan:
    check_enough(photos)
    limits = LIMITS[budget]
    steps = min(limits.steps, limits.passes * photos // limits.batch)
    return Plan(budget.value, limits.side, steps, limits.batch)


def check_enough(photos: int) -> None:
    if photos < FEWEST_PHOTOS:
        raise Refusal(
            "There are too few photos to pretrain on: {count}, and it takes {needed}. Only photos "
            "of patients who consent to training count, and none of test patients. Import more "
            'photos, which need no labels, or record consent for the purpose "train".',
            count=photos,
            needed=FEWEST_PHOTOS,
        )
