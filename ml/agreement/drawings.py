"""Agreement on masks and boxes: mean overlap between the readers of each photo."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ml.agreement.bootstrap import Bootstrap, Figure, Floats, Ints, ratio
from ml.agreement.consensus import Rule, agree
from ml.agreement.overlap import boxes_overlap, dice
from ml.answers import Answer, Boxes, Mask


class Overlap(NamedTuple):
    """Two drawings of one photo, compared."""

    dice: float
    iou: float
    agreed: bool
    blank: bool = False
    """Neither drew anything."""


@dataclass(frozen=True, slots=True)
class DrawingAgreement:
    items: int
    percent_agreement: Figure
    """How often two readers agree as the rule defines it."""
    dice: Figure
    iou: Figure
    drawn_dice: Figure | None
    """Without the pairs in which neither drew anything, where there are such pairs."""
    drawn_iou: Figure | None


def compare(rule: Rule, a: Answer, b: Answer) -> Overlap:
    if isinstance(a, Mask) and isinstance(b, Mask):
        score = dice(a, b)
        return Overlap(score, score / (2 - score), score >= rule.min_dice, not a.area + b.area)
    if isinstance(a, Boxes) and isinstance(b, Boxes):
        return Overlap(*boxes_overlap(a, b), agree(rule, a, b), not a.boxes + b.boxes)
    return Overlap(float(a == b), float(a == b), a == b)


def drawing_agreement(
    overlaps: Sequence[Overlap] | Floats, items: Ints, patients: Ints
) -> DrawingAgreement:
    """From each pair of readings, with its item and patient. Every item weighs the same.

    Two readers who draw nothing overlap fully, so a rare finding scores well however badly it is
    outlined. The `drawn` figures show that.
    """
    table = np.asarray(overlaps, float).reshape(-1, len(Overlap._fields))
    dices, ious, agreed = _means(table[:, :3], items, patients)
    drawn = table[:, 3] == 0
    drawn_dices, drawn_ious = (
        (None, None) if drawn.all() else _means(table[drawn, :2], items[drawn], patients[drawn])
    )
    return DrawingAgreement(len(np.unique(items)), agreed, dices, ious, drawn_dices, drawn_ious)


def _means(columns: Floats, items: Ints, patients: Ints) -> list[Figure]:
    _, item_of, pairs = np.unique(items, return_inverse=True, return_counts=True)
    weights = 1 / pairs[item_of, None]
    bootstrap = Bootstrap(patients)
    means = ratio(bootstrap.sum(columns * weights), bootstrap.sum(weights))
    return [bootstrap.coefficient(column) for column in means.T]
