"""What makes a photo unfit to read. It needs no model, so a verdict comes with the upload."""

from dataclasses import dataclass
from enum import StrEnum

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from ml.imaging.encode import Raster, capped

# Every photo is judged at this size, so that a limit means the same for every camera.
SIDE = 256
# benchmarks/intake/flags.py shows how far these lie from ordinary photos.
LEAST_SHARPNESS = 0.35
LEAST_BRIGHTNESS = 80
MOST_CLIPPED = 0.2
LEAST_FLESH = 0.05

_FEWEST_FLESH_PIXELS = 50
_WHITE = 240


class Fault(StrEnum):
    BLURRY = "blurry"
    DARK = "dark"
    OVEREXPOSED = "overexposed"
    FAR_AWAY = "far_away"


@dataclass(frozen=True, slots=True)
class Quality:
    # Fine detail over coarse detail in the middle of the photo. Contrast cancels out.
    sharpness: float
    # The red channel, from 0 to 255, that a tenth of the flesh exceeds.
    brightness: float
    # The share of the middle that is nearly white.
    clipped: float
    # The share of the photo that has the color of skin, lips or tongue.
    flesh: float

    @property
    def faults(self) -> list[Fault]:
        """Bad exposure hides detail and color, so nothing else is said of such a photo."""
        if self.clipped > MOST_CLIPPED:
            return [Fault.OVEREXPOSED]
        if self.brightness < LEAST_BRIGHTNESS:
            return [Fault.DARK]
        found = {
            Fault.BLURRY: self.sharpness < LEAST_SHARPNESS,
            Fault.FAR_AWAY: self.flesh < LEAST_FLESH,
        }
        return [fault for fault, present in found.items() if present]


def shrink(pixels: Raster) -> Image.Image:
    """The picture that quality and likeness are worked out from."""
    return capped(pixels, SIDE, Image.Resampling.BOX)


def measure_quality(small: Image.Image) -> Quality:
    """`small` comes from `shrink`."""
    red, green, blue = (np.asarray(band, np.float32) for band in small.split())
    flesh = red > 1.1 * np.minimum(green, blue) + 3
    flesh &= (red > green) & (red > 0.85 * blue)
    lit = red[flesh] if flesh.sum() >= _FEWEST_FLESH_PIXELS else red
    top, left = small.height // 4, small.width // 4
    middle = np.asarray(
        small.crop((left, top, small.width - left, small.height - top)).convert("F")
    )
    return Quality(
        sharpness=_sharpness(middle),
        brightness=float(np.percentile(lit, 90)),
        clipped=float((middle >= _WHITE).mean()),
        flesh=float(flesh.mean()),
    )


def _sharpness(gray: NDArray[np.float32]) -> float:
    """In the direction that has less, because a shaken camera blurs only one."""
    if min(gray.shape) <= 12:
        return 0.0
    return min(_bend(lines, 2) / (_bend(lines, 6) + 1e-3) for lines in (gray, gray.T))


def _bend(lines: NDArray[np.float32], step: int) -> float:
    """The root mean square of the second difference over `step` pixels."""
    bends = lines[2 * step :] - 2 * lines[step:-step] + lines[: -2 * step]
    return float(np.sqrt(np.mean(bends**2)))
