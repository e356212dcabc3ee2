"""Known light and a color chart for drawn photos, to check what is measured on them."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageDraw

from ml.imaging.primaries import DISPLAY_P3


@dataclass(frozen=True, slots=True)
class Light:
    """What a lamp and a camera do to a scene.

    `gains` scale linear red, green and blue; `bleed` is the share of each that the sensor mixes
    with the others; `slope` is the change of brightness from the middle to the right and the
    bottom edge; `noise` is in levels of 255.
    """

    gains: tuple[float, float, float] = (1, 1, 1)
    bleed: float = 0
    gamma: float = 2.2
    slope: tuple[float, float] = (0, 0)
    noise: float = 0

    @classmethod
    def at_random(cls, random: np.random.Generator) -> Self:
        """From dim to bright, from warm to cold, and from any side."""
        exposure, warmth, tint = random.uniform((0.3, -0.3, -0.1), (0.9, 0.3, 0.1)).tolist()
        gains = (exposure * (1 + warmth), exposure * (1 + tint), exposure * (1 - warmth))
        across, down = random.uniform(-0.4, 0.4, 2).tolist()
        return cls(gains, random.uniform(0, 0.15), random.uniform(1.9, 2.5), (across, down), 3)

    def on(self, pixels: NDArray[np.uint8], seed: int = 0) -> NDArray[np.uint8]:
        height, width = pixels.shape[:2]
        y, x = np.ogrid[-1 : 1 : height * 1j, -1 : 1 : width * 1j]
        light = DISPLAY_P3.light[pixels] * (1 + self.slope[0] * x + self.slope[1] * y)[..., None]
        light = light * self.gains @ ((1 - self.bleed) * np.eye(3) + self.bleed / 3)
        levels = 255 * light.clip(0, 1) ** (1 / self.gamma)
        levels += np.random.default_rng(seed).normal(0, self.noise, levels.shape)
        return np.asarray(levels.round().clip(0, 255), np.uint8)


def with_chart(
    pixels: NDArray[np.uint8], colors: NDArray[np.uint8], share: float = 0.3, angle: float = 0
) -> NDArray[np.uint8]:
    """A chart of 24 `colors` in the bottom right corner, across `share` of the photo's width."""
    chart = Image.new("RGBA", (616, 416), (24, 24, 24, 255))
    for number, color in enumerate(colors.tolist()):
        left, top = 16 + number % 6 * 100, 16 + number // 6 * 100
        ImageDraw.Draw(chart).rectangle((left, top, left + 84, top + 84), tuple(color))
    photo = Image.fromarray(pixels)
    width = round(share * photo.width)
    chart = chart.resize((width, width * chart.height // chart.width), Image.Resampling.BOX)
    chart = chart.rotate(angle, Image.Resampling.BILINEAR, expand=True)
    photo.paste(chart, (photo.width - chart.width - 12, photo.height - chart.height - 12), chart)
    return np.array(photo)
