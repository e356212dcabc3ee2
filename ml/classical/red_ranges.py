"""Red or light red, from where a color lies in CIE Lab."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from ml.classical.rows import Floats

COVERED = (10, 90)
"""The percentiles of a class that a refitted range runs between."""

Verdicts = NDArray[np.bool_]


@dataclass(frozen=True, slots=True)
class Chroma:
    """The lowest and highest a, and the lowest and highest b."""

    a: tuple[float, float]
    b: tuple[float, float]

    @classmethod
    def around(cls, lab: Floats) -> Self:
        a, b = np.percentile(lab[:, 1:], COVERED, axis=0).T.tolist()
        return cls((a[0], a[1]), (b[0], b[1]))

    def holds(self, lab: Floats) -> Verdicts:
        low, high = zip(self.a, self.b, strict=True)
        return np.asarray(((lab[:, 1:] >= low) & (lab[:, 1:] <= high)).all(axis=1))

    def distance(self, lab: Floats) -> Floats:
        """From the middle of the ranges."""
        return np.hypot(lab[:, 1] - np.mean(self.a), lab[:, 2] - np.mean(self.b))


@dataclass(frozen=True, slots=True)
class RedRanges:
    """Red lies below `lightness` and in `red`. Light red lies at or above it and in `light_red`."""

    lightness: float
    red: Chroma
    light_red: Chroma

    @classmethod
    def fit(cls, red: Floats, light_red: Floats) -> Self:
        """From the (N, 3) colors of each class, which both have some."""
        cut = _best_cut(red[:, 0], light_red[:, 0])
        return cls(cut, Chroma.around(red), Chroma.around(light_red))

    @classmethod
    def from_json(cls, stored: Mapping[str, Any]) -> Self:
        return cls(stored["lightness"], Chroma(**stored["red"]), Chroma(**stored["light_red"]))

    def is_light(self, lab: Floats) -> Verdicts:
        """By L, a and b. A color outside the ranges goes by L, as those inside them do too."""
        return lab[:, 0] >= self.lightness

    def is_light_by_chroma(self, lab: Floats) -> Verdicts:
        """By a and b alone. A color in both ranges or in neither goes to the nearer."""
        red, light = self.red.holds(lab), self.light_red.holds(lab)
        return np.where(red != light, light, self.light_red.distance(lab) < self.red.distance(lab))

    def holds(self, lab: Floats) -> Verdicts:
        """Whether a color meets all three conditions of either class."""
        return np.where(self.is_light(lab), self.light_red.holds(lab), self.red.holds(lab))


PUBLISHED = RedRanges(56, red=Chroma((32, 39), (6, 10)), light_red=Chroma((23, 27), (15, 19)))


def _best_cut(darker: Floats, lighter: Floats) -> float:
    """The cut with the fewest mistakes, and the middle one where several have as few."""
    levels = np.unique(np.concatenate([darker, lighter]))
    cuts = np.append(levels[0], (levels[:-1] + levels[1:]) / 2)
    right = np.searchsorted(np.sort(darker), cuts) - np.searchsorted(np.sort(lighter), cuts)
    best = cuts[right == right.max()]
    return float(best[len(best) // 2])
