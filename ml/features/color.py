"""Color in the parts of a tongue or of lips that a physician looks at."""

from collections.abc import Mapping

import cv2
import numpy as np
from numpy.typing import NDArray

from ml.dataset.samples import Pixels
from ml.features.shape import Inside

Plane = NDArray[np.float32]

PERCENTILES = (10, 25, 50, 75, 90)


def to_lab(pixels: Pixels) -> NDArray[np.float32]:
    """CIE units: L from 0 to 100, under D65."""
    return np.asarray(cv2.cvtColor(pixels.astype(np.float32) / 255, cv2.COLOR_RGB2Lab), np.float32)


def redness(lab: NDArray[np.float32], yellow_weight: float) -> Plane:
    """Chrominance toward red and away from yellow.

    a and b grow with the light as L + 16 does, so the ratio is the same in light and in shade.
    """
    lightness, a, b = np.moveaxis(lab, 2, 0)
    return np.asarray((a - yellow_weight * b) / (lightness + 16), np.float32)


def color_statistics(pixels: Pixels, parts: Mapping[str, Inside]) -> NDArray[np.float32]:
    """One row: percentiles of L, a, b, chroma and hue in each part, then body and coating."""
    lab = to_lab(pixels)
    _, a, b = np.moveaxis(lab, 2, 0)
    channels = np.dstack([lab, np.hypot(a, b), np.arctan2(b, a)])
    spreads = [np.percentile(channels[part], PERCENTILES, axis=0) for part in parts.values()]
    return np.concatenate([*spreads, _layers(lab[parts["whole"]])], axis=None, dtype=np.float32)


def _layers(lab: NDArray[np.float32]) -> NDArray[np.float32]:
    """Mean Lab of the reddest pixels, which are body, and of the palest and the yellowest."""
    _, a, b = lab.T
    layers = (a >= np.median(a), a <= np.percentile(a, 30), b >= np.percentile(b, 80))
    return np.array([lab[layer].mean(axis=0) for layer in layers])
