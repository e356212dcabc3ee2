"""Picking photos that each stand for many others, and not for the same ones."""

import numpy as np

from ml.recipes.kernel_ridge import Floats, squared_distances
from ml.selection.learner import Evidence

LOOKS = ("color", "overall")
"""The evidence by which photos are alike or not. Each kind counts the same."""
REACH = 2.0
"""Half the mean squared distance between two points of `place`."""


def place(evidence: Evidence) -> Floats:
    """A point for each photo, near those of the photos that look like it."""
    blocks = []
    for name in LOOKS:
        deviation = evidence[name].std(axis=0)
        block = (evidence[name] - evidence[name].mean(axis=0)) / (
            deviation + 0.1 * deviation.mean() + 1e-6
        )
        blocks.append(block / (np.sqrt(np.square(block).sum(axis=1).mean()) + 1e-6))
    return np.hstack(blocks).astype(np.float32)


class Coverage:
    """Greedy facility location: the best pick most raises the weighted likeness of all photos to
    their nearest pick. A lone outlier stands only for itself, and a copy of a pick for nothing.
    """

    def __init__(self, points: Floats, weights: Floats, taken: Floats) -> None:
        self._likeness = _likeness(points, points)
        self._weights = weights.astype(np.float32)
        self._covered = _likeness(taken, points).max(axis=0, initial=0)
        self._free = np.ones(len(points), bool)

    def best(self) -> int | None:
        """The row to pick next. None when all are picked."""
        if not self._free.any():
            return None
        gains = np.maximum(self._likeness - self._covered, 0) @ self._weights
        return int(np.where(self._free, gains, -1).argmax())

    def take(self, row: int) -> None:
        self._free[row] = False
        self._covered = np.maximum(self._covered, self._likeness[row])


def _likeness(a: Floats, b: Floats) -> Floats:
    return np.asarray(np.exp(-squared_distances(a, b) / REACH))
