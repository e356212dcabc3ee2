"""Pictures and masks at another size."""

import cv2
import numpy as np

from ml.dataset.samples import Pixels
from ml.features.shape import Inside


def resized(picture: Pixels, width: int, height: int) -> Pixels:
    how = cv2.INTER_AREA if width < picture.shape[1] else cv2.INTER_LINEAR
    return np.asarray(cv2.resize(picture, (width, height), interpolation=how), np.uint8)


def resized_mask(inside: Inside, width: int, height: int) -> Inside:
    return resized(inside * np.uint8(255), width, height) > 127


def size_at(scale: float, width: float, height: float) -> tuple[int, int]:
    return max(1, round(width * scale)), max(1, round(height * scale))


def shrunk(picture: Pixels, longest: int) -> Pixels:
    """No side passes `longest`. A smaller picture stays as it is."""
    height, width = picture.shape[:2]
    if max(width, height) <= longest:
        return picture
    return resized(picture, *size_at(longest / max(width, height), width, height))
