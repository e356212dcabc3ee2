"""The pictures of a photo that may leave the server: upright sRGB, without metadata."""

import hashlib
from dataclasses import dataclass
from enum import StrEnum

import numpy as np
from django.core.files.storage import default_storage
from PIL import Image

from ml.answers import Mask
from ml.imaging.decode import decode_photo, decode_shot
from ml.imaging.encode import Raster, capped, encode_jpeg
from ml.imaging.likeness import Signature, sign
from ml.imaging.quality import Fault, measure_quality, shrink
from server.photos.models import LONGEST_DEVICE, Photo

ORIGINAL = "original"
QUALITY = 95
NEUTRAL_GRAY = 119


class Size(StrEnum):
    THUMBNAIL = "thumbnail"
    SCREEN = "screen"
    FULL = "full"


LONGEST_SIDE = {Size.THUMBNAIL: 320, Size.SCREEN: 2048}
FILES = (ORIGINAL, *(f"{size}.jpg" for size in LONGEST_SIDE))


@dataclass(frozen=True, slots=True)
class Prepared:
    """A file that proved to be a photo, with everything that is stored of it."""

    sha256: str
    width: int
    height: int
    files: dict[str, bytes]
    device: str
    faults: list[Fault]
    signature: Signature | None


def fingerprint(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def prepare(content: bytes) -> Prepared:
    """Decode a file and make its smaller pictures. Touches no database, so any thread may."""
    shot = decode_shot(content)
    screen = capped(shot.picture, LONGEST_SIDE[Size.SCREEN])
    # Nobody reads from a thumbnail, so it takes the quickest way that does not look jagged.
    thumbnail = capped(screen, LONGEST_SIDE[Size.THUMBNAIL], reducing_gap=1)
    pictures = {Size.THUMBNAIL: thumbnail, Size.SCREEN: screen}
    files = {f"{size}.jpg": _encode(picture, size) for size, picture in pictures.items()}
    small = shrink(screen)
    return Prepared(
        fingerprint(content),
        *shot.picture.size,
        {ORIGINAL: content, **files},
        shot.camera[:LONGEST_DEVICE],
        measure_quality(small).faults,
        sign(small),
    )


def original(photo: Photo) -> bytes:
    """The file as it came, metadata and all. It is for `decode_photo`, and never for people."""
    return _read(photo, ORIGINAL)


def picture(photo: Photo, size: Size, within: Mask | None = None) -> bytes:
    """A JPEG of the photo. All that lies outside `within` is neutral gray."""
    if size is Size.FULL and max(photo.width, photo.height) <= LONGEST_SIDE[Size.SCREEN]:
        size = Size.SCREEN
    if size is not Size.FULL and within is None:
        return _read(photo, f"{size}.jpg")
    pixels = decode_photo(original(photo) if size is Size.FULL else _read(photo, f"{size}.jpg"))
    if within is not None:
        shape = pixels.shape[1], pixels.shape[0]
        inside = np.asarray(Image.fromarray(within.to_array()).resize(shape))
        pixels = np.where(inside[..., None], pixels, np.uint8(NEUTRAL_GRAY))
    return _encode(pixels, size)


def _encode(pixels: Raster, size: Size) -> bytes:
    return encode_jpeg(pixels, LONGEST_SIDE.get(size), 80 if size is Size.THUMBNAIL else QUALITY)


def _read(photo: Photo, name: str) -> bytes:
    with default_storage.open(photo.file(name)) as file:
        content: bytes = file.read()
    return content
