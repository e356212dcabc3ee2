"""Pictures that show what was measured, and where."""

from collections.abc import Sequence

import cv2
import numpy as np

from ml.answers import Box
from ml.dataset.samples import Pixels
from ml.features.scaling import resized_mask, shrunk
from ml.features.shape import Inside
from ml.features.specimen import Scene, Specimen
from ml.features.survey import Corners, picked

SIDE = 640
BACKDROP = np.uint8(119)
# No reds, which would vanish on a tongue.
_WHITE, _YELLOW, _CYAN, _BLACK = (255, 255, 255), (255, 230, 0), (0, 229, 255), (0, 0, 0)


def cutout(scene: Scene, specimen: Specimen, part: Inside) -> Pixels:
    """A part of a specimen on neutral gray, in the colors that were measured."""
    picture = scene.corrected(shrunk(scene.pixels[specimen.window.slices], SIDE))
    shown = resized_mask(part, picture.shape[1], picture.shape[0])
    return np.where(shown[..., None], picture, BACKDROP)


def annotated(
    pixels: Pixels,
    specimens: Sequence[Specimen],
    boxes: Sequence[tuple[Box, bool]],
    picks: Sequence[Corners],
) -> Pixels:
    """Measured regions in white, boxes in yellow (bold where final), and numbered picks in cyan."""
    picture = shrunk(pixels, SIDE).copy()
    height, width = picture.shape[:2]
    scale = width / pixels.shape[1]
    for specimen in specimens:
        _trace(picture, resized_mask(specimen.to_photo(specimen.inside), width, height), _WHITE, 1)
    for box, final in boxes:
        corners = _scaled([(box.x, box.y), (box.x + box.width, box.y + box.height)], scale)
        _trace(picture, picked((height, width), corners), _YELLOW, 3 if final else 1)
    for number, pick in enumerate(picks, start=1):
        corners = _scaled(pick, scale)
        _trace(picture, picked((height, width), corners), _CYAN, 2)
        x, y = max(corners)
        place = (min(x + 8, width - 36), max(y, 24))
        for color, (right, down) in ((_BLACK, (1, 1)), (_CYAN, (0, 0))):
            at = (place[0] + right, place[1] + down)
            cv2.putText(picture, str(number), at, cv2.FONT_HERSHEY_SIMPLEX, 0.8, color, 2)
    return picture


def _scaled(corners: Sequence[tuple[float, float]], scale: float) -> Corners:
    return [(int(x * scale), int(y * scale)) for x, y in corners]


def _trace(picture: Pixels, inside: Inside, color: tuple[int, ...], thickness: int) -> None:
    outlines, _ = cv2.findContours(inside.view(np.uint8), cv2.RETR_LIST, cv2.CHAIN_APPROX_SIMPLE)
    cv2.drawContours(picture, outlines, -1, color, thickness, cv2.LINE_AA)
