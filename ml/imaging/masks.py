"""Mask pictures as other tools save them, and outlines for drawing a mask small."""

import io

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from ml.answers import Mask
from ml.imaging.encode import encode_png
from ml.imaging.pictures import open_upright
from ml.imaging.runs import sampled
from ml.messages import Refusal

_JPEG_NOISE = 24
# A close-up tongue fills most of its photo, but not the photo's edge.
_INVERTED_EDGE_SHARE = 0.75
_OUTLINE_GRID = 256


def decode_mask(data: bytes) -> NDArray[np.bool_]:
    """Where a picture is marked, (height, width): any one color on black or on transparency."""
    picture = open_upright(data)
    strength = _strength(picture)
    noise = _JPEG_NOISE if picture.format == "JPEG" else 0
    inside: NDArray[np.bool_] = strength > max(strength.max() / 2, noise)
    edge = np.concatenate([inside[0], inside[-1], inside[:, 0], inside[:, -1]])
    if edge.mean() > _INVERTED_EDGE_SHARE:
        raise Refusal(
            "The mask marks the background, all along the picture's edge. Invert it, so that the "
            "region is white and the rest is black."
        )
    # Soft edges are thin. A whole area of a fainter value is a second class, or a photo.
    if _core((strength > noise) & ~inside).sum() > 0.02 * inside.sum():
        raise Refusal(
            "The picture has areas of several shades, so it is not one mask. Save each region as "
            "a picture of its own, white on black."
        )
    return inside


def _strength(picture: Image.Image) -> NDArray[np.number]:
    """How strongly each pixel is marked, from zero."""
    if picture.mode in ("L", "I", "F") or picture.mode.startswith("I;16"):
        return np.asarray(picture)
    if picture.mode == "1":
        return np.asarray(picture.convert("L"))
    red, green, blue, alpha = np.moveaxis(np.asarray(picture.convert("RGBA")), 2, 0)
    brightest: NDArray[np.uint8] = np.maximum(np.maximum(red, green), blue)
    return np.asarray(alpha) if alpha.min() < alpha.max() else brightest


def _core(region: NDArray[np.bool_], reach: int = 3) -> NDArray[np.bool_]:
    """What is left of a region without its rim."""
    for _ in range(reach):
        region = region[:-2] & region[1:-1] & region[2:]
        region = region[:, :-2] & region[:, 1:-1] & region[:, 2:]
    return region


def encode_mask(inside: NDArray[np.bool_]) -> bytes:
    """An 8-bit gray PNG, 255 inside and 0 outside, which every other tool reads."""
    return encode_png(inside.astype(np.uint8) * np.uint8(255))


def outline(mask: Mask) -> list[list[tuple[int, int]]]:
    """Closed rings of (x, y) in photo pixels, holes included, to be filled even-odd.

    They are as exact as a thumbnail needs; specks too small to show are left out.
    """
    import cv2  # Slow to import, and few requests need it.

    step = max(1, max(mask.width, mask.height) // _OUTLINE_GRID)
    grid = sampled(mask, step).view(np.uint8)
    contours, _ = cv2.findContours(grid, cv2.RETR_LIST, cv2.CHAIN_APPROX_SIMPLE)
    rings = (cv2.approxPolyDP(contour, 1.0, closed=True).reshape(-1, 2) for contour in contours)
    return [
        [(x * step, y * step) for x, y in ring.astype(int).tolist()]
        for ring in rings
        if len(ring) >= 3
    ]


def looks_like_mask(data: bytes) -> bool:
    """Whether a file is a picture of two shades. A color photo is told by its header alone."""
    try:
        if Image.open(io.BytesIO(data), formats=("PNG", "BMP")).mode not in ("1", "L", "P"):
            return False
    except (OSError, ValueError):
        return False
    return len(open_upright(data).getcolors(2) or ()) == 2
