"""The multiple asymmetric partial least squares classifier."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from ml.classical.pairwise import couple, sides
from ml.classical.rows import Answers, Floats, Rows

COMPONENTS = 3
NARROWEST = 1e-3


@dataclass(frozen=True, slots=True)
class Maplsc:
    """`values @ weights + intercepts` are the log odds of each pair of classes."""

    weights: Floats
    intercepts: Floats
    count: int

    @classmethod
    def fit(cls, train: Rows) -> Self:
        lines = [
            _asymmetric_pls(train.values[side != 0], side[side != 0])
            for side in sides(train.classes, train.count).T
        ]
        weights, intercepts = zip(*lines, strict=True)
        return cls(np.column_stack(weights), np.array(intercepts), train.count)

    def answer(self, values: Floats) -> Answers:
        return Answers.most_probable(couple(values @ self.weights + self.intercepts, self.count))


def _asymmetric_pls(values: Floats, side: Floats) -> tuple[Floats, float]:
    """PLS gives the direction. The cut lies equally many of its own deviations from each class.

    So it does not move with the sizes of the classes, as the cut of plain PLS does.
    """
    from sklearn.cross_decomposition import PLSRegression

    first, second = side > 0, side < 0
    components = min(COMPONENTS, np.linalg.matrix_rank(values - values[:1])) if len(side) else 0
    if not (first.any() and second.any() and components):
        return np.zeros(values.shape[1]), float(side.sum())
    direction = PLSRegression(components, scale=False).fit(values, side).coef_[0]
    scores = values @ direction
    gap = scores[first].mean() - scores[second].mean()
    above, below = (max(scores[own].std(), NARROWEST) for own in (first, second))
    cut = scores[second].mean() + gap * below / (above + below)
    slope = gap / ((above + below) / 2) ** 2
    return slope * direction, -slope * cut
