"""From polygons to masks and back, without losing a pixel.

Points are (N, 2) x, y from the photo's top left corner, so the first pixel's center is (0.5, 0.5).
"""

from collections.abc import Iterator

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ml.answers import Box

Points = NDArray[np.float64]

_ELLIPSE_CORNERS = 360


def as_points(numbers: ArrayLike) -> Points:
    """From pairs, or from x and y in turn."""
    return np.asarray(numbers, np.float64).reshape(-1, 2)


def corners(box: Box) -> Points:
    return as_points([0, 0, 1, 0, 1, 1, 0, 1]) * (box.width, box.height) + (box.x, box.y)


def ellipse(x: float, y: float, x_radius: float, y_radius: float) -> Points:
    angles = np.linspace(0, 2 * np.pi, _ELLIPSE_CORNERS, endpoint=False)
    return np.column_stack([x + x_radius * np.cos(angles), y + y_radius * np.sin(angles)])


def turned(points: Points, degrees: float, pivot: ArrayLike | None = None) -> Points:
    """Clockwise on the screen, about their own center unless a pivot is given."""
    center = points.mean(axis=0) if pivot is None else np.asarray(pivot, np.float64)
    cos, sin = np.cos(np.radians(degrees)), np.sin(np.radians(degrees))
    return as_points((points - center) @ np.array([[cos, sin], [-sin, cos]]) + center)


def enclosing(points: Points) -> Box:
    (left, top), (right, bottom) = points.min(axis=0).tolist(), points.max(axis=0).tolist()
    return Box(left, top, right - left, bottom - top)


def bounds(inside: NDArray[np.bool_]) -> Box | None:
    """The box around a mask's pixels, if it has any."""
    rows, columns = (np.flatnonzero(inside.any(axis=axis)).tolist() for axis in (1, 0))
    if not rows:
        return None
    return Box(columns[0], rows[0], columns[-1] + 1 - columns[0], rows[-1] + 1 - rows[0])


def fill(points: Points, width: int, height: int) -> NDArray[np.bool_]:
    """The pixels whose centers lie inside by the even-odd rule, (height, width).

    OpenCV and Pillow also paint each pixel that the line touches, which grows the region.
    """
    crossed = np.zeros((height, width + 1), bool)
    rows = np.ceil(points[:, 1] - 0.5).clip(0, height).astype(int).tolist()
    ends = list(zip(rows, points.tolist(), strict=True))
    for edge in zip(ends, ends[1:] + ends[:1], strict=True):
        # From the top down, so that an edge that is walked both ways cancels exactly.
        (first, (x0, y0)), (last, (x1, y1)) = sorted(edge)
        if first < last:
            y = np.arange(first, last)
            x = x0 + (y + 0.5 - y0) / (y1 - y0) * (x1 - x0)
            crossed[y, np.ceil(x - 0.5).clip(0, width).astype(int)] ^= True
    return np.logical_xor.accumulate(crossed, axis=1)[:, :width]


def trace(inside: NDArray[np.bool_]) -> Iterator[Points]:
    """A polygon for each piece of a mask. Its holes hang on it by cuts of no width."""
    import cv2  # Slow to import, and few requests need it.

    if (box := bounds(inside)) is None:
        return
    left, top, width, height = map(int, (box.x, box.y, box.width, box.height))
    cropped = inside[top : top + height, left : left + width].view(np.uint8)
    # OpenCV walks through pixel centers. At twice the size, it passes outside the true ones.
    doubled = cv2.resize(cropped, (2 * width, 2 * height), interpolation=cv2.INTER_NEAREST)
    contours, links = cv2.findContours(doubled, cv2.RETR_CCOMP, cv2.CHAIN_APPROX_SIMPLE)
    rings = [(as_points(contour) + 0.5) / 2 + (left, top) for contour in contours]
    parents = links[0, :, 3].tolist()
    pieces = {index: [rings[index]] for index, parent in enumerate(parents) if parent < 0}
    for hole, parent in zip(rings, parents, strict=True):
        if parent >= 0:
            start = rings[parent][:1]
            pieces[parent] += [start, hole, hole[:1]]
    for parts in pieces.values():
        yield np.concatenate(parts)
