"""Finding a 24-patch color chart in a photo."""

from functools import cache
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from ml.dataset.samples import Pixels
from ml.features.scaling import shrunk

GLANCE_SIDE = 320
FEWEST_PIXELS = 8
SEARCH_SIDE = 1280


@cache
def reference_colors() -> Pixels:
    """The sRGB that each patch should have, (24, 3), row by row from dark skin to black."""
    return np.array(_detector().getRefColors().reshape(24, 3)[:, ::-1], np.uint8)


def find_patches(pixels: Pixels) -> Pixels | None:
    """The colors that a chart in the photo shows, (24, 3), in the order of `reference_colors`."""
    if not _has_green_and_blue(pixels):
        return None
    picture = shrunk(pixels, SEARCH_SIDE)
    detector = _detector()
    if not detector.process(cv2.cvtColor(picture, cv2.COLOR_RGB2BGR)):
        return None
    corners = detector.getBestColorChecker().getColorCharts().reshape(24, 4, 2)
    colors = []
    for patch in corners.round().astype(np.int32):
        inside = cv2.fillConvexPoly(np.zeros(picture.shape[:2], np.uint8), patch, 1)
        if (points := cv2.findNonZero(inside)) is None:
            return None
        x, y = np.asarray(points, np.intp).reshape(-1, 2).T
        colors.append(np.median(picture[y, x].astype(float), axis=0))
    return np.array(colors).round().astype(np.uint8)


def _has_green_and_blue(pixels: Pixels) -> bool:
    """Faces have neither, so most photos are spared the search, which costs more than the rest."""
    step = max(1, max(pixels.shape) // GLANCE_SIDE)
    glance: NDArray[np.float32] = pixels[::step, ::step].astype(np.float32)
    red, green, blue = np.moveaxis(glance, 2, 0)
    greens = green > 1.25 * np.maximum(red, blue) + 10
    blues = blue > 1.25 * np.maximum(red, green) + 10
    return bool(min(greens.sum(), blues.sum()) >= FEWEST_PIXELS)


def _detector() -> Any:
    detector = cv2.mcc.CCheckerDetector.create()
    detector.setColorChartType(cv2.mcc.MCC24)
    return detector
