"""How measured values become the inputs of a learner. It is fitted on training rows alone."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from ml.classical.rows import Floats, Numbers, Rows


@dataclass(frozen=True, slots=True)
class Projection:
    """Fills in what is missing, shifts, scales, and turns onto (D, K) `axes` if there are any."""

    fill: Floats
    center: Floats
    scale: Floats
    axes: Floats | None = None

    @classmethod
    def standardizing(cls, values: Floats) -> Self:
        """To z-scores. A column that does not vary is only shifted."""
        center, deviation = values.mean(axis=0), values.std(axis=0)
        varies = deviation > 1e-12 * np.abs(center)
        return cls(center, center, np.where(varies, deviation, 1))

    def keeping(self, columns: Numbers) -> Self:
        return replace(self, axes=np.eye(len(self.center))[:, columns])

    def __call__(self, values: Floats) -> Floats:
        scaled = (np.where(np.isnan(values), self.fill, values) - self.center) / self.scale
        return scaled if self.axes is None else scaled @ self.axes

    def of(self, rows: Rows) -> Rows:
        return rows.described_by(self(rows.values))


def standardized(train: Rows) -> tuple[Projection, Rows]:
    projection = Projection.standardizing(train.values)
    return projection, projection.of(train)
