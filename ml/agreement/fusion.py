"""Several answers made into one. No result depends on the order of the answers."""

from collections import Counter
from collections.abc import Sequence
from statistics import median
from typing import TYPE_CHECKING, Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from ml.agreement.overlap import match_boxes, run_ends, similarity
from ml.agreement.staple import staple
from ml.answers import Answer, Box, Boxes, CannotAssess, Choice, Mask

if TYPE_CHECKING:
    from ml.agreement.consensus import Rule

A = TypeVar("A", bound=Answer)


def in_fixed_order(answers: Sequence[A]) -> list[A]:
    """Sort by content, so that a tie falls the same way whoever answered first."""

    def content(answer: Answer) -> tuple[int, Any]:
        match answer:
            case Mask():
                return 0, answer.runs
            case Boxes():
                return 1, sorted(answer.boxes)
            case Choice():
                return 2, answer.option
            case CannotAssess():
                return 3, ""

    return sorted(answers, key=content)


def suggest(rule: "Rule", answers: Sequence[Answer]) -> Answer | None:
    """A starting point for whoever settles a dispute, from the readers who could assess the photo.

    None when there is nothing to go on: nobody could assess it, or the leading options tie.
    """
    if masks := [answer for answer in answers if isinstance(answer, Mask)]:
        fused = fuse_masks(masks)
        # Masks in different places cancel out, and one reader's mask is more use than none.
        return fused if fused.area else _most_typical_first(masks)[0]
    if readings := [answer for answer in answers if isinstance(answer, Boxes)]:
        # Half of the readers are enough, since deleting a box is quicker than drawing one.
        return fuse_boxes(readings, (len(readings) + 1) // 2, rule.min_iou / 2)
    votes = Counter(answer for answer in answers if isinstance(answer, Choice))
    leaders = [choice for choice, count in votes.items() if count == max(votes.values())]
    return leaders[0] if len(leaders) == 1 else None


def fuse_masks(masks: Sequence[Mask]) -> Mask:
    """Two masks meet halfway. More go by majority, and STAPLE decides where they split evenly."""
    if len(set(masks)) == 1:
        return masks[0]
    if len(masks) == 2:
        return _halfway(*masks)
    votes, areas = patches(in_fixed_order(masks))
    lead = 2 * votes.sum(axis=0) - len(masks)
    inside = lead > 0
    if (lead == 0).any():
        inside |= (lead == 0) & (staple(votes, areas).inside > 0.5)
    changes = (np.cumsum(areas) - areas)[np.diff(inside, prepend=False)]
    runs = np.diff(changes, prepend=0, append=areas.sum())
    return Mask(masks[0].width, masks[0].height, tuple(runs.tolist()))


def patches(masks: Sequence[Mask]) -> tuple[NDArray[np.bool_], NDArray[np.int64]]:
    """Cut the photo, row by row, wherever any mask changes. Nothing is decoded.

    Gives who marked each patch, as (readers, patches), and the pixels in each.
    """
    ends = run_ends(masks)
    cuts = np.unique(np.concatenate([[0], *ends]))
    votes = [np.searchsorted(own, cuts[:-1], side="right") % 2 == 1 for own in ends]
    return np.array(votes), np.diff(cuts)


def fuse_boxes(readings: Sequence[Boxes], needed: int, min_iou: float) -> Boxes:
    """Keep each box that at least `needed` readers drew, at their median corners."""
    findings: list[list[Box]] = []
    for reading in _most_typical_first(readings):
        boxes = sorted(reading.boxes)
        pairs = dict(match_boxes(boxes, [finding[0] for finding in findings], min_iou))
        for index, box in enumerate(boxes):
            if index in pairs:
                findings[pairs[index]].append(box)
            else:
                findings.append([box])
    return Boxes(tuple(sorted(_median_box(found) for found in findings if len(found) >= needed)))


def _most_typical_first(answers: Sequence[A]) -> list[A]:
    ordered = in_fixed_order(answers)
    return sorted(ordered, key=lambda one: -sum(similarity(one, other) for other in ordered))


def _median_box(boxes: Sequence[Box]) -> Box:
    if len(set(boxes)) == 1:
        return boxes[0]
    left, top = median(box.x for box in boxes), median(box.y for box in boxes)
    right = median(box.x + box.width for box in boxes)
    bottom = median(box.y + box.height for box in boxes)
    return Box(left, top, right - left, bottom - top)


def _halfway(a: Mask, b: Mask) -> Mask:
    """A pixel that only one mask holds goes by the nearest pixel on which the two agree."""
    first, second = a.to_array(), b.to_array()
    fused = first | second
    window = _span(fused.any(axis=1)), _span(fused.any(axis=0))
    both, either = first[window] & second[window], fused[window]
    fused[window] = both.any() and _distance_to(both) < _distance_to(~either)
    return Mask.from_array(fused)


def _span(occupied: Any) -> slice:
    """From the first to the last true entry, with a pixel of background on each side."""
    positions = np.flatnonzero(occupied)
    return slice(max(positions[0] - 1, 0), positions[-1] + 2)


def _distance_to(region: NDArray[np.bool_]) -> NDArray[np.float32]:
    import cv2

    distance = cv2.distanceTransform((~region).view(np.uint8), cv2.DIST_L2, cv2.DIST_MASK_PRECISE)
    return np.asarray(distance, dtype=np.float32)
