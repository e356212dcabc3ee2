"""How much two answers have in common, from 0 to 1."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from ml.answers import Answer, Box, Boxes, Mask


def dice(a: Mask, b: Mask) -> float:
    """Twice the shared area over the sum of the areas. Two empty masks agree."""
    areas = a.area + b.area
    return 2 * _shared_area(a, b) / areas if areas else 1.0


def box_iou(a: Box, b: Box) -> float:
    if a == b:
        return 1.0
    width = min(a.x + a.width, b.x + b.width) - max(a.x, b.x)
    height = min(a.y + a.height, b.y + b.height) - max(a.y, b.y)
    if width <= 0 or height <= 0:
        return 0.0
    shared = width * height
    return min(1.0, shared / (a.width * a.height + b.width * b.height - shared))


def match_boxes(a: Sequence[Box], b: Sequence[Box], min_iou: float = 0.0) -> list[tuple[int, int]]:
    """Pair boxes one to one, as (index in `a`, index in `b`), each pair at `min_iou` or above.

    Finds as many pairs as there can be, and among such pairings the one that overlaps most.
    """
    if not a or not b:
        return []
    if len(a) == len(b) == 1:
        return [(0, 0)] if box_iou(a[0], b[0]) >= min_iou else []
    overlaps = np.array([[box_iou(first, second) for second in b] for first in a])
    allowed = overlaps >= min_iou
    if allowed.sum(axis=0).max() > 1 or allowed.sum(axis=1).max() > 1:
        from scipy.optimize import linear_sum_assignment

        # A pair is worth more than all overlaps together, so none is given up for a closer fit.
        rows, columns = linear_sum_assignment(allowed * (len(a) + overlaps), maximize=True)
    else:
        rows, columns = np.nonzero(allowed)
    return [(int(i), int(j)) for i, j in zip(rows, columns, strict=True) if allowed[i, j]]


def boxes_overlap(a: Boxes, b: Boxes) -> tuple[float, float]:
    """Mean Dice and IoU of the best pairing. A box left over scores 0; two empty answers agree."""
    first, second = sorted([sorted(a.boxes), sorted(b.boxes)])
    most = max(len(first), len(second))
    if not most:
        return 1.0, 1.0
    ious = [box_iou(first[i], second[j]) for i, j in match_boxes(first, second)]
    return sum(2 * iou / (1 + iou) for iou in ious) / most, sum(ious) / most


def similarity(a: Answer, b: Answer) -> float:
    """Dice for masks, mean IoU for boxes, and otherwise 1 for the same answer and 0 for another."""
    if isinstance(a, Mask) and isinstance(b, Mask):
        return dice(a, b)
    if isinstance(a, Boxes) and isinstance(b, Boxes):
        return boxes_overlap(a, b)[1]
    return float(a == b)


def run_ends(masks: Sequence[Mask]) -> list[NDArray[np.int64]]:
    """For each of several masks of one photo, the row-major position at which each run ends."""
    sizes = {(mask.width, mask.height) for mask in masks}
    if len(sizes) > 1:
        raise ValueError(f"Expected masks of one size, got {sorted(sizes)}.")
    return [np.cumsum(mask.runs, dtype=np.int64) for mask in masks]


def _shared_area(a: Mask, b: Mask) -> int:
    ends_a, ends_b = run_ends([a, b])
    inside_b = np.cumsum(np.diff(ends_b, prepend=0) * (np.arange(len(ends_b)) % 2))
    # How much of `b` lies before each run end of `a`; every other difference is a run inside `a`.
    before = np.interp(ends_a, ends_b, inside_b)
    return round(float(np.diff(before)[::2].sum()))
