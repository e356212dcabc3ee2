"""Rectangles of a photo, as networks see them: stretched to a square."""

from dataclasses import dataclass
from typing import Self

import cv2
import numpy as np
from numpy.typing import NDArray

from ml.agreement.overlap import box_iou
from ml.answers import Box, Mask
from ml.dataset.samples import Pixels, Sample
from ml.messages import Refusal

Size = int | tuple[int, int]
"""The side of a square, or a width and a height."""


@dataclass(frozen=True, slots=True)
class Window:
    """Edges in photo pixels. `right` and `bottom` lie just outside."""

    left: float
    top: float
    right: float
    bottom: float

    @classmethod
    def whole(cls, picture: NDArray[np.generic]) -> Self:
        return cls(0, 0, picture.shape[1], picture.shape[0])

    @classmethod
    def of(cls, box: Box) -> Self:
        return cls(box.x, box.y, box.x + box.width, box.y + box.height)

    @classmethod
    def around(cls, inside: NDArray[np.bool_]) -> Self | None:
        left, top, width, height = cv2.boundingRect(inside.view(np.uint8))
        return cls(left, top, left + width, top + height) if width else None

    @property
    def width(self) -> float:
        return self.right - self.left

    @property
    def height(self) -> float:
        return self.bottom - self.top

    @property
    def slices(self) -> tuple[slice, slice]:
        return slice(int(self.top), int(self.bottom)), slice(int(self.left), int(self.right))

    @property
    def box(self) -> Box:
        return Box(self.left, self.top, self.width, self.height)

    def overlap(self, other: "Window") -> float:
        return box_iou(self.box, other.box)

    def grown(self, factor: float, limit: "Window") -> "Window":
        """Larger about its center, in whole pixels, and cut off at `limit`."""
        # A thin region needs as much room above it as a round one of its area would.
        margin = (factor - 1) / 2 * (self.width * self.height) ** 0.5
        return Window(
            max(limit.left, np.floor(self.left - margin)),
            max(limit.top, np.floor(self.top - margin)),
            min(limit.right, np.ceil(self.right + margin)),
            min(limit.bottom, np.ceil(self.bottom + margin)),
        )

    def on(self, canvas: "Window") -> tuple[float, float, float, float]:
        """Center and half size, where the canvas runs from -1 to 1 both ways."""
        return (
            (self.left + self.right - canvas.left - canvas.right) / canvas.width,
            (self.top + self.bottom - canvas.top - canvas.bottom) / canvas.height,
            self.width / canvas.width,
            self.height / canvas.height,
        )

    def from_square(self, part: "Window", side: int) -> "Window":
        """Where a part of this window's square picture lies in the photo."""
        across, down = self.width / side, self.height / side
        return Window(
            self.left + part.left * across,
            self.top + part.top * down,
            self.left + part.right * across,
            self.top + part.bottom * down,
        )

    def cut(self, picture: NDArray[np.uint8], size: Size) -> NDArray[np.uint8]:
        part: NDArray[np.uint8] = picture[self.slices]
        height, width = part.shape[:2]
        across, down = sides(size)
        if width < across or height < down:
            # Averaging areas only works for shrinking, and each direction may go its own way.
            larger = (max(width, across), max(height, down))
            part = np.asarray(cv2.resize(part, larger, interpolation=cv2.INTER_LINEAR), np.uint8)
        return np.asarray(cv2.resize(part, (across, down), interpolation=cv2.INTER_AREA), np.uint8)


def sides(size: Size) -> tuple[int, int]:
    return size if isinstance(size, tuple) else (size, size)


def mask_on(pixels: Pixels, mask: Mask, photo: str) -> NDArray[np.bool_]:
    """A photo's mask as an array, once it is sure to fit."""
    height, width = pixels.shape[:2]
    if (mask.width, mask.height) != (width, height):
        raise Refusal(
            "The mask of photo {photo} is {mask_size}, but the photo is {size}. "
            "Save the mask at the size of the upright photo.",
            photo=photo,
            mask_size=f"{mask.width}×{mask.height}",
            size=f"{width}×{height}",
        )
    return mask.to_array()


def bounds(sample: Sample, pixels: Pixels) -> Window | None:
    """Around the sample's `within` mask. The whole photo without one, and None for an empty one."""
    if sample.within is None:
        return Window.whole(pixels)
    return Window.around(mask_on(pixels, sample.within, sample.photo))
