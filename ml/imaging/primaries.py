"""Wide color spaces that a file may name without carrying their profile."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

_LEVELS = np.linspace(0, 1, 256, dtype=np.float32)
_SRGB_LIGHT = np.where(_LEVELS <= 0.04045, _LEVELS / 12.92, ((_LEVELS + 0.055) / 1.055) ** 2.4)
_SRGB_STEPS = (_SRGB_LIGHT[:-1] + _SRGB_LIGHT[1:]) / 2
_ROWS_AT_ONCE = 64


@dataclass(frozen=True, slots=True)
class ColorSpace:
    """`light` is the linear light of each of the 256 levels; `matrix` takes it to sRGB's."""

    light: NDArray[np.floating]
    matrix: NDArray[np.floating]

    def to_srgb(self, pixels: NDArray[np.uint8]) -> NDArray[np.uint8]:
        converted = np.empty_like(pixels)
        for top in range(0, len(pixels), _ROWS_AT_ONCE):
            rows = slice(top, top + _ROWS_AT_ONCE)
            converted[rows] = _SRGB_STEPS.searchsorted(self.light[pixels[rows]] @ self.matrix.T)
        return converted


DISPLAY_P3 = ColorSpace(
    _SRGB_LIGHT,
    np.array([[1.2249, -0.2249, 0], [-0.0421, 1.0421, 0], [-0.0196, -0.0786, 1.0982]], np.float32),
)
ADOBE_RGB = ColorSpace(
    _LEVELS ** (563 / 256),
    np.array([[1.3984, -0.3984, 0], [0, 1, 0], [0, -0.0429, 1.0429]], np.float32),
)
