"""Folds that keep each patient on one side, with every class spread evenly."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

from ml.answers import Boxes, Choice
from ml.dataset.samples import Example, Sample

Indices = NDArray[np.intp]
T = TypeVar("T")
MOST_DEALS = 50


@dataclass(frozen=True, slots=True)
class Folding:
    """Cross-validation with `count` folds or, given a `share`, one split that scores that share."""

    count: int = 1
    repeats: int = 1
    share: float | None = None

    @property
    def fewest_patients(self) -> int:
        """How many patients a class needs to be both learned and scored every time."""
        return math.ceil(1 / self.share) if self.share else self.count


@dataclass(frozen=True, slots=True)
class Fold:
    """Positions in the list that was split. `number` counts on through all repeats, from 0."""

    number: int
    repeat: int
    train: Indices
    scored: Indices


def pick(items: Sequence[T], indices: Indices) -> list[T]:
    return [items[index] for index in indices]


def whose(sample: Sample) -> str:
    """Who is learned from or held out as one: a patient, with those who share near-duplicates."""
    return sample.group or sample.patient


def draw_folds(examples: Sequence[Example], folding: Folding, seed: int) -> list[Fold]:
    """Also serves inside a fold: `Folding(3)` for inner folds, `Folding(share=0.2)` to validate."""
    patients = [whose(each.sample) for each in examples]
    return split_patients(patients, [_stratum(each) for each in examples], folding, seed)


def split_patients(
    patients: Sequence[str] | NDArray[np.generic],
    classes: Sequence[str] | NDArray[np.generic],
    folding: Folding,
    seed: int,
) -> list[Fold]:
    """Deal the shuffled patients of each class in turn. One with several counts to the rarest."""
    patient_of = np.unique(patients, return_inverse=True)[1]
    _, class_of, sizes = np.unique(classes, return_inverse=True, return_counts=True)
    rarity = np.argsort(np.argsort(sizes, kind="stable"))
    strata = np.full(patient_of.max() + 1, len(sizes))
    np.minimum.at(strata, patient_of, rarity[class_of])

    shown = np.unique([class_of, patient_of], axis=1)[0]
    learnable = np.bincount(shown) > 1
    folds: list[Fold] = []
    for repeat in range(folding.repeats):
        random = np.random.default_rng([seed, repeat])
        # Patients who count to rarer classes can take all the photos of another into one fold.
        for _ in range(MOST_DEALS):
            sides = [side[patient_of] for side in _deal(strata, folding, random)]
            learned = (np.bincount(class_of[~side], minlength=len(sizes)) for side in sides)
            if all(counts[learnable].all() for counts in learned):
                break
        for scored in sides:
            folds.append(Fold(len(folds), repeat, np.flatnonzero(~scored), np.flatnonzero(scored)))
    return folds


def _deal(
    strata: NDArray[np.int_], folding: Folding, random: np.random.Generator
) -> list[NDArray[np.bool_]]:
    """For each fold, which patients it scores."""
    shuffled = random.permutation(len(strata))
    place = np.argsort(shuffled[np.argsort(strata[shuffled], kind="stable")])
    if folding.share:
        # Every patient at whom the running total of shares passes a whole number.
        return [np.ceil((place + 1) * folding.share) > np.ceil(place * folding.share)]
    return [place % folding.count == each for each in range(folding.count)]


def _stratum(example: Example) -> str:
    match example.label:
        case Choice(option):
            return option
        case Boxes(boxes):
            return str(bool(boxes))
        case _:
            return ""
