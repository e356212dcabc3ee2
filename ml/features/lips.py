"""The lips in a photo of a face, found without training."""

from functools import cache
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from ml.answers import Box
from ml.dataset.samples import Pixels
from ml.features.color import Plane, redness, to_lab
from ml.features.scaling import resized, resized_mask, shrunk, size_at
from ml.features.shape import Inside, is_measurable, one_piece
from ml.messages import Refusal
from ml.nn.windows import Window

SEARCH_SIDE = 160
# All lengths below are pixels of a picture in which the face is this wide.
FACE_WIDTH = 256
# Half the width and height of a usual mouth, and of the area in which its outline may lie.
MOUTH = (38, 15)
REACH = (58, 34)
YELLOW_WEIGHT = 1.0
LIGHTEST_EYE = 0.78


def find_lips(pixels: Pixels) -> Inside:
    """Mean shift, a transform that sets lips off from skin, Otsu's threshold, then Chan-Vese."""
    left, top, side = _find_face(pixels)
    lower_face = Window(left + 0.15 * side, top + 0.45 * side, left + 0.85 * side, top + 1.1 * side)
    window = lower_face.grown(1, Window.whole(pixels))
    size = size_at(FACE_WIDTH / side, window.width, window.height)
    picture = resized(pixels[window.slices], *size)
    expected = (np.array([0.5, 0.78]) * side + (left - window.left, top - window.top)) / side
    x, y = _find_mouth(redness(to_lab(picture), YELLOW_WEIGHT), expected * FACE_WIDTH)

    around = Window(x - REACH[0], y - REACH[1], x + REACH[0], y + REACH[1])
    around = around.grown(1, Window.whole(picture))
    lips = np.zeros(picture.shape[:2], bool)
    lips[around.slices] = _outline(picture[around.slices], x - around.left, y - around.top)
    if not is_measurable(lips):
        raise Refusal("A face was found, but its lips do not stand out by color. Draw their mask.")
    inside = np.zeros(pixels.shape[:2], bool)
    inside[window.slices] = resized_mask(lips, int(window.width), int(window.height))
    return inside


@cache
def _cascade() -> Any:
    """OpenCV's frontal face cascade, which scikit-image ships."""
    from skimage import data, feature

    return feature.Cascade(data.lbp_frontal_face_cascade_filename())


def _find_face(pixels: Pixels) -> tuple[float, float, float]:
    """Left, top and side of a square from the brows to the chin."""
    small = cv2.cvtColor(shrunk(pixels, SEARCH_SIDE), cv2.COLOR_RGB2GRAY)
    # A face that fills the frame needs room around it to be found.
    border = SEARCH_SIDE // 8
    padded = np.pad(small, border, mode="edge").astype(np.float32) / np.float32(255)
    largest = min(padded.shape)
    candidates = _cascade().detect_multi_scale(
        padded, 1.1, 1, (30, 30), (largest, largest), min_neighbor_number=4
    )
    squares = [Window.of(Box(at["c"], at["r"], at["width"], at["height"])) for at in candidates]
    faces = [square for square in squares if _has_eyes(padded[square.slices])]
    if not faces:
        raise Refusal("No face was found. Photograph the whole face from the front, upright.")
    face = max(faces, key=lambda each: each.width)
    scale = pixels.shape[1] / small.shape[1]
    return (face.left - border) * scale, (face.top - border) * scale, face.width * scale


def _has_eyes(face: Plane) -> bool:
    """Both are well darker than the cheeks. The cascade alone takes some tongues for faces."""
    grid = np.asarray(cv2.resize(face, (20, 20), interpolation=cv2.INTER_AREA), np.float32)
    sides = (grid[:, 3:9], grid[:, 11:17])
    return all(side[4:10].min() < LIGHTEST_EYE * np.median(side[10:14]) for side in sides)


def _find_mouth(color: Plane, expected: NDArray[np.float64]) -> tuple[int, int]:
    """The middle of the wide, flat spot that stands out most, near where it is expected."""
    color = np.maximum(color - np.median(color), 0)
    spot = cv2.GaussianBlur(color, (0, 0), 20, sigmaY=7) - cv2.blur(color, (61, 81))
    y, x = np.indices(color.shape)
    near = np.exp(-(((x - expected[0]) / 25) ** 2 + ((y - expected[1]) / 45) ** 2) / 2)
    row, column = np.unravel_index(np.argmax(spot * near), color.shape)
    return int(column), int(row)


def _outline(picture: Pixels, x: float, y: float) -> Inside:
    from skimage.filters import threshold_otsu
    from skimage.segmentation import chan_vese

    lab = to_lab(np.asarray(cv2.pyrMeanShiftFiltering(picture, 3, 8, maxLevel=0), np.uint8))
    rows, columns = np.indices(picture.shape[:2])
    distance = np.hypot((columns - x) / MOUTH[0], (rows - y) / MOUTH[1])
    color = redness(lab, YELLOW_WEIGHT)
    lips = one_piece((color > threshold_otsu(color[distance < 1.5])) & (distance < 1.6))
    for _ in range(2):
        if not is_measurable(lips):
            break
        start = np.where(lips, 0.1, -0.1)
        settled = chan_vese(_likeness(lab, lips), mu=0.1, max_num_iter=30, init_level_set=start)
        lips = one_piece(settled & (distance < 1.7))
    return lips


def _likeness(lab: Plane, lips: Inside) -> Plane:
    """From 0 for this face's skin to 1 for its lips, along Fisher's direction between the two."""
    outside = cv2.distanceTransform((~lips).view(np.uint8), cv2.DIST_L2, 3)
    inner, skin = lab[lips], lab[(outside > 3) & (outside < 14)]
    gap = inner.mean(axis=0) - skin.mean(axis=0)
    direction = np.linalg.solve(np.cov(inner.T) + np.cov(skin.T) + np.eye(3), gap)
    along = (lab - skin.mean(axis=0)) @ direction / max(gap @ direction, 1e-9)
    return np.asarray(along.clip(0, 1), np.float32)
