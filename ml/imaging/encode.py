"""Pixels to files that hold nothing but the pixels."""

import io

import numpy as np
from numpy.typing import NDArray
from PIL import Image

Raster = NDArray[np.uint8] | Image.Image
"""(height, width, 3) values, or a picture that has no metadata, such as a `Shot`'s."""


def capped(
    pixels: Raster,
    longest: int | None,
    resampling: Image.Resampling = Image.Resampling.LANCZOS,
    reducing_gap: float = 2,
) -> Image.Image:
    """As Pillow's `thumbnail`, but it changes nothing and copies nothing needlessly."""
    picture = pixels if isinstance(pixels, Image.Image) else Image.fromarray(pixels)
    if longest is None or (side := max(picture.size)) <= longest:
        return picture
    width, height = (max(1, round(each * longest / side)) for each in picture.size)
    return picture.resize((width, height), resampling, reducing_gap=reducing_gap)


def encode_jpeg(pixels: Raster, longest: int | None = None, quality: int = 92) -> bytes:
    """Shrunk so that no side passes `longest`, and never enlarged."""
    picture = capped(pixels, longest)
    file = io.BytesIO()
    # Color is the signal, so it keeps the full resolution.
    picture.save(file, "JPEG", quality=quality, subsampling="4:4:4")
    return file.getvalue()


def encode_png(pixels: NDArray[np.uint8]) -> bytes:
    """Gray or RGB, without loss. OpenCV takes under half of Pillow's time for a smaller file."""
    import cv2  # Slow to import, and few requests need it.

    in_its_order = cv2.cvtColor(pixels, cv2.COLOR_RGB2BGR) if pixels.ndim == 3 else pixels
    return cv2.imencode(".png", in_its_order)[1].tobytes()
