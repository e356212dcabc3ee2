"""The two rows that join every comparison: Glossa's default recipe, and a trivial answer."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import astuple
from functools import partial
from typing import NamedTuple

import cv2
import numpy as np

from ml.answers import Box, Boxes, Choice, Kind, Mask
from ml.dataset.samples import Example, Prediction, Sample
from ml.evaluation.arms import Arm
from ml.evaluation.folds import Fold, pick
from ml.messages import Message
from ml.nn.runtime import Network
from ml.nn.windows import Window
from ml.protocols.cohort import Cohort
from ml.protocols.outline import BUDGETS
from ml.protocols.units import Bench, Results, Unit, Values
from ml.recipes.contract import Budget, Task
from ml.recipes.model import Model
from ml.recipes.table import choose_recipe, load_recipe

DEFAULT = "default"
TRIVIAL = "trivial"
GRID = 128
TRIVIAL_NAMES = {
    Kind.MASK: Message("Mean mask"),
    Kind.BOXES: Message("Median box"),
    Kind.CHOICE: Message("Majority class"),
}

Guess = Callable[[Example], Prediction]
"""Takes nothing from the label but the size of its photo."""


class _Row(NamedTuple):
    key: str
    name: Message
    units: Sequence[Unit]


class References:
    """Both learn and answer in the protocol's own folds: those of its first repeat."""

    def __init__(self, cohort: Cohort, budget: Budget | None) -> None:
        self.cohort, kind = cohort, cohort.target.kind
        self.folds = [fold for fold in cohort.folds if fold.repeat == 0]
        self.recipe = choose_recipe(kind, None)
        seconds = len(cohort.development) / 200
        trivial = Unit(TRIVIAL, TRIVIAL_NAMES[kind], self._guess, seconds=seconds)
        self._rows = [self._default_row(budget)] if budget else []
        self._rows.append(_Row(TRIVIAL, trivial.title, [trivial]))
        self.units = [unit for row in reversed(self._rows) for unit in row.units]

    def arms(self, results: Results) -> list[Arm]:
        """A default recipe that diverged in any fold has no row."""
        scored = [pick(self.cohort.development, fold.scored) for fold in self.folds]
        arms = []
        for key, name, units in self._rows:
            if all(results.get(unit.name) for unit in units):
                answers = [fold for unit in units for fold in results[unit.name]["folds"]]
                folds = zip(scored, answers, strict=True)
                arms.append(Arm.of(key, name, self.cohort.target, folds))
        return arms

    def weights(self, results: Results) -> str:
        """Those that the default recipe started from. Empty where it has not trained."""
        finished = (results.get(unit.name) or {} for unit in self.units)
        return next((each["weights"] for each in finished if "weights" in each), "")

    def _default_row(self, budget: Budget) -> _Row:
        name = Message(
            "Glossa's default ({recipe}, {budget})", recipe=self.recipe, budget=BUDGETS[budget]
        )
        effort = 3 ** list(Budget).index(budget)
        if self.cohort.target.kind is Kind.CHOICE:
            work, photos = partial(self._classify, budget), len(self.cohort.development)
            return _Row(
                DEFAULT, name, [Unit(DEFAULT, name, work, seconds=15 + effort * photos / 8)]
            )
        units = [
            Unit(
                f"{DEFAULT}/{fold.number}",
                Message("{method}, fold {fold}", method=name, fold=fold.number + 1),
                partial(self._train, budget, fold),
                seconds=20 + effort * len(fold.train),
            )
            for fold in self.folds
        ]
        return _Row(DEFAULT, name, units)

    def _task(self, budget: Budget, fold: Fold, bench: Bench) -> Task:
        train = pick(self.cohort.development, fold.train)
        return Task(self.cohort.target, train, (), budget, bench.seed, bench.device, bench.progress)

    def _scored(self, fold: Fold) -> list[Sample]:
        return [example.sample for example in pick(self.cohort.development, fold.scored)]

    def _train(self, budget: Budget, fold: Fold, bench: Bench) -> Values:
        target = self.cohort.target
        fitted = load_recipe(target.kind, self.recipe).fit(self._task(budget, fold, bench))
        answers = list(Model(target, fitted).predict(self._scored(fold)))
        return {"folds": [answers], "weights": fitted.settings["weights"]}

    def _classify(self, budget: Budget, bench: Bench) -> Values:
        """Describing a photo takes far longer than fitting, and learns nothing: it is done once."""
        from ml.features.description import describe
        from ml.nn.embedder import export_embedder
        from ml.recipes.color_and_texture import SIDE, ColorAndTexture

        onnx, weights = export_embedder(SIDE[budget], None)
        embedder, task = Network(onnx), self._task(budget, self.folds[0], bench)
        reading = task.reading(self.cohort.development, share=0.9)
        described = [describe(example.sample, embedder, SIDE[budget]) for _, example in reading]
        folds = []
        for fold in self.folds:
            fitted = ColorAndTexture.from_descriptions(
                self._task(budget, fold, bench), pick(described, fold.train), embedder, {}
            )
            folds.append([fitted.answer(each) for each in pick(described, fold.scored)])
        return {"folds": folds, "weights": weights}

    def _guess(self, bench: Bench) -> Values:
        learn = {Kind.MASK: _mean_mask, Kind.BOXES: _median_box, Kind.CHOICE: _majority}
        folds = []
        for fold in self.folds:
            train = pick(self.cohort.development, fold.train)
            guess = learn[self.cohort.target.kind](train)
            folds.append([guess(each) for each in pick(self.cohort.development, fold.scored)])
        return {"folds": folds}


def _majority(train: Sequence[Example]) -> Guess:
    ((commonest, count),) = Counter(each.label_as(Choice) for each in train).most_common(1)
    return lambda _: Prediction(commonest, count / len(train))


def _mean_mask(train: Sequence[Example]) -> Guess:
    mean = np.zeros((GRID, GRID), np.float32)
    for example in train:
        inside = example.label_as(Mask).to_array().view(np.uint8)
        mean += cv2.resize(inside, (GRID, GRID), interpolation=cv2.INTER_NEAREST_EXACT) / len(train)

    def guess(example: Example) -> Prediction:
        size = example.label_as(Mask).width, example.label_as(Mask).height
        return Prediction(Mask.from_array(np.asarray(cv2.resize(mean, size) > 0.5)), 0.5)

    return guess


def _median_box(train: Sequence[Example]) -> Guess:
    """The median place and size, as shares of the mask's own box."""
    shares = []
    for example in train:
        x, y, width, height = _frame(example.sample)
        shares += [
            ((box.x - x) / width, (box.y - y) / height, box.width / width, box.height / height)
            for box in example.label_as(Boxes).boxes
        ]

    def guess(example: Example) -> Prediction:
        if not shares:
            return Prediction(Boxes(()), 0.5)
        x, y, width, height = _frame(example.sample)
        median = np.median(shares, axis=0) * (width, height, width, height) + (x, y, 0, 0)
        return Prediction(Boxes((Box(*median.tolist()),)), 0.5)

    return guess


def _frame(sample: Sample) -> tuple[float, ...]:
    around = Window.around(sample.within.to_array()) if sample.within else None
    return astuple((around or Window.whole(sample.pixels())).box)
