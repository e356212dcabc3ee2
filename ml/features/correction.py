"""Color correction: from what a camera shows of a chart to what the chart is."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

from ml.dataset.samples import Pixels
from ml.features.chart import find_patches, reference_colors
from ml.features.color import to_lab
from ml.imaging.primaries import DISPLAY_P3, ColorSpace
from ml.messages import Refusal

FEWEST_PATCHES = 16
LARGEST_ERROR = 6.0
# Display P3 has sRGB's tone curve.
_LIGHT = DISPLAY_P3.light
_UNCHANGED = (1.0, 0.0, *np.eye(3).ravel())


@dataclass(frozen=True, slots=True)
class Correction:
    """`values` are a gamma and a black level for linear sRGB, then a 3×3 matrix, row by row."""

    values: tuple[float, ...]

    def apply(self, pixels: Pixels) -> Pixels:
        return self.space().to_srgb(pixels)

    def space(self) -> ColorSpace:
        gamma, black, *matrix = self.values
        return ColorSpace(_LIGHT.astype(float) ** gamma - black, np.reshape(matrix, (3, 3)))


@dataclass(frozen=True, slots=True)
class Calibration:
    """A correction, with the 24 patches as the camera showed them."""

    correction: Correction
    patches: Pixels

    @classmethod
    def of(cls, pixels: Pixels) -> Self:
        """From a photo that shows a chart."""
        if (patches := find_patches(pixels)) is None:
            raise Refusal(
                "No 24-patch color chart was found. Photograph the whole chart, flat and without "
                "glare, across at least a fifth of the picture."
            )
        calibration = cls(_fit(patches), patches)
        if calibration.error_after > LARGEST_ERROR:
            raise Refusal(
                "The chart is still off by ΔE {error} after correction. Light it evenly, leave "
                "every patch uncovered, and turn the camera's filters off.",
                error=round(calibration.error_after, 1),
            )
        return calibration

    @property
    def corrected(self) -> Pixels:
        return self.correction.apply(self.patches)

    @property
    def error_before(self) -> float:
        return float(color_difference(self.patches, reference_colors()).mean())

    @property
    def error_after(self) -> float:
        return float(color_difference(self.corrected, reference_colors()).mean())


def color_difference(first: Pixels, second: Pixels) -> NDArray[np.float32]:
    """ΔE by CIEDE2000 between two lists of colors, (N, 3)."""
    from skimage.color import deltaE_ciede2000

    return np.asarray(deltaE_ciede2000(to_lab(first[None]), to_lab(second[None]))[0])


def _fit(patches: Pixels) -> Correction:
    from scipy.optimize import least_squares

    reference = reference_colors()
    # A channel at the end of its range says only that the true value lies beyond.
    usable = ((patches > 0) & (patches < 255) & (reference > 0)).all(axis=1)
    if usable.sum() < FEWEST_PATCHES:
        raise Refusal(
            "Of the chart's 24 patches, {count} are too bright or too dark to measure. Change the "
            "exposure, and take the photo again.",
            count=int(24 - usable.sum()),
        )

    def misfit(values: NDArray[np.float64]) -> NDArray[np.float64]:
        space = Correction(tuple(values)).space()
        light = space.light[patches[usable]] @ space.matrix.T
        return np.ravel(_as_seen(light) - _as_seen(_LIGHT[reference[usable]]))

    # The soft loss keeps one patch with glare on it from pulling all the others.
    lowest = [0.2, *[-np.inf] * 10]
    fit = least_squares(misfit, _UNCHANGED, bounds=(lowest, np.inf), loss="soft_l1", f_scale=0.01)
    return Correction(tuple(fit.x.tolist()))


def _as_seen(light: NDArray[np.floating]) -> NDArray[np.floating]:
    """Equal steps look about equally large, as in Lab."""
    return np.asarray(np.cbrt(np.maximum(light, -0.02) + 0.03))
