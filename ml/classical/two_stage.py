"""Tongue color in two stages: an SVM finds the two reds, and a rule tells them apart.

Rows hold k-means identifiers, and begin with the Lab of the cluster that is farthest from black.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import chain
from typing import Self

import numpy as np
from scipy.special import expit

from ml.classical.kernels import Kernel, Shape
from ml.classical.pairwise import platt_slope
from ml.classical.projection import standardized
from ml.classical.red_ranges import RedRanges
from ml.classical.rows import Answers, Floats, Numbers, Rows
from ml.classical.svm import Setting
from ml.classical.trials import Trials

PENALTIES = (0.1, 1.0, 10.0, 100.0)
INNER_FOLDS = 3


@dataclass(frozen=True, slots=True)
class Reds:
    """The classes that stage 1 takes for one, of `count` in all."""

    red: int
    light_red: int
    count: int

    @property
    def groups(self) -> Numbers:
        """Each class's number in stage 1."""
        classes = np.arange(self.count)
        classes[self.light_red] = self.red
        return np.unique(classes, return_inverse=True)[1]

    def joined(self, rows: Rows) -> Rows:
        return replace(rows, classes=self.groups[rows.classes], count=self.count - 1)


@dataclass(frozen=True, slots=True)
class SecondStage:
    """`slope` is the log odds of light red for each unit of L above the cut."""

    reds: Reds
    ranges: RedRanges
    slope: float

    @classmethod
    def fit(cls, train: Rows, reds: Reds) -> Self:
        red, light = (lab_of(train.values[train.classes == c]) for c in (reds.red, reds.light_red))
        ranges = RedRanges.fit(red, light)
        margins = np.append(ranges.lightness - red[:, 0], light[:, 0] - ranges.lightness)
        return cls(reds, ranges, platt_slope(margins))

    def complete(self, first: Answers, identifiers: Floats) -> Answers:
        """From the answers of stage 1 to answers among all the classes."""
        red, light_red, groups = self.reds.red, self.reds.light_red, self.reds.groups
        lab = lab_of(identifiers)
        which_red = np.where(self.ranges.is_light(lab), light_red, red)
        other = np.unique(groups, return_index=True)[1][first.classes]

        light = expit(self.slope * (lab[:, 0] - self.ranges.lightness))
        probabilities = first.probabilities[:, groups]
        probabilities[:, red] *= 1 - light
        probabilities[:, light_red] *= light
        return Answers(np.where(first.classes == groups[red], which_red, other), probabilities)


def lab_of(identifiers: Floats) -> Floats:
    return identifiers[:, :3]


def tune(train: Rows, shapes: Sequence[Shape], seed: int) -> list[tuple[Setting, float]]:
    """For each kernel, the lowest C of those that do best on inner folds, and the SVM's slope."""
    offered = [candidates(shape, train) for shape in shapes]
    outcomes = Trials.of(train, standardized, INNER_FOLDS, seed).run([*chain(*offered)])
    best = (max(each, key=lambda setting: outcomes[setting].accuracy) for each in offered)
    return [(setting, outcomes[setting].slope) for setting in best]


def candidates(shape: Shape, train: Rows) -> list[Setting]:
    """Dividing by the number of inputs lets one list of C serve both identifiers and pixels."""
    kernel = Kernel(shape, 1 / train.values.shape[1])
    return [Setting(kernel, penalty) for penalty in PENALTIES]
