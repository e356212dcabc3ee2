"""One-against-one support vector machines: solved by LIBSVM, and kept as plain arrays."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from ml.classical.kernels import Geometry, Kernel, Shape
from ml.classical.pairwise import couple, pairs, vote
from ml.classical.projection import Projection
from ml.classical.rows import Answers, Floats, Numbers, Rows


@dataclass(frozen=True, slots=True)
class Setting:
    """`penalty` is C. `balanced` weights it by the inverse of each class's size."""

    kernel: Kernel
    penalty: float = 1.0
    balanced: bool = False


@dataclass(frozen=True, slots=True)
class Solution:
    """`support` numbers S of the training rows, and `weights` is (S, pairs of classes)."""

    support: Numbers
    weights: Floats
    intercepts: Floats

    def decisions(self, gram: Floats) -> Floats:
        """(N, pairs), from the kernel between N rows and all the training rows."""
        return gram[:, self.support] @ self.weights + self.intercepts


def solve(gram: Floats, train: Rows, penalty: float = 1.0, balanced: bool = False) -> Solution:
    """A class with no training rows loses to every class that has some."""
    from sklearn import config_context
    from sklearn.svm import SVC

    first, second = pairs(train.count)
    present = train.sizes > 0
    intercepts = present[first] * 1.0 - present[second]
    if present.sum() < 2:
        return Solution(np.empty(0, np.intp), np.empty((0, len(first))), intercepts)

    machine = SVC(kernel="precomputed", C=penalty, class_weight="balanced" if balanced else None)
    with config_context(assume_finite=True, skip_parameter_validation=True):
        machine.fit(gram, train.classes)

    # LIBSVM packs a vector's weights against the other classes, and scikit-learn flips the sign
    # where there are only two.
    sign = -1 if present.sum() == 2 else 1
    own = train.classes[machine.support_, None]
    place = present.cumsum() - 1
    solved = present[first] & present[second]
    counted = solved & ((own == first) | (own == second))
    against = np.where(own == first, place[second] - 1, place[first]) * counted
    weights = np.take_along_axis(machine.dual_coef_.T, against, axis=1) * counted
    intercepts[solved] = sign * machine.intercept_
    return Solution(machine.support_, sign * weights, intercepts)


@dataclass(frozen=True, slots=True)
class Svm:
    """Answers for measured values. `slope` turns a decision into log odds."""

    projection: Projection
    kernel: Kernel
    vectors: Floats
    weights: Floats
    intercepts: Floats
    slope: float
    count: int

    @classmethod
    def fit(cls, projection: Projection, train: Rows, setting: Setting, slope: float = 1.0) -> Self:
        """`train` has been through the projection already."""
        gram = Geometry(train.values, train.values).gram(setting.kernel)
        found = solve(gram, train, setting.penalty, setting.balanced)
        vectors = train.values[found.support]
        return cls(
            projection, setting.kernel, vectors, found.weights, found.intercepts, slope, train.count
        )

    def decisions(self, values: Floats) -> Floats:
        gram = Geometry(self.projection(values), self.vectors).gram(self.kernel)
        return gram @ self.weights + self.intercepts

    def answer(self, values: Floats) -> Answers:
        decisions = self.decisions(values)
        return Answers(vote(decisions, self.count), couple(self.slope * decisions, self.count))

    def to_arrays(self) -> dict[str, NDArray[Any]]:
        projection = self.projection
        arrays = {
            "fill": projection.fill,
            "center": projection.center,
            "scale": projection.scale,
            "axes": projection.axes,
            "vectors": self.vectors,
            "weights": self.weights,
            "intercepts": self.intercepts,
            "constants": np.array([self.kernel.shape, self.kernel.gamma, self.slope, self.count]),
        }
        return {name: each.copy(order="C") for name, each in arrays.items() if each is not None}

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, NDArray[Any]]) -> Self:
        shape, gamma, slope, count = arrays["constants"].tolist()
        return cls(
            Projection(arrays["fill"], arrays["center"], arrays["scale"], arrays.get("axes")),
            Kernel(Shape(int(shape)), gamma),
            arrays["vectors"],
            arrays["weights"],
            arrays["intercepts"],
            slope,
            int(count),
        )
