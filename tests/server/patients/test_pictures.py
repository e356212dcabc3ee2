"""Everyone sees upright sRGB pixels, and nothing else of the file."""

import io

import numpy as np
import pytest
from django.core.files.storage import default_storage
from PIL import ExifTags, Image

from server.labeling.cases import admit
from server.patients.patients import enroll
from server.photos.pictures import original, prepare
from server.photos.storing import storing


@pytest.fixture
def sideways():
    """3000×1000 as stored, with its left end red. Upright, that end is the top."""
    pixels = np.full((1000, 3000, 3), 90, np.uint8)
    pixels[:, :300] = (220, 30, 30)
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation], exif[ExifTags.Base.Artist] = 6, "Zhang Wei"
    file = io.BytesIO()
    Image.fromarray(pixels).save(file, "JPEG", exif=exif)
    return file.getvalue()


def test_pictures_are_upright_and_bare_and_the_original_is_unchanged(clinic, lead, sideways):
    patient = clinic.photo().patient
    with storing(clinic.study, "a.jpg", prepare(sideways)) as photo:
        photo.patient = patient
        admit(photo, None)
    for size, height in ("thumbnail", 320), ("screen", 2048), ("full", 3000):
        content = lead.get(f"photos/{photo.pk}/picture", size=size)
        picture = Image.open(io.BytesIO(content))
        assert picture.height == height > picture.width
        assert picture.getpixel((10, 10)) == pytest.approx((220, 30, 30), abs=3)
        assert b"Zhang" not in content
        assert not picture.getexif()
    assert original(photo) == sideways


def test_a_photo_that_is_not_admitted_leaves_no_file(clinic, sideways):
    with storing(clinic.study, "a.jpg", prepare(sideways)) as photo:
        photo.patient = enroll(clinic.study, "1", None)
        assert default_storage.exists(photo.file("original"))
    assert not default_storage.exists(photo.file("original"))
