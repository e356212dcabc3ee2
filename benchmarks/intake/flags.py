"""How many ordinary photos get a flag, and how many spoiled ones and copies do.

    python -m benchmarks.intake.flags FOLDER...

Each folder's photos are dealt in turn into two halves. The limits were chosen on the first.
"""

import io
import sys
from collections import Counter
from collections.abc import Callable
from pathlib import Path

import numpy as np
from PIL import Image, ImageFilter, ImageOps

from ml.imaging.decode import decode_photo
from ml.imaging.likeness import LEAST_SIMILARITY, Signature, sign
from ml.imaging.quality import Fault, measure_quality, shrink

SPOILED_PER_FOLDER = 40
Edit = Callable[[Image.Image], Image.Image]


def resaved(photo: Image.Image) -> Image.Image:
    file = io.BytesIO()
    photo.reduce(2).save(file, "JPEG", quality=50)
    return Image.open(file)


def padded(photo: Image.Image) -> Image.Image:
    return ImageOps.expand(photo, (2 * photo.width, 2 * photo.height), "gray")


def trimmed(share: float) -> Edit:
    return lambda photo: ImageOps.crop(photo, tuple(round(share * side) for side in photo.size))


SPOILS: dict[str, tuple[Edit, Fault]] = {
    "blurred by 0.4% of the width": (
        lambda photo: photo.filter(ImageFilter.GaussianBlur(0.004 * photo.width)),
        Fault.BLURRY,
    ),
    "blurred by 0.8% of the width": (
        lambda photo: photo.filter(ImageFilter.GaussianBlur(0.008 * photo.width)),
        Fault.BLURRY,
    ),
    "30% of the brightness": (lambda photo: photo.point(lambda v: v * 0.3), Fault.DARK),
    "twice the brightness": (lambda photo: photo.point(lambda v: v * 2), Fault.OVEREXPOSED),
    "three times the brightness": (lambda photo: photo.point(lambda v: v * 3), Fault.OVEREXPOSED),
    "a fifth of the size, on gray": (
        lambda photo: padded(photo.reduce(5)),
        Fault.FAR_AWAY,
    ),
}
COPIES: dict[str, Edit] = {
    "half the size, JPEG 50": resaved,
    "turned and mirrored": lambda photo: photo.transpose(Image.Transpose.TRANSPOSE),
    "20% brighter": lambda photo: photo.point(lambda v: v * 1.2),
    "tilted by 2 degrees": lambda photo: photo.rotate(2, Image.Resampling.BILINEAR),
    "4% trimmed off each edge": trimmed(0.04),
    "7% trimmed off each edge": trimmed(0.07),
    "12% trimmed off each edge": trimmed(0.12),
}


def small(photo: Image.Image) -> Image.Image:
    return shrink(np.asarray(photo))


def is_found(original: Signature | None, copy: Signature | None) -> bool:
    if not (original and copy and set(original.keys) & set(copy.search_keys)):
        return False
    return copy.similarities([original.to_bytes()])[0] >= LEAST_SIMILARITY


def ordinary(paths: list[Path]) -> None:
    """Each photo is held against all before it, which finds no less than the index does."""
    flags: list[list[str]] = []
    stored: list[bytes] = []
    closest = [0.0, 0.0]
    for number, path in enumerate(paths):
        picture = shrink(decode_photo(path.read_bytes()))
        flags.append(list(measure_quality(picture).faults))
        if signature := sign(picture):
            similarity = max(signature.similarities(stored), default=0.0)
            stored.append(signature.to_bytes())
            if similarity >= LEAST_SIMILARITY:
                flags[-1].append("near_duplicate")
            else:
                closest[number % 2] = max(closest[number % 2], similarity)
    for number, name in enumerate(("first", "second")):
        half = flags[number::2]
        kinds = dict(Counter(str(flag) for photo in half for flag in photo))
        print(
            f"  {name} half: {sum(map(bool, half))} of {len(half)} flagged {kinds}, "
            f"highest similarity without a flag {closest[number]:.2f}"
        )


def spoiled(paths: list[Path]) -> None:
    photos = [Image.fromarray(decode_photo(path.read_bytes())) for path in paths]
    for name, (edit, fault) in SPOILS.items():
        found = sum(fault in measure_quality(small(edit(photo))).faults for photo in photos)
        print(f"  {name}: {found} of {len(photos)} {fault}")
    for name, edit in COPIES.items():
        found = sum(is_found(sign(small(photo)), sign(small(edit(photo)))) for photo in photos)
        print(f"  {name}: {found} of {len(photos)} found")


if __name__ == "__main__":
    for folder in sys.argv[1:]:
        print(folder)
        files = sorted(Path(folder).iterdir())
        ordinary(files)
        spoiled(files[1::2][:SPOILED_PER_FOLDER])
