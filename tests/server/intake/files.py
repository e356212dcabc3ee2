"""The right results of the files that people really bring, however they are handed in."""

import io

import cv2
import numpy as np
from PIL import Image

LAB = (44.55, 13.77, 7.18)
FLAGS = {
    "blurry.jpg": "blurry",
    "dark.jpg": "dark",
    "far-away.jpg": "far_away",
    "overexposed.jpg": "overexposed",
    "same-photo-resaved.jpg": "near_duplicate",
}
REFUSED_PHOTOS = {
    "400-megapixels.png": "more than 120 megapixels",
    "empty.jpg": "is empty",
    "truncated.jpg": "cut short",
    "web-page.jpg": "not a picture",
}
REFUSED_MASKS = {"mask-inverted.png": "Invert it", "mask-wrong-size.png": "512×384"}
REFUSED_TABLE = "table-same-patient-two-ages.csv"
ZIPS = {
    "mac-with-extras.zip": ["photos/P1/IMG_0001.jpg", "photos/P2/IMG_0001.jpg"],
    "windows-gbk-names.zip": ["舌象照片/第一批患者乙.jpg", "舌象照片/第一批患者甲.jpg"],
}
PATIENTS = [
    ("007", "female", 54, 23.5, "yes", ["label", "train"]),
    ("0070", "male", 61, 27.25, "no", ["label"]),
    ("12E3", "female", 38, None, "no", ["label", "train", "share"]),
]


def reference_mask(intake):
    return np.asarray(Image.open(intake / "reference-mask.png").convert("L")) > 127


def assert_is_reference(served, intake, name):
    """Upright, true in color, and with nothing of the original's metadata."""
    picture = Image.open(io.BytesIO(served))
    assert (picture.size, dict(picture.getexif())) == ((512, 384), {}), name
    assert np.abs(_lab(np.asarray(picture))[reference_mask(intake)].mean(0) - LAB).max() < 0.5, name


def assert_is_reference_mask(inside, intake, name):
    expected = reference_mask(intake)
    dice = 2 * (inside & expected).sum() / (inside.sum() + expected.sum())
    assert dice >= (0.995 if name == "lossy.jpg" else 1), name


def assert_are_the_patients(rows, name):
    keys = ("sex", "age", "bmi", "diabetes")
    rows = sorted(rows, key=lambda row: row["code"])
    seen = [(row["code"], *map(row["attributes"].get, keys), row["purposes"]) for row in rows]
    assert (seen, rows[2]["attributes"]["note"]) == (PATIENTS, "=1+1"), name


def _lab(pixels):
    return cv2.cvtColor(pixels.astype(np.float32) / 255, cv2.COLOR_RGB2Lab)
