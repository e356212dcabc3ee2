"""The shape of a region."""

import cv2
import numpy as np
from numpy.typing import NDArray

Inside = NDArray[np.bool_]

FEWEST_PIXELS = 20


def one_piece(inside: Inside) -> Inside:
    """The largest connected part, with its holes filled."""
    outlines, _ = cv2.findContours(inside.view(np.uint8), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_NONE)
    piece = np.zeros(inside.shape, np.uint8)
    if outlines:
        cv2.drawContours(piece, [max(outlines, key=cv2.contourArea)], 0, 1, cv2.FILLED)
    return piece.view(np.bool_)


def is_measurable(inside: Inside) -> bool:
    """Whether enough pixels have neighbors in every direction, as texture needs."""
    blocks = inside[:-1, :-1] & inside[1:, :-1] & inside[:-1, 1:] & inside[1:, 1:]
    return int(np.count_nonzero(blocks)) >= FEWEST_PIXELS


def depth_in(inside: Inside) -> NDArray[np.float32]:
    """From 0 at the edge of a mask that is not empty to 1 where it is deepest."""
    depth = cv2.distanceTransform(np.pad(inside, 1).view(np.uint8), cv2.DIST_L2, 5)[1:-1, 1:-1]
    return np.asarray(depth / depth.max(), np.float32)


def regions(inside: Inside) -> dict[str, Inside]:
    """Parts of a mask that is not empty. One that is too small to measure becomes the whole."""
    depth = depth_in(inside)
    rows = np.flatnonzero(inside.any(axis=1))
    down = (np.arange(len(inside))[:, None] - rows[0]) / len(rows)
    # The outermost pixels mix with what lies behind, and move with every reader's hand.
    whole = depth > 0.05
    rim = whole & (depth < 0.3)
    parts = {
        "whole": whole,
        "sides": rim & (down > 0.25) & (down < 0.75),
        "tip": whole & (down > 0.75),
        "center": depth > 0.55,
        "root": (depth > 0.2) & (down < 0.35),
    }
    return {name: part if part.sum() >= FEWEST_PIXELS else whole for name, part in parts.items()}
