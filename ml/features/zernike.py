"""Zernike moments: a region's shape and shading, whatever its place, size and rotation."""

from math import factorial

import numpy as np
from numpy.typing import NDArray

from ml.features.shape import Inside

DEGREE = 12
# Scaling to unit mass makes (0, 0) a constant, and centering makes (1, 1) zero.
ORDERS = tuple((n, m) for n in range(2, DEGREE + 1) for m in range(n % 2, n + 1, 2))
ZERNIKE_FEATURES = tuple(f"zernike_{n}_{m}" for n, m in ORDERS)


def zernike(gray: NDArray[np.uint8], inside: Inside) -> dict[str, float]:
    """Magnitudes, on the smallest disk about the center of mass that holds the whole region."""
    y, x = np.nonzero(inside)
    # A black region has a shape too.
    mass = np.maximum(gray[inside], 1).astype(np.float64)
    mass /= mass.sum()
    place = x + 1j * y
    place -= mass @ place
    place /= np.abs(place).max()
    # Each polynomial is a sum of terms |z|^2k z^m, so one table of those sums serves them all.
    radial = np.vander(np.abs(place) ** 2, DEGREE // 2 + 1, increasing=True)
    sums = (radial.T * mass) @ np.vander(place, DEGREE + 1, increasing=True)
    return {
        name: float((n + 1) / np.pi * abs(_coefficients(n, m) @ sums[: (n - m) // 2 + 1, m]))
        for name, (n, m) in zip(ZERNIKE_FEATURES, ORDERS, strict=True)
    }


def _coefficients(n: int, m: int) -> NDArray[np.float64]:
    """Of the radial polynomial, from the power m up to the power n."""
    return np.array(
        [
            (-1) ** s
            * factorial(n - s)
            / (factorial(s) * factorial((n + m) // 2 - s) * factorial((n - m) // 2 - s))
            for s in range((n - m) // 2, -1, -1)
        ]
    )
