"""What a classical learner learns from, and what it answers."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ml.answers import Choice
from ml.dataset.samples import Example
from ml.evaluation.folds import Fold, Folding, split_patients, whose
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
        classes = np.array([options.index(label) for label in labels], np.intp)
        return cls(np.array(values, np.float64), classes, np.array(patients), len(options))

    @classmethod
    def of_examples(
        cls, values: ArrayLike, examples: Sequence[Example], options: Sequence[str]
    ) -> Self:
        labels = [example.label_as(Choice).option for example in examples]
        patients = [whose(example.sample) for example in examples]
        return cls.of(values, labels, patients, options)

    def __len__(self) -> int:
        return len(self.classes)

    @property
    def sizes(self) -> Numbers:
        return np.bincount(self.classes, minlength=self.count)

    @property
    def patients_by_class(self) -> list[int]:
        return [len(set(self.patients[self.classes == each])) for each in range(self.count)]

    def take(self, rows: Numbers | NDArray[np.bool_]) -> Self:
        return type(self)(self.values[rows], self.classes[rows], self.patients[rows], self.count)

    def described_by(self, values: Floats) -> Self:
        return replace(self, values=values)

    def folds(self, count: int, seed: int) -> list[Fold]:
        """By patient, and fewer than `count` where there are too few patients to fill them."""
        folds = split_patients(self.patients, self.classes, Folding(count), seed)
        return [fold for fold in folds if len(fold.scored)]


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
