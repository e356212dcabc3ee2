"""Opens a picture file of any accepted format, within the stated limits."""

import io
import struct

import pi_heif
from PIL import Image, ImageOps, UnidentifiedImageError

from ml.messages import Refusal

MAX_BYTES = 100_000_000
MAX_PIXELS = 120_000_000
_FORMATS = ("JPEG", "PNG", "BMP", "TIFF", "WEBP", "HEIF")
# What Pillow's decoders raise on a broken file.
_DAMAGE = (OSError, ValueError, SyntaxError, EOFError, RuntimeError, TypeError, struct.error)

pi_heif.register_heif_opener()
# `check_pixels` takes the place of Pillow's own limit, which warns about photos that we accept.
Image.MAX_IMAGE_PIXELS = None


def check_bytes(size: int, most: int = MAX_BYTES) -> None:
    """Refuse a file by its size alone, so that a caller need not read it first."""
    if size == 0:
        raise Refusal("The file is empty. Copy it again from its source.")
    if size > most:
        raise Refusal(
            "The file is larger than {limit} MB. Save a smaller copy.", limit=most // 10**6
        )


def check_pixels(width: int, height: int) -> None:
    if width * height > MAX_PIXELS:
        raise Refusal(
            "The picture is {width}×{height}, more than {limit} megapixels. Save a smaller copy.",
            width=width,
            height=height,
            limit=MAX_PIXELS // 10**6,
        )


def open_upright(data: bytes) -> Image.Image:
    """Decode the first frame and turn it as its EXIF says. The content decides the format."""
    check_bytes(len(data))
    try:
        picture = Image.open(io.BytesIO(data), formats=_FORMATS)
        check_pixels(*picture.size)
        ImageOps.exif_transpose(picture, in_place=True)
    except UnidentifiedImageError:
        raise Refusal(
            "The file is not a picture that Glossa can read. Save it as JPEG, PNG, BMP, TIFF, "
            "WebP or HEIC."
        ) from None
    except _DAMAGE as error:
        raise Refusal(
            "The picture is damaged or cut short. Copy it again from its source."
        ) from error
    return picture
