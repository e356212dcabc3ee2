"""The measures of a run's photos as rows for classical learners, and their answers as arms."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from ml.answers import Choice
from ml.classical.rows import Answers, Rows
from ml.dataset.samples import Example, Prediction
from ml.evaluation.arms import Arm
from ml.evaluation.folds import Fold, Indices, pick
from ml.features.specimen import Source
from ml.messages import Message, Refusal
from ml.protocols.cohort import Cohort
from ml.protocols.enrollment import too_many_unusable
from ml.protocols.units import Results, Values
from ml.reports.document import Text

FEWEST_TO_LEARN_FROM = 2
FINAL = "final"

Measures = Mapping[str, NDArray[Any]]


@dataclass(frozen=True)
class Measured:
    """`arrays` have a row for each of the `examples`: those of the cohort that could be measured.

    The folds are the cohort's, less what is left out. `final` scores the test patients.
    """

    cohort: Cohort
    examples: Sequence[Example]
    arrays: Measures
    left_out: Mapping[str, Message]
    corrected_by: Counter[Source]
    seconds_per_photo: float

    @classmethod
    def of(cls, cohort: Cohort, batches: Sequence[Values]) -> Self:
        left_out = {photo: why for each in batches for photo, why in each["left_out"].items()}
        examples = [each for each in cohort.everyone if each.sample.photo not in left_out]
        names = {name for each in batches for name in each["names"]}
        arrays = {name: np.concatenate([b[name] for b in batches if name in b]) for name in names}
        sources = Counter(map(Source, chain.from_iterable(each["sources"] for each in batches)))
        seconds = sum(each["seconds"] for each in batches) / len(cohort.everyone)
        measured = cls(cohort, examples, arrays, left_out, sources, seconds)
        measured._require_enough()
        return measured

    @cached_property
    def folds(self) -> list[Fold]:
        return list(map(self._in_rows, self.cohort.folds))

    @cached_property
    def final(self) -> Fold:
        return self._in_rows(self.cohort.final)

    def rows(self, name: str) -> Rows:
        return self._labeled.described_by(self.arrays[name].astype(np.float64))

    def first_of_each_class(self) -> list[Example]:
        """From among the development patients, to be shown as pictures."""
        firsts = np.unique(self._labeled.classes[self.final.train], return_index=True)[1]
        return pick(self.examples, firsts)

    def best(self, keys: Sequence[str], values: Sequence[Values]) -> str:
        """The method with the most right answers on the folds, and the first of equals."""
        truth = self._labeled.classes[np.concatenate([fold.scored for fold in self.folds])]
        return max(keys, key=lambda key: np.sum(_unpack(values, key).classes == truth))

    def arms(self, names: Mapping[str, Message], values: Sequence[Values]) -> dict[str, Arm]:
        """The methods of those keys, from results that hold their answers in the folds' order."""
        return {key: self._arm(key, names[key], values, self.folds) for key in names}

    def winner(self, results: Results, arms: Mapping[str, Arm]) -> Arm | None:
        """The arm that the final unit chose, on the test patients."""
        if not len(self.final.scored):
            return None
        best = arms[results[FINAL]["winner"]]
        return self._arm(best.key, best.name, [results[FINAL]], [self.final])

    def _arm(self, key: str, name: Text, values: Sequence[Values], folds: Sequence[Fold]) -> Arm:
        answers = _unpack(values, key)
        options = self.cohort.target.options
        choices = [Choice(option) for option in options]
        # Repeated folds have no ROC curve, and would hold a quarter of a million dictionaries.
        shown = options if not folds[-1].repeat else ()
        predictions = [
            Prediction(choices[chosen], row[chosen], (), dict(zip(shown, row, strict=False)))
            for chosen, row in zip(
                answers.classes.tolist(), answers.probabilities.tolist(), strict=True
            )
        ]
        examples = [self.examples[row] for fold in folds for row in fold.scored]
        numbers = [fold.number for fold in folds for _ in fold.scored]
        return Arm(key, name, self.cohort.target, examples, predictions, numbers)

    @cached_property
    def _labeled(self) -> Rows:
        nothing = np.empty((len(self.examples), 0))
        return Rows.of_examples(nothing, self.examples, self.cohort.target.options)

    @cached_property
    def _row_of(self) -> Indices:
        kept = np.array([each.sample.photo not in self.left_out for each in self.cohort.everyone])
        return np.where(kept, kept.cumsum() - 1, -1)

    def _in_rows(self, fold: Fold) -> Fold:
        train, scored = self._row_of[fold.train], self._row_of[fold.scored]
        return replace(fold, train=train[train >= 0], scored=scored[scored >= 0])

    def _require_enough(self) -> None:
        if self.left_out and not all(
            len(fold.scored)
            and min(self._labeled.take(fold.train).patients_by_class) >= FEWEST_TO_LEARN_FROM
            for fold in self.folds
        ):
            raise Refusal("{why}", why=too_many_unusable(list(self.left_out.values())))


def pack(key: str, *answers: Answers) -> dict[str, NDArray[Any]]:
    """A method's answers, for one fold or for several in a row, as a part of a unit's result."""
    return {
        f"{key}.classes": np.concatenate([each.classes for each in answers]),
        f"{key}.probabilities": np.concatenate([each.probabilities for each in answers]),
    }


def _unpack(values: Sequence[Values], key: str) -> Answers:
    """A method's answers from each of the results that has them."""
    own = [each for each in values if f"{key}.classes" in each]
    return Answers(
        np.concatenate([each[f"{key}.classes"] for each in own]),
        np.concatenate([each[f"{key}.probabilities"] for each in own]),
    )
