"""Pixels to files that hold nothing but the pixels."""

import io

import numpy as np
from numpy.typing import NDArray
from PIL import Image


def encode_jpeg(pixels: NDArray[np.uint8], longest: int | None = None, quality: int = 92) -> bytes:
    """Encode (height, width, 3) pixels, shrunk so that no side passes `longest`, never enlarged."""
    picture = Image.fromarray(pixels)
    if longest is not None:
        picture.thumbnail((longest, longest), Image.Resampling.LANCZOS)
    file = io.BytesIO()
    # Color is the signal, so it keeps the full resolution.
    picture.save(file, "JPEG", quality=quality, subsampling="4:4:4")
    return file.getvalue()


def encode_png(pixels: NDArray[np.uint8]) -> bytes:
    """Encode without loss, favoring speed over size."""
    file = io.BytesIO()
    Image.fromarray(pixels).save(file, "PNG", compress_level=1)
    return file.getvalue()
