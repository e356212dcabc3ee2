"""What a classical learner learns from, and what it answers."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ml.messages import Refusal

Floats = NDArray[np.float64]
Numbers = NDArray[np.intp]

MOST_ROWS = 4000
"""A kernel holds a number for each two rows, and oversampling can double the rows."""


@dataclass(frozen=True, slots=True)
class Rows:
    """(N, D) values, and each row's class and patient. Classes run from 0 to below `count`."""

    values: Floats
    classes: Numbers
    patients: NDArray[np.str_]
    count: int

    @classmethod
    def of(
        cls,
        values: ArrayLike,
        labels: Sequence[str],
        patients: Sequence[str],
        options: Sequence[str],
    ) -> Self:
        """Number the labels by their place among the options."""
        refuse_too_many(len(labels))
        classes = np.array([options.index(label) for label in labels], np.intp)
        return cls(np.array(values, np.float64), classes, np.array(patients), len(options))

    def __len__(self) -> int:
        return len(self.classes)

    @property
    def sizes(self) -> Numbers:
        return np.bincount(self.classes, minlength=self.count)

    def take(self, rows: Numbers | NDArray[np.bool_]) -> Self:
        return type(self)(self.values[rows], self.classes[rows], self.patients[rows], self.count)

    def described_by(self, values: Floats) -> Self:
        return replace(self, values=values)

    def deal(self, folds: int, seed: int) -> Numbers:
        """Each row's fold. A patient's rows stay together, and every fold gets of every class."""
        from sklearn.model_selection import StratifiedGroupKFold

        dealt = np.zeros(len(self), np.intp)
        for number, (_, held) in enumerate(
            StratifiedGroupKFold(folds, shuffle=True, random_state=seed).split(
                self.values, self.classes, self.patients
            )
        ):
            dealt[held] = number
        return dealt

    def split(self, folds: int, seed: int) -> list[tuple[Self, Self]]:
        """The rows to learn from and those held out, for each fold that holds any."""
        dealt = self.deal(folds, seed)
        return [(self.take(dealt != fold), self.take(dealt == fold)) for fold in np.unique(dealt)]


@dataclass(frozen=True, slots=True)
class Answers:
    """A class for each row, and (N, count) probabilities. A vote can overrule the most probable."""

    classes: Numbers
    probabilities: Floats

    @classmethod
    def most_probable(cls, probabilities: Floats) -> Self:
        return cls(probabilities.argmax(axis=1), probabilities)


def refuse_too_many(count: int) -> None:
    if count > MOST_ROWS:
        raise Refusal(
            "Support vector machines learn from {most} photos at most, and there are {count}. "
            "Narrow the study with eligibility criteria, or use the default recipe.",
            most=MOST_ROWS,
            count=count,
        )
