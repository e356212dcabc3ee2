"""Dataset folders of plain squares, whose color tells their class."""

import numpy as np

from ml.answers import Choice, Kind, Mask
from ml.dataset.manifest import Manifest, Split, Target
from ml.dataset.write import Entry, write_dataset
from ml.imaging.encode import encode_png

COLORS = {"pale": (220, 190, 190), "red": (200, 90, 90), "purple": (130, 90, 150)}
MASK = Target("mask", Kind.MASK)
COLOR = Target("color", Kind.CHOICE, tuple(COLORS), within="mask")
SPLITS = [Split.TRAIN, Split.TRAIN, Split.VALIDATION, Split.TEST]


def square(number, **changes):
    """Two photos to a patient. The classes take turns, and so do the splits."""
    patient = number // 2
    option = list(COLORS)[patient % 3]
    tint = np.random.default_rng(number).normal(0, 30, 3)
    pixels = np.full((24, 32, 3), np.clip(COLORS[option] + tint, 0, 255), np.uint8)
    fields = {
        "photo": str(number),
        "suffix": ".png",
        "content": encode_png(pixels),
        "patient": f"p{patient}",
        "split": SPLITS[patient % 4],
        "site": ["north", "south"][patient % 5 == 0],
        "attributes": {
            "sex": ["female", "male"][patient % 7 < 3],
            "age": 20 + patient,
            "note": "Li",
        },
        "labels": {"color": Choice(option), "mask": Mask.from_array(np.ones((24, 32), bool))},
    }
    return Entry(**fields | changes)


def write_squares(folder, entries=None, **manifest):
    described = Manifest(
        "squares", "f00", (MASK, COLOR), ("sex", "age", "note"), ("age",), **manifest
    )
    write_dataset(folder, described, map(square, range(96)) if entries is None else entries)
    return folder
