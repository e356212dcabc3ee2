"""The region of a photo that is measured: corrected in color, and at a standard size."""

from contextlib import suppress
from dataclasses import dataclass
from enum import StrEnum
from functools import cached_property
from typing import Self

import cv2
import numpy as np
from numpy.typing import NDArray

from ml.dataset.samples import Pixels, Sample
from ml.features.color import to_lab
from ml.features.correction import Calibration, Correction
from ml.features.scaling import resized, resized_mask, size_at
from ml.features.shape import Inside, is_measurable
from ml.messages import Refusal
from ml.nn.windows import Window, mask_on

STANDARD_AREA = 40_000
LONGEST_SIDE = 800
SMALLEST_AREA = 200
GLARE_REACH = 21


class Source(StrEnum):
    """Where a photo's color correction comes from."""

    CHART = "chart"
    DEVICE = "device"
    NONE = "none"


@dataclass(frozen=True, slots=True)
class Scene:
    """A whole photo as it was taken, and how to correct its colors."""

    pixels: Pixels
    corrected_by: Source = Source.NONE
    correction: Correction | None = None
    chart: Calibration | None = None

    @classmethod
    def of(cls, sample: Sample) -> Self:
        """A chart in the photo goes before the device's, because it lies in the same light."""
        pixels = sample.pixels()
        with suppress(Refusal):
            chart = Calibration.of(pixels)
            return cls(pixels, Source.CHART, chart.correction, chart)
        if sample.correction:
            return cls(pixels, Source.DEVICE, Correction(tuple(sample.correction)))
        return cls(pixels)

    def corrected(self, pixels: Pixels) -> Pixels:
        return self.correction.apply(pixels) if self.correction else pixels


@dataclass(frozen=True)
class Specimen:
    """`pixels` and `inside` are the photo's `window`, scaled so that regions have equal areas.

    Texture depends on how many pixels a papilla covers, so it would otherwise measure the camera.
    """

    pixels: Pixels
    inside: Inside
    window: Window
    photo_shape: tuple[int, ...]
    corrected_by: Source

    @classmethod
    def of(cls, sample: Sample) -> Self:
        """What lies inside the sample's `within` mask."""
        if sample.within is None:
            raise Refusal("The photo has no mask to measure in. Draw it, or make a model live.")
        scene = Scene.of(sample)
        return cls.cut(scene, mask_on(scene.pixels, sample.within, sample.photo))

    @classmethod
    def of_lips(cls, sample: Sample) -> Self:
        """Without a `within` mask, the lips are looked for in the face."""
        from ml.features.lips import find_lips

        if sample.within:
            return cls.of(sample)
        scene = Scene.of(sample)
        return cls.cut(scene, find_lips(scene.pixels))

    @classmethod
    def cut(cls, scene: Scene, inside: Inside, scale: float | None = None) -> Self:
        """`scale` takes the place of the standard one, for a part of another specimen."""
        area = np.count_nonzero(inside)
        window = Window.around(inside)
        if window is None:
            raise Refusal("The mask is empty, so there is nothing to measure. Draw it again.")
        standard = (STANDARD_AREA / area) ** 0.5
        scale = min(scale or standard, LONGEST_SIDE / max(window.width, window.height))
        size = size_at(scale, window.width, window.height)
        part = resized_mask(inside[window.slices], *size)
        if area < SMALLEST_AREA or not (
            is_measurable(inside[window.slices]) and is_measurable(part)
        ):
            raise Refusal(
                "The mask is too small or too thin to measure: {area} pixels. Draw it again.",
                area=int(area),
            )
        pixels = scene.corrected(resized(scene.pixels[window.slices], *size))
        return cls(pixels, part, window, inside.shape, scene.corrected_by)

    @property
    def scale(self) -> float:
        return float(self.inside.shape[1] / self.window.width)

    @cached_property
    def lab(self) -> NDArray[np.float32]:
        return to_lab(self.pixels)

    @cached_property
    def gray(self) -> NDArray[np.uint8]:
        return np.asarray(cv2.cvtColor(self.pixels, cv2.COLOR_RGB2GRAY), np.uint8)

    @cached_property
    def glare(self) -> Inside:
        """Spots that mirror the lamp. That adds white, which lifts the weakest channel most."""
        white = self.pixels.min(axis=2)
        usual = np.uint8(np.median(white[self.inside]))
        around = cv2.medianBlur(np.where(self.inside, white, usual), GLARE_REACH)
        spots = (white > 1.12 * np.maximum(around, usual) + 8) | (white >= 250)
        halo = cv2.getStructuringElement(cv2.MORPH_CROSS, (3, 3))
        return self.inside & (cv2.dilate((spots & self.inside).view(np.uint8), halo) > 0)

    @cached_property
    def matte(self) -> Inside:
        """The region without its glare."""
        matte = self.inside & ~self.glare
        if not is_measurable(matte):
            raise Refusal("The region is all glare. Take the photo again, with less light.")
        return matte

    def picture(self, part: Inside) -> Pixels:
        """A part of the specimen, on black."""
        return self.pixels * part[..., None]

    def from_photo(self, inside: Inside) -> Inside:
        """A mask of the photo's size, in the specimen's frame."""
        height, width = self.inside.shape
        return resized_mask(inside[self.window.slices], width, height)

    def to_photo(self, part: Inside) -> Inside:
        """A part of the specimen, as a mask of the photo's size."""
        inside = np.zeros(self.photo_shape, bool)
        size = int(self.window.width), int(self.window.height)
        inside[self.window.slices] = resized_mask(part, *size)
        return inside
