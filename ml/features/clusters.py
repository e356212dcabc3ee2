"""The k-means identifiers of a tongue's body."""

from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import NDArray

from ml.features.color import to_lab
from ml.features.scaling import resized
from ml.features.shape import Inside
from ml.features.specimen import Specimen

# The fourth cluster is the black background, which the mask gives exactly.
BODY_CLUSTERS = 3
IDENTIFIER_FEATURES = tuple(
    f"{identifier}_{value}"
    for identifier in ("farthest", "largest")
    for value in ("L", "a", "b", "share")
)
RAW_SIDE = 32
_UNTIL = (cv2.TERM_CRITERIA_MAX_ITER | cv2.TERM_CRITERIA_EPS, 100, 0.01)


@dataclass(frozen=True, slots=True)
class Cluster:
    """`lab` is its mean, and `share` its part of the body's pixels."""

    lab: tuple[float, float, float]
    share: float
    inside: Inside


@dataclass(frozen=True, slots=True)
class Clusters:
    """Darkest first."""

    all: tuple[Cluster, ...]

    @property
    def farthest(self) -> Cluster:
        """From black."""
        return max(self.all, key=lambda each: float(np.linalg.norm(each.lab)))

    @property
    def largest(self) -> Cluster:
        return max(self.all, key=lambda each: each.share)

    def vector(self) -> NDArray[np.float64]:
        """In the order of `IDENTIFIER_FEATURES`."""
        return np.ravel([(*each.lab, each.share) for each in (self.farthest, self.largest)])


def cluster(specimen: Specimen, body: Inside) -> Clusters:
    lab = specimen.lab[body]
    # Starting from thirds by lightness gives the same clusters on every run.
    start = np.empty((len(lab), 1), np.int32)
    start[np.argsort(lab[:, 0], kind="stable"), 0] = np.arange(len(lab)) * BODY_CLUSTERS // len(lab)
    _, labels, _ = cv2.kmeans(lab, BODY_CLUSTERS, start, _UNTIL, 1, cv2.KMEANS_USE_INITIAL_LABELS)
    numbers = np.full(body.shape, -1)
    numbers[body] = labels.ravel()
    found = []
    for number in np.unique(labels):
        inside = numbers == number
        lightness, a, b = specimen.lab[inside].mean(axis=0, dtype=np.float64).tolist()
        found.append(Cluster((lightness, a, b), np.count_nonzero(inside) / len(lab), inside))
    return Clusters(tuple(sorted(found, key=lambda each: each.lab)))


def raw_pixels(specimen: Specimen, body: Inside) -> NDArray[np.float32]:
    """The body on black as one row of Lab values, for classifiers that go without clusters."""
    return to_lab(resized(specimen.picture(body), RAW_SIDE, RAW_SIDE)).ravel()
