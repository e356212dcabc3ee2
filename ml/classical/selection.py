"""Choose features inside the training rows, for a polynomial SVM."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from ml.classical.kernels import Kernel, Shape
from ml.classical.projection import standardized
from ml.classical.ranking import RANKINGS, Selector
from ml.classical.rows import Numbers, Rows
from ml.classical.svm import Setting, Svm
from ml.classical.trials import Outcome, Trials

SIZES = (*range(1, 13), 16, 20, 26, 40, 84)
INNER_FOLDS = 3


@dataclass(frozen=True, slots=True)
class Selection:
    """`outcomes` tells how the SVM did on inner folds with each number of features."""

    ranking: Numbers
    outcomes: dict[int, Outcome]

    @property
    def size(self) -> int:
        """The fewest features that did best."""
        return max(self.outcomes, key=lambda size: (self.outcomes[size].accuracy, -size))

    @property
    def columns(self) -> Numbers:
        return np.sort(self.ranking[: self.size])

    def svm(self, train: Rows) -> Svm:
        projection = standardized(train)[0].keeping(self.columns)
        slope = self.outcomes[self.size].slope
        return Svm.fit(projection, projection.of(train), polynomial(self.size), slope)


def polynomial(features: int, balanced: bool = False) -> Setting:
    return Setting(Kernel(Shape.QUADRATIC, 1 / features), balanced=balanced)


def select(train: Rows, selectors: Iterable[Selector], seed: int) -> dict[Selector, Selection]:
    """Each inner fold ranks for itself, once for all the sizes that are tried."""
    trials = Trials.of(train, standardized, INNER_FOLDS, seed)
    width = train.values.shape[1]
    sizes = sorted({min(size, width) for size in SIZES})
    _, scores = standardized(train)

    def selection(selector: Selector) -> Selection:
        rank = RANKINGS[selector]
        rankings = [rank(inner) for inner, _ in trials.folds]
        outcomes = {}
        for size in sizes:
            narrowed = trials.keeping([ranking[:size] for ranking in rankings])
            (outcomes[size],) = narrowed.run([polynomial(size)]).values()
        return Selection(rank(scores), outcomes)

    return {selector: selection(selector) for selector in selectors}
