"""One method's answers for patients whom it had not seen, and all that follows from them."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import compress
from typing import Self

import numpy as np
from numpy.typing import NDArray

from ml.agreement.bootstrap import Floats, Ints
from ml.answers import Boxes, Choice, Kind, Mask
from ml.dataset.manifest import Target
from ml.dataset.samples import Example, Prediction, Sample
from ml.estimate import Estimate
from ml.evaluation.boundaries import MASK_MEASURES, measure_mask
from ml.evaluation.metrics import Measures, class_numbers, of_boxes, of_choices, of_means
from ml.evaluation.resampling import ByPatient
from ml.messages import Message

UNBOUNDED = frozenset({"hd95", "kappa"})
"""The metrics that are not shares from 0 to 1."""


@dataclass(frozen=True)
class Arm:
    """A row per scored photo: several, where folds were repeated. `folds` gives each row's fold."""

    key: str
    name: Message | str
    target: Target
    examples: Sequence[Example]
    predictions: Sequence[Prediction]
    folds: Sequence[int]

    @classmethod
    def of(
        cls,
        key: str,
        name: Message | str,
        target: Target,
        folds: Iterable[tuple[Sequence[Example], Sequence[Prediction]]],
    ) -> Self:
        """From each fold's scored examples, and the predictions for them."""
        rows = [
            (example, prediction, number)
            for number, fold in enumerate(folds)
            for example, prediction in zip(*fold, strict=True)
        ]
        return cls(key, name, target, *zip(*rows, strict=True))

    @cached_property
    def metrics(self) -> dict[str, Estimate]:
        """With intervals resampled by patient. What the labels cannot tell is left out."""
        found = {name: self._estimate(name, values) for name, values in self._resampled.items()}
        return {name: estimate for name, estimate in found.items() if estimate}

    @cached_property
    def by_fold(self) -> dict[str, Floats]:
        """Each metric in each fold: NaN where that fold cannot tell it."""
        return self._measures.metrics(_Parts(np.array(self.folds)))

    @property
    def ratings(self) -> Floats:
        """By row, from 0 to 1: the Dice of a mask, the F1 of boxes, or 1 for the right choice."""
        return self._measures.ratings

    @property
    def confusion(self) -> Ints:
        """Counts of rows, by true option and then by the chosen one."""
        options, size = self.target.options, len(self.target.options)
        truth = class_numbers(options, [each.label for each in self.examples])
        chosen = class_numbers(options, [each.answer for each in self.predictions])
        return np.bincount(truth * size + chosen, minlength=size**2).reshape(size, size)

    def among(self, keep: Callable[[Sample], bool]) -> Self | None:
        """The rows of some photos only. None where there are none."""
        kept = [keep(example.sample) for example in self.examples]
        if all(kept) or not any(kept):
            return self if all(kept) else None
        return replace(
            self,
            examples=list(compress(self.examples, kept)),
            predictions=list(compress(self.predictions, kept)),
            folds=list(compress(self.folds, kept)),
        )

    def lead_over(self, other: "Arm", metric: str) -> Estimate | None:
        """This arm's metric less the other's, paired by patient, on the photos that both scored."""
        ours, theirs = self.alongside(other), other.alongside(self)
        if not ours or not theirs or metric not in ours.metrics.keys() & theirs.metrics.keys():
            return None
        return ours._patients.difference(theirs._resampled[metric], ours._resampled[metric])

    def alongside(self, other: "Arm") -> Self | None:
        photos = {example.sample.photo for example in other.examples}
        return self.among(lambda sample: sample.photo in photos)

    @cached_property
    def _patients(self) -> ByPatient:
        return ByPatient([example.sample.patient for example in self.examples])

    @cached_property
    def _measures(self) -> Measures:
        return _measure(self.target, self.examples, self.predictions)

    @cached_property
    def _resampled(self) -> dict[str, Floats]:
        return self._measures.metrics(self._patients.samples)

    def _estimate(self, metric: str, values: Floats) -> Estimate | None:
        if np.isnan(values[0]):
            return None
        if metric == "kappa" and self.ratings.all():
            # No resample holds a mistake, though the next patient may.
            chance = np.square(self.confusion.sum(axis=1) / len(self.examples)).sum()
            return self._patients.samples.coefficient(self._resampled["accuracy"], chance).estimate
        if metric in UNBOUNDED:
            return self._patients.samples.figure(values).estimate
        return self._patients.share(values, self._measures.bearing.get(metric))


def choices(options: Sequence[str], beliefs: NDArray[np.floating]) -> list[Prediction]:
    """The most probable option of each row of (photos, options) probabilities."""
    return [
        Prediction(
            Choice(options[int(np.argmax(row))]), max(row), (), dict(zip(options, row, strict=True))
        )
        for row in beliefs.tolist()
    ]


class _Parts:
    """Counts the rows of each part by themselves."""

    def __init__(self, parts: Ints) -> None:
        distinct, self._part_of = np.unique(parts, return_inverse=True)
        self._count = len(distinct)

    def sum(self, values: NDArray[np.generic]) -> Floats:
        sums = np.zeros((self._count, *values.shape[1:]))
        np.add.at(sums, self._part_of, values)
        return sums

    def tally(self, categories: Ints, size: int) -> Floats:
        counts = np.bincount(self._part_of * size + categories, minlength=self._count * size)
        return counts.reshape(self._count, size).astype(np.float64)

    def weights(self) -> Iterable[Floats]:
        return ((self._part_of == part).astype(np.float64) for part in range(self._count))


def _measure(
    target: Target, examples: Sequence[Example], predictions: Sequence[Prediction]
) -> Measures:
    """All that the papers report."""
    match target.kind:
        case Kind.MASK:
            truth = [each.label_as(Mask) for each in examples]
            found = [each.answer for each in predictions if isinstance(each.answer, Mask)]
            rows = [measure_mask(*pair) for pair in zip(truth, found, strict=True)]
            return of_means(MASK_MEASURES, np.array(rows))
        case Kind.BOXES:
            return of_boxes([each.label_as(Boxes) for each in examples], predictions)
        case Kind.CHOICE:
            options = target.options
            return of_choices(
                options,
                class_numbers(options, [each.label for each in examples]),
                class_numbers(options, [each.answer for each in predictions]),
                _beliefs(options, examples, predictions),
            )


def _beliefs(
    options: Sequence[str], examples: Sequence[Example], predictions: Sequence[Prediction]
) -> Floats | None:
    # Scores of different repeats are not on one scale, so pooling them would blur the curve.
    once = len({each.sample.photo for each in examples}) == len(examples)
    if not once or not all(each.probabilities for each in predictions):
        return None
    return np.array([[p.probabilities.get(o, 0.0) for o in options] for p in predictions])
