"""Predicted boxes against true ones, counted as the COCO benchmark counts them."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

from ml.agreement.overlap import box_iou
from ml.answers import Box, Boxes
from ml.dataset.samples import Prediction

MIN_IOU = 0.5
LEAST_CONFIDENCE = 0.35
"""A detector gives no box of which it is less sure."""
RECALLS = np.linspace(0, 1, 101)

Detection = tuple[Box, float]
"""A box and its confidence."""
Weights = NDArray[np.float64]
"""How often each photo counts."""


@dataclass(frozen=True, slots=True)
class Matches:
    """`photo` and `hit` describe each detection, surest first. `true` counts boxes by photo."""

    photo: NDArray[np.intp]
    hit: NDArray[np.bool_]
    true: NDArray[np.intp]

    @classmethod
    def between(cls, truth: Sequence[Sequence[Box]], found: Sequence[Sequence[Detection]]) -> Self:
        """Each detection in turn takes the free true box that it overlaps most."""
        ranked = [(photo, *each) for photo, detections in enumerate(found) for each in detections]
        ranked.sort(key=lambda each: -each[2])
        free = [list(boxes) for boxes in truth]
        hit = np.zeros(len(ranked), dtype=bool)
        for rank, (photo, box, _) in enumerate(ranked):
            overlaps = [box_iou(box, true) for true in free[photo]]
            if overlaps and max(overlaps) >= MIN_IOU:
                del free[photo][np.argmax(overlaps)]
                hit[rank] = True
        photos = np.array([each[0] for each in ranked], dtype=np.intp)
        return cls(photos, hit, np.array([len(boxes) for boxes in truth], dtype=np.intp))

    def average_precision(self, weights: Weights) -> float:
        """The mean, over 101 recalls, of the best precision at that recall or a higher one."""
        if not (true := weights @ self.true):
            return np.nan
        counts = weights[self.photo]
        hits = np.cumsum(counts * self.hit)
        precision = np.append(hits / np.maximum(np.cumsum(counts), 1), 0)
        best_from_here = np.maximum.accumulate(precision[::-1])[::-1]
        return float(best_from_here[np.searchsorted(hits / true, RECALLS)].mean())

    def curve(self) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
        """Recall and precision as each detection is added, surest first."""
        hits = np.cumsum(self.hit)
        return hits / max(self.true.sum(), 1), hits / np.arange(1, len(hits) + 1)

    def by_photo(self) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
        """How many boxes were found on each photo, and how many of those are hits."""
        found, hits = (
            np.bincount(photos, minlength=len(self.true))
            for photos in (self.photo, self.photo[self.hit])
        )
        return found, hits


def match_detections(truth: Sequence[Boxes], predictions: Sequence[Prediction]) -> Matches:
    return Matches.between([each.boxes for each in truth], list(map(detections_of, predictions)))


def detections_of(prediction: Prediction) -> list[Detection]:
    """Boxes with no confidences of their own have that of the whole answer."""
    boxes = prediction.answer.boxes if isinstance(prediction.answer, Boxes) else ()
    confidences = prediction.box_confidences or [prediction.confidence] * len(boxes)
    return list(zip(boxes, confidences, strict=True))
