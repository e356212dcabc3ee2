"""Settings of an SVM, tried on inner folds that are prepared once for all of them."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import Self

import numpy as np

from ml.classical.kernels import Geometry
from ml.classical.pairwise import platt_slope, sides, vote
from ml.classical.projection import Projection
from ml.classical.rows import Floats, Numbers, Rows, refuse_too_many
from ml.classical.svm import Setting, solve

Prepare = Callable[[Rows], tuple[Projection, Rows]]
"""Fits a projection to training rows, and gives the rows that a learner then gets."""


@dataclass(frozen=True, slots=True)
class Outcome:
    """How a setting did on rows that it had not seen.

    `margins` are the decisions that concern each row's own class, positive where they are right.
    """

    accuracy: float
    margins: Floats

    @property
    def slope(self) -> float:
        return platt_slope(self.margins)


@dataclass(frozen=True, slots=True)
class Trials:
    """Each fold is the rows to learn from and those to score, as a learner gets them."""

    folds: Sequence[tuple[Rows, Rows]]

    @classmethod
    def of(cls, rows: Rows, prepare: Prepare, folds: int, seed: int) -> Self:
        refuse_too_many(len(rows))
        prepared = []
        for fold in rows.folds(folds, seed):
            projection, train = prepare(rows.take(fold.train))
            prepared.append((train, projection.of(rows.take(fold.scored))))
        return cls(prepared)

    def keeping(self, columns: Sequence[Numbers]) -> Self:
        """With only those columns, which each fold has chosen for itself."""
        return type(self)(
            [
                (train.described_by(train.values[:, own]), held.described_by(held.values[:, own]))
                for (train, held), own in zip(self.folds, columns, strict=True)
            ]
        )

    def run(self, settings: Sequence[Setting]) -> dict[Setting, Outcome]:
        """In the order given. A fold's products, and each kernel, are worked out once."""
        by_fold = [_decisions(train, held.values, settings) for train, held in self.folds]
        truth = np.concatenate([held.classes for _, held in self.folds])
        count = self.folds[0][0].count
        side = sides(truth, count)

        def outcome(setting: Setting) -> Outcome:
            decisions = np.concatenate([fold[setting] for fold in by_fold])
            accuracy = float(np.mean(vote(decisions, count) == truth))
            return Outcome(accuracy, (decisions * side)[side != 0])

        return {setting: outcome(setting) for setting in settings}


def _decisions(train: Rows, held: Floats, settings: Sequence[Setting]) -> dict[Setting, Floats]:
    own, across = Geometry(train.values, train.values), Geometry(held, train.values)
    in_order = sorted(set(settings), key=lambda setting: setting.kernel)
    decisions = {}
    for kernel, alike in groupby(in_order, key=lambda setting: setting.kernel):
        gram, toward = own.gram(kernel), across.gram(kernel)
        for each in alike:
            decisions[each] = solve(gram, train, each.penalty, each.balanced).decisions(toward)
    return decisions
