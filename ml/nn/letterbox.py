"""A masked tongue, or a part of it, scaled by its long side and padded black to a square."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from PIL import Image

from ml.answers import Box
from ml.dataset.samples import Pixels, Sample
from ml.nn.windows import Window, mask_on


@dataclass(frozen=True, slots=True)
class Letterbox:
    """`pixels` are those of `region`, which is in whole pixels of the photo."""

    pixels: Pixels
    region: Window

    @classmethod
    def of(cls, sample: Sample) -> Self:
        """Around the sample's mask, and black outside it. With no mask, the whole photo."""
        pixels = sample.pixels()
        whole = Window.whole(pixels)
        if sample.within is None:
            return cls(pixels, whole)
        inside = mask_on(pixels, sample.within, sample.photo)
        region = Window.around(inside) or whole
        return cls(pixels[region.slices] * inside[region.slices][..., None], region)

    def part(self, box: Box | None) -> "Letterbox":
        """What lies in a box of the photo. With no box, all of it."""
        if box is None:
            return self
        part = Window.of(box).grown(1, self.region)
        left, top = part.left - self.region.left, part.top - self.region.top
        inner = Window(left, top, left + part.width, top + part.height)
        return Letterbox(self.pixels[inner.slices], part)

    def picture(self, side: int) -> Pixels:
        region, square = self.region, square_around(self.region)
        padded = Image.new("RGB", (int(square.width), int(square.height)))
        corner = int(region.left - square.left), int(region.top - square.top)
        padded.paste(Image.fromarray(self.pixels), corner)
        # Pillow widens its bilinear filter as it shrinks. OpenCV's would step over thin fissures.
        return np.array(padded.resize((side, side), Image.Resampling.BILINEAR))


def square_around(region: Window) -> Window:
    """The part of the photo's plane that the region's picture shows, padding included."""
    side = max(region.width, region.height)
    left = region.left - (side - region.width) // 2
    top = region.top - (side - region.height) // 2
    return Window(left, top, left + side, top + side)
