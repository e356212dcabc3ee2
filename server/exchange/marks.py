"""What other tools draw and tick on a photo, and the answers that it makes.

Coordinates are pixels of the picture that the tool showed, or shares of it on a relative page.
"""

from collections.abc import Callable, Sequence
from dataclasses import astuple, dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from ml.answers import Box, Boxes, Kind, Mask
from ml.imaging.pictures import check_pixels
from ml.imaging.polygons import Points, bounds, corners, enclosing, fill, turned
from ml.messages import Refusal
from server.exchange.claims import Size

# Tools round, and let the pointer slip past the edge. More than this is another picture's box.
_EDGE_SLACK = 2.0
_DECIMALS = 6
_FAR_OFF = 1e7


@dataclass(frozen=True, slots=True)
class Bitmap:
    """Pixels that are decoded when needed, and where their top left corner lies.

    A `whole` one covers the picture, whatever size the page states.
    """

    decode: Callable[[], NDArray[np.bool_]]
    left: int = 0
    top: int = 0
    whole: bool = False


@dataclass(frozen=True, slots=True)
class Mark:
    """A region, a box, or with neither a ticked option.

    `group` names the control or attribute that the label belongs to. `encloses` says that the box
    stands for something that is no upright box.
    """

    label: str
    group: str = ""
    region: Sequence[Points | Bitmap] = ()
    box: Box | None = None
    encloses: bool = False
    confidence: float | None = None

    @classmethod
    def around(cls, label: str, points: Points) -> Self:
        if not len(points):
            raise Refusal('A shape with the label "{label}" has no points. Delete it.', label=label)
        return cls(label, box=enclosing(points), encloses=True)

    @classmethod
    def of_box(cls, label: str, box: Box, degrees: float = 0) -> Self:
        """A box that may be turned about its center."""
        if degrees % 360:
            return cls.around(label, turned(corners(box), degrees % 360))
        return cls(label, box=box)

    @property
    def kind(self) -> Kind:
        return Kind.MASK if self.region else Kind.BOXES if self.box else Kind.CHOICE


@dataclass(frozen=True, slots=True)
class Page:
    """All that one person marked on one photo.

    `size` is None where the file states none. `empty` names the labels that were looked for and
    not found; None means every label of the import.
    """

    file: str
    photo: str
    marks: Sequence[Mark]
    size: Size | None = None
    relative: bool = False
    reader: str = ""
    other_name: str = ""
    empty: Sequence[str] | None = None


def stated_size(width: float | None, height: float | None) -> Size | None:
    """Tools write 0 where they could not open the picture."""
    if not (width and height and 1 <= width < _FAR_OFF and 1 <= height < _FAR_OFF):
        return None
    return Size(round(width), round(height))


def run_pixels(runs: Sequence[float], size: Size) -> NDArray[np.bool_]:
    """Decode run lengths that start outside and go row by row."""
    check_pixels(*size)
    whole = min(size) > 0 and all(run >= 0 and not run % 1 for run in runs)
    if not whole or sum(runs) != size.width * size.height:
        raise Refusal(
            "A mask's run lengths do not add up to its {size} pixels. Export the file again.",
            size=str(size),
        )
    return Mask(size.width, size.height, tuple(map(int, runs))).to_array()


class Canvas:
    """Lays a page's marks on the upright photo. Those of a resized copy are scaled."""

    def __init__(self, page: Page, photo: Size) -> None:
        self._photo, self._drawn = photo, page.size or photo
        _check_proportions(self._drawn, photo)
        self._zoom = np.divide(photo, self._drawn)
        self._scale = np.array(photo) if page.relative else self._zoom

    def mask(self, marks: Sequence[Mark]) -> Mask:
        if not all(mark.region for mark in marks):
            raise Refusal(
                "This question takes a mask, and the file has a box, a line or a point for it. "
                "Draw the region, or leave that label out."
            )
        return Mask.from_array(self._paint([part for mark in marks for part in mark.region]))

    def boxes(self, marks: Sequence[Mark]) -> Boxes:
        return Boxes(tuple(dict.fromkeys(map(self._box, marks))))

    def _box(self, mark: Mark) -> Box:
        if mark.box is None:
            if box := bounds(self._paint(mark.region)):
                return box
            raise Refusal("A region is empty, so no box can stand for it. Delete it.")
        points = self._placed(corners(mark.box))
        within = points.clip(0, self._photo)
        if mark.encloses or np.abs(points - within).max() <= _EDGE_SLACK * max(1, *self._zoom):
            points = within
        return Box(*(round(number, _DECIMALS) for number in astuple(enclosing(points))))

    def _placed(self, points: Points) -> Points:
        if not (np.abs(points) < _FAR_OFF).all():
            raise Refusal("A shape lies off the photo. Check that the file is of this photo.")
        return points * self._scale

    def _paint(self, parts: Sequence[Points | Bitmap]) -> NDArray[np.bool_]:
        inside = np.zeros(self._photo[::-1], bool)
        for part in parts:
            inside |= self._bitmap(part) if isinstance(part, Bitmap) else self._polygon(part)
        return inside

    def _polygon(self, points: Points) -> NDArray[np.bool_]:
        placed = self._placed(points)
        inside = fill(placed, *self._photo)
        # A stray click leaves a polygon without area, which tools keep.
        if not inside.any() and ((placed < 0) | (placed > self._photo)).any():
            raise Refusal("A shape lies off the photo. Check that the file is of this photo.")
        return inside

    def _bitmap(self, bitmap: Bitmap) -> NDArray[np.bool_]:
        check_pixels(*self._drawn)
        pixels = bitmap.decode()
        drawn = Size(*pixels.shape[::-1]) if bitmap.whole else self._drawn
        _check_proportions(drawn, self._photo)
        spare = np.subtract(drawn, pixels.shape[::-1])
        corner = np.array([bitmap.left, bitmap.top], np.float64)
        if (corner < -_EDGE_SLACK).any() or (corner > spare + _EDGE_SLACK).any():
            raise Refusal("A shape lies off the photo. Check that the file is of this photo.")
        picture = Image.new("L", drawn)
        picture.paste(Image.fromarray(pixels).convert("L"), (bitmap.left, bitmap.top))
        return np.asarray(picture.resize(self._photo, Image.Resampling.BILINEAR)) > 127


def _check_proportions(drawn: Size, photo: Size) -> None:
    def fits(width: int, height: int) -> bool:
        """Whether one is the other resized, to within a pixel of the smaller."""
        return abs(width * photo.height - height * photo.width) <= max(*drawn, *photo)

    if fits(*drawn):
        return
    sizes = {"got": str(drawn), "wanted": str(photo)}
    if fits(*drawn[::-1]):
        raise Refusal(
            "It was drawn on {got} pixels, but the upright photo is {wanted}: the tool showed the "
            "photo on its side. Import the photo as the tool showed it, or draw on it upright.",
            **sizes,
        )
    raise Refusal(
        "It was drawn on {got} pixels, but the upright photo is {wanted}: that was a cropped or "
        "stretched copy, or another photo. Import the picture that was drawn on.",
        **sizes,
    )
