"""The learner for masks and boxes: which of a photo's patches the drawing covers."""

import math
from collections.abc import Sequence
from dataclasses import astuple
from functools import cache

import cv2
import numpy as np
from numpy.typing import NDArray

from ml.answers import Boxes, Mask
from ml.dataset.samples import Description, Sample
from ml.features.color import PERCENTILES, to_lab
from ml.nn.runtime import Network
from ml.nn.windows import Window, bounds
from ml.recipes.kernel_ridge import Floats
from ml.selection.learner import Evidence, Guesses, Rows

SIDE = 224
MARGIN = 1.1
CHANNELS = 64
"""A patch keeps this many random mixtures of its features, which is a sixth of the storage."""
PENALTY = 30.0


def describe_patches(sample: Sample, embedder: Network) -> Description | None:
    """A grid of features over the `within` mask's window. None where that mask is empty."""
    pixels = sample.pixels()
    if not (region := bounds(sample, pixels)):
        return None
    window = region.grown(MARGIN, Window.whole(pixels))
    picture = window.cut(pixels, SIDE)
    (features,) = embedder(picture)
    across = math.isqrt(len(features) - 1)
    lab = to_lab(picture)
    colors = cv2.resize(lab, (across, across), interpolation=cv2.INTER_AREA).reshape(-1, 3)
    places = np.indices((across, across)).reshape(2, -1).T / (across - 1) - 0.5
    mixed = features[1:] @ _mixing(features.shape[1])
    return {
        "color": np.percentile(lab, PERCENTILES, axis=(0, 1)).ravel().astype(np.float32),
        "overall": features[0],
        "patches": np.hstack([mixed, colors, places, places**2]).astype(np.float16),
        "window": np.array(astuple(window), np.float32),
    }


@cache
def _mixing(channels: int) -> NDArray[np.float32]:
    # Stored patches must stay comparable, and only this generator's numbers are fixed for good.
    return np.random.RandomState(0).normal(0, channels**-0.5, (channels, CHANNELS)).astype("f")


class DrawingLearner:
    """Ridge regression from a patch's features to the share of it that is drawn on.

    It is far coarser than the networks of the recipes. Its rating is Dice on the grid of patches.
    """

    def __init__(
        self, evidence: Evidence, labels: Sequence[Mask | Boxes], patients: Sequence[str]
    ) -> None:
        self.evidence, self.patients = evidence, patients
        self._finds_boxes = isinstance(labels[0], Boxes)
        # Sound boxes stray farther from a guess than sound masks do.
        self.strong_doubt = 0.5 if self._finds_boxes else 0.3
        patches = evidence["patches"].astype(np.float32)
        patches -= patches.mean(axis=(0, 1), dtype=np.float64)
        patches /= patches.std(axis=(0, 1), dtype=np.float64) + 1e-6
        self._patches = np.pad(patches, ((0, 0), (0, 0), (0, 1)), constant_values=1)
        across = math.isqrt(patches.shape[1])
        windows = (Window(*edges.tolist()) for edges in evidence["window"])
        self._covers = np.stack(
            [_cover(label, window, across) for label, window in zip(labels, windows, strict=True)]
        )
        # Each photo's share of the normal equations, so that a fit is a sum and a small solve.
        self._grams = self._patches.mT @ self._patches
        self._moments = np.einsum("npc,np->nc", self._patches, self._covers)

    def guess(self, known: Rows, asked: Rows) -> Guesses:
        gram = self._grams[known].sum(axis=0, dtype=np.float64)
        weights = np.linalg.solve(gram + PENALTY * np.eye(len(gram)), self._moments[known].sum(0))
        # A linear fit hovers near 0 and 1 and never settles on them.
        found = np.clip(2 * (self._patches @ weights.astype(np.float32))[asked] - 0.5, 0, 1)
        expected = _dice(found * found, found, found)
        rating = _dice(np.minimum(found, self._covers[asked]), found, self._covers[asked])
        # Boxes may be absent, and the expected Dice of next to nothing is always low. Heeding it
        # would fill the queue with photos that show nothing, so the area in doubt counts.
        unsure = (4 * found * (1 - found)).mean(axis=1) if self._finds_boxes else 1 - expected
        return Guesses(unsure, rating, np.maximum(expected - rating, 0), [""] * len(asked))


def _dice(shared: Floats, a: Floats, b: Floats) -> Floats:
    """With one imagined patch in common, so that two empty drawings agree."""
    return np.asarray((2 * shared.sum(axis=1) + 1) / (a.sum(axis=1) + b.sum(axis=1) + 1))


def _cover(label: Mask | Boxes, window: Window, across: int) -> Floats:
    """The share of each patch that the label covers, row by row."""
    if isinstance(label, Mask):
        inside = label.to_array()
    else:
        inside = np.zeros((int(window.bottom), int(window.right)), bool)
        for box in label.boxes:
            inside[Window.of(box).slices] = True
    return window.cut(inside * np.uint8(255), across).ravel() / np.float32(255)
