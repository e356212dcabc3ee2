"""One method's answers for patients whom it had not seen, and all that follows from them."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import compress
from typing import Self

import numpy as np
from numpy.typing import NDArray

from ml.agreement.bootstrap import Bootstrap, Floats, Ints
from ml.answers import Boxes, Choice
from ml.dataset.manifest import Target
from ml.dataset.samples import Example, Prediction, Sample
from ml.estimate import Estimate
from ml.evaluation.metrics import Metrics, class_numbers, measure
from ml.evaluation.resampling import interval_of_difference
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
        return self._measured[0](_Parts(np.array(self.folds)))

    @property
    def ratings(self) -> Floats:
        """By row, from 0 to 1: the Dice of a mask, the F1 of boxes, or 1 for the right choice."""
        return self._measured[1]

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
        difference = ours._resampled[metric] - theirs._resampled[metric]
        return interval_of_difference(ours._bootstrap, difference)

    def alongside(self, other: "Arm") -> Self | None:
        photos = {example.sample.photo for example in other.examples}
        return self.among(lambda sample: sample.photo in photos)

    @cached_property
    def _patients(self) -> Ints:
        return np.unique([each.sample.patient for each in self.examples], return_inverse=True)[1]

    @cached_property
    def _bootstrap(self) -> Bootstrap:
        return Bootstrap(self._patients)

    @cached_property
    def _measured(self) -> tuple[Metrics, Floats]:
        return measure(self.target, self.examples, self.predictions)

    @cached_property
    def _resampled(self) -> dict[str, Floats]:
        return self._measured[0](self._bootstrap)

    def _estimate(self, metric: str, values: Floats) -> Estimate | None:
        if np.isnan(values[0]):
            return None
        if metric == "kappa" and self.ratings.all():
            # No resample holds a mistake, though the next patient may.
            chance = np.square(self.confusion.sum(axis=1) / len(self.examples)).sum()
            return self._bootstrap.coefficient(self._resampled["accuracy"], chance).estimate
        if metric in UNBOUNDED:
            return self._bootstrap.figure(values).estimate
        bootstrap = Bootstrap(self._patients, informative=self._bearing_on(metric))
        return bootstrap.coefficient(values).estimate or Estimate(
            values[0].item(), 0, 1, bootstrap.n
        )

    def _bearing_on(self, metric: str) -> NDArray[np.bool_] | None:
        """The rows whose patients are the metric's sample size, where not all are."""
        labels = [example.label for example in self.examples]
        match metric.split(":", 1):
            case ["sensitivity", option]:
                return np.array([label == Choice(option) for label in labels])
            case ["specificity", option]:
                return np.array([label != Choice(option) for label in labels])
            case ["recall"]:
                return np.array([label != Boxes(()) for label in labels])
            case ["empty_accuracy"]:
                return np.array([label == Boxes(()) for label in labels])
            case ["precision"]:
                return np.array([each.answer != Boxes(()) for each in self.predictions])
        return None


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
