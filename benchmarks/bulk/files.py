"""The files that are imported: photos, their patients, and their labels."""

import io
import json
import random
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from itertools import cycle, islice
from pathlib import Path

import numpy as np
from PIL import Image, ImageChops

from benchmarks.scale.photos import Size, Specimen, photo_file
from ml.dataset.tables import encode_table
from ml.imaging.masks import encode_mask


def write_photos(folder: Path, block: Sequence[Specimen], count: int, size: Size) -> Path:
    """Each is a photo of the block, rolled by its own offsets, so that few are near-duplicates."""

    def write(number: int) -> None:
        picture = Image.open(io.BytesIO(block[number % len(block)].content))
        offsets = map(random.Random(number).randrange, picture.size)
        rolled = np.asarray(ImageChops.offset(picture, *offsets))
        (folder / f"{number}.jpg").write_bytes(photo_file(rolled, size))

    folder.mkdir()
    with ThreadPoolExecutor() as pool:
        list(pool.map(write, range(count)))
    return folder


def write_patients(path: Path, count: int) -> Path:
    header = ["patient", "photo", "sex", "age", "site", "consent"]
    rows = (
        [f"P{n}", f"{n}.jpg", ("female", "male")[n % 2], 18 + n % 70, "north", "label train share"]
        for n in range(count)
    )
    path.write_bytes(encode_table(header, rows))
    return path


def write_readings(path: Path, block: Sequence[Specimen], count: int) -> Path:
    """Three readers' mask, box and choice for each photo."""
    readings = [
        [
            {"reader": f"reader-{reader}", **reply}
            for reader, opinion in enumerate(specimen.opinions)
            for reply in opinion.replies()
        ]
        for specimen in block
    ]
    photos = [{"id": f"{n}.jpg", "readings": readings[n % len(block)]} for n in range(count)]
    path.write_text(json.dumps({"glossa": "readings", "photos": photos}, separators=(",", ":")))
    return path


def write_masks(folder: Path, block: Sequence[Specimen], count: int) -> Path:
    folder.mkdir()
    masks = [encode_mask(specimen.opinions[0].mask.to_array()) for specimen in block]
    for number, mask in enumerate(islice(cycle(masks), count)):
        (folder / f"{number}.png").write_bytes(mask)
    return folder
