"""Color in the parts of a tongue or of lips that a physician looks at."""

from collections.abc import Iterable

import cv2
import numpy as np
from numpy.typing import NDArray

from ml.dataset.samples import Pixels
from ml.features.shape import Inside

PERCENTILES = (10, 25, 50, 75, 90)


def to_lab(pixels: Pixels) -> NDArray[np.float32]:
    """CIE units: L from 0 to 100, under D65."""
    return np.asarray(cv2.cvtColor(pixels.astype(np.float32) / 255, cv2.COLOR_RGB2Lab), np.float32)


def color_statistics(pixels: Pixels, parts: Iterable[Inside]) -> NDArray[np.float32]:
    """Percentiles of L, a and b in each region, as one row."""
    lab = to_lab(pixels)
    return np.array([np.percentile(lab[part], PERCENTILES, axis=0) for part in parts], "f").ravel()
