"""Finding a 24-patch color chart in a photo."""

from functools import cache
from typing import Any

import cv2
import numpy as np

from ml.dataset.samples import Pixels
from ml.features.scaling import shrunk

GLANCE_SIDE = 320
SEARCH_SIDE = 1280
LONGEST_STRIP = 4


@cache
def reference_colors() -> Pixels:
    """The sRGB that each patch should have, (24, 3), row by row from dark skin to black."""
    return np.array(_detector().getRefColors().reshape(24, 3)[:, ::-1], np.uint8)


def find_patches(pixels: Pixels) -> Pixels | None:
    """The colors that a chart in the photo shows, (24, 3), in the order of `reference_colors`."""
    height, width = pixels.shape[:2]
    # The detector enlarges the short side to 1000 pixels, which takes a narrow strip half a minute.
    if max(width, height) > LONGEST_STRIP * min(width, height):
        return None
    step = max(1, max(width, height) // GLANCE_SIDE)
    glance = np.ascontiguousarray(pixels[::step, ::step])
    balance = _white_balance(glance)
    if not _has_green_and_blue(np.asarray(cv2.LUT(glance, balance), np.uint8)):
        return None
    picture = shrunk(pixels, SEARCH_SIDE)
    detector = _detector()
    if not detector.process(cv2.cvtColor(cv2.LUT(picture, balance), cv2.COLOR_RGB2BGR)):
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


def _white_balance(glance: Pixels) -> Pixels:
    """A table that makes the brightest spots white, so that a cast does not hide the chart."""
    white = np.percentile(glance.reshape(-1, 3).astype(np.float32), 99.5, axis=0).clip(min=60)
    return np.asarray((np.arange(256)[:, None, None] * 240 / white).clip(0, 255), np.uint8)


def _has_green_and_blue(glance: Pixels) -> bool:
    """Faces have neither, so most photos are spared the search, which costs more than the rest."""
    red, green, blue = np.moveaxis(glance.astype(np.float32), 2, 0)
    greens = green > 1.25 * np.maximum(red, blue) + 10
    blues = blue > 1.25 * np.maximum(red, green) + 10
    # Colored fringes along bright edges are thinner than a patch.
    solid = np.ones((3, 3), np.uint8)
    return all(cv2.erode(each.view(np.uint8), solid).any() for each in (greens, blues))


def _detector() -> Any:
    detector = cv2.mcc.CCheckerDetector.create()
    detector.setColorChartType(cv2.mcc.MCC24)
    return detector
