"""From SSD's thousands of candidates to a few boxes on the photo. Needs no torch."""

from collections.abc import Sequence

import cv2
import numpy as np
from numpy.typing import NDArray

from ml.answers import Box, Boxes
from ml.dataset.samples import Prediction
from ml.evaluation.detection import LEAST_CONFIDENCE, Detection
from ml.nn.letterbox import square_around
from ml.nn.windows import Window

MOST_OVERLAP = 0.6
LEAST_CANDIDATE = 0.05
MOST_CANDIDATES = 200


def suppress(candidates: NDArray[np.float32], region: Window) -> list[Detection]:
    """Of (A, 5) candidates on the region's picture, those that no surer one overlaps.

    They come surest first, in whole pixels of the photo, and cut off at the region.
    """
    confidences, edges = candidates[:, 0], candidates[:, 1:] + 1
    sized = np.hstack([edges[:, :2], edges[:, 2:] - edges[:, :2]])
    kept = cv2.dnn.NMSBoxes(
        sized.tolist(), confidences.tolist(), LEAST_CANDIDATE, MOST_OVERLAP, top_k=MOST_CANDIDATES
    )
    square = square_around(region)
    windows = (square.from_square(Window(*edges[each].tolist()), side=2) for each in kept)
    boxes = (window.grown(1, region).box for window in windows)
    return [
        (Box(int(box.x), int(box.y), int(box.width), int(box.height)), float(confidences[each]))
        for box, each in zip(boxes, kept, strict=True)
        if min(box.width, box.height) >= 1
    ]


def answer(detections: Sequence[Detection], least: float = LEAST_CONFIDENCE) -> Prediction:
    """It is as sure as its weakest box, or as the absence of any."""
    sure = [each for each in detections if each[1] >= least]
    if not sure:
        return Prediction(Boxes(()), 1 - max((each[1] for each in detections), default=0))
    boxes, confidences = zip(*sure, strict=True)
    return Prediction(Boxes(boxes), min(confidences), confidences)


def fissured_region(detections: Sequence[Detection]) -> Box | None:
    """The surest box, if it is sure enough to be an answer."""
    return detections[0][0] if detections and detections[0][1] >= LEAST_CONFIDENCE else None
