"""A found mask against the true one, in the segmentation papers' measures."""

import math

import cv2
import numpy as np
from numpy.typing import NDArray
from scipy.spatial import KDTree

from ml.agreement.overlap import dice
from ml.answers import Mask

MASK_MEASURES = ("dice", "miou", "pixel_accuracy", "hd95")


def measure_mask(true: Mask, found: Mask) -> tuple[float, float, float, float]:
    """The `MASK_MEASURES`. mIoU is the mean over the subject and the background."""
    pixels, overlap = true.width * true.height, dice(true, found)
    shared = overlap * (true.area + found.area) / 2
    either = true.area + found.area - shared
    inside = shared / either if either else 1.0
    outside = (pixels - either) / (pixels - shared) if shared < pixels else 1.0
    accuracy = 1 - (either - shared) / pixels
    return overlap, (inside + outside) / 2, accuracy, boundary_error(true, found)


def boundary_error(true: Mask, found: Mask) -> float:
    """The 95th percentile Hausdorff distance in pixels, in the worse of the two directions.

    Where only one mask is empty it is the photo's diagonal, as no distance can be longer.
    """
    if not true.area or not found.area:
        return math.hypot(true.width, true.height) if true.area or found.area else 0.0
    ours, theirs = _border(true), _border(found)
    distances = KDTree(ours).query(theirs)[0], KDTree(theirs).query(ours)[0]
    return float(max(np.percentile(each, 95) for each in distances))


def _border(mask: Mask) -> NDArray[np.int32]:
    lines, _ = cv2.findContours(
        mask.to_array().view(np.uint8), cv2.RETR_LIST, cv2.CHAIN_APPROX_NONE
    )
    return np.unique(np.concatenate(lines).reshape(-1, 2), axis=0).astype(np.int32)
