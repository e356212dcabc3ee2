"""Mean and variance of a region's color, in six spaces."""

from collections.abc import Callable, Iterable
from enum import StrEnum

import cv2
import numpy as np
from numpy.typing import NDArray

from ml.dataset.samples import Pixels
from ml.features.color import to_lab

Floats = NDArray[np.floating]


class Space(StrEnum):
    RGB = "rgb"
    LAB = "lab"
    HSI = "hsi"
    HSV = "hsv"
    YCBCR = "ycbcr"
    YIQ = "yiq"

    @property
    def channels(self) -> tuple[str, ...]:
        letters = ("y", "cb", "cr") if self is Space.YCBCR else self.value
        return tuple(f"{self}_{letter}" for letter in letters)


def convert(colors: Pixels, space: Space) -> Floats:
    """(N, 3) sRGB in another space.

    Hue is in degrees from -180 to 180. Tongues and lips lie on both sides of red, where the usual
    range from 0 to 360 would average to cyan.
    """
    return _CONVERSIONS[space](colors)


def color_means(colors: Pixels, spaces: Iterable[Space]) -> dict[str, float]:
    return {name: float(values.mean()) for name, values in _channels(colors, spaces).items()}


def moment_names(spaces: Iterable[Space]) -> tuple[str, ...]:
    channels = (channel for space in spaces for channel in space.channels)
    return tuple(f"{channel}_{moment}" for channel in channels for moment in ("mean", "variance"))


def color_moments(colors: Pixels, spaces: Iterable[Space]) -> dict[str, float]:
    spaces = list(spaces)
    moments = [(values.mean(), values.var()) for values in _channels(colors, spaces).values()]
    return dict(zip(moment_names(spaces), np.ravel(moments).tolist(), strict=True))


def _channels(colors: Pixels, spaces: Iterable[Space]) -> dict[str, Floats]:
    return {
        name: values.astype(np.float64)
        for space in spaces
        for name, values in zip(space.channels, convert(colors, space).T, strict=True)
    }


def _to_hsi(colors: Pixels) -> Floats:
    red, green, blue = rgb = np.ascontiguousarray(colors.T) / 255
    intensity = rgb.mean(axis=0)
    hue = np.degrees(np.arctan2(3**0.5 * (green - blue), 2 * red - green - blue))
    whiteness = np.divide(rgb.min(axis=0), intensity, out=np.ones_like(red), where=intensity > 0)
    return np.column_stack([hue, 1 - whiteness, intensity])


def _to_hsv(colors: Pixels) -> Floats:
    hsv = cv2.cvtColor(colors[None].astype(np.float32) / 255, cv2.COLOR_RGB2HSV)[0]
    hsv[:, 0] = (hsv[:, 0] + 180) % 360 - 180
    return np.asarray(hsv, np.float32)


def _to_ycbcr(colors: Pixels) -> Floats:
    from skimage.color import rgb2ycbcr

    return np.asarray(rgb2ycbcr(colors))


def _to_yiq(colors: Pixels) -> Floats:
    from skimage.color import rgb2yiq

    return np.asarray(rgb2yiq(colors))


_CONVERSIONS: dict[Space, Callable[[Pixels], Floats]] = {
    Space.RGB: lambda colors: colors.astype(np.float64),
    Space.LAB: lambda colors: to_lab(colors[None])[0],
    Space.HSI: _to_hsi,
    Space.HSV: _to_hsv,
    Space.YCBCR: _to_ycbcr,
    Space.YIQ: _to_yiq,
}
