import io

import numpy as np
import pytest
from PIL import ExifTags, Image, ImageOps

from ml.imaging.decode import decode_photo, decode_shot
from ml.imaging.encode import encode_jpeg
from ml.imaging.likeness import LEAST_SIMILARITY, sign
from ml.imaging.quality import shrink
from ml.imaging.synthetic import draw_tongue


def signature(picture):
    return sign(shrink(np.asarray(picture)))


@pytest.mark.parametrize(
    "copy",
    [
        lambda photo: decode_photo(encode_jpeg(np.asarray(photo), 200, quality=60)),
        lambda photo: photo.rotate(90, expand=True),
        ImageOps.mirror,
        lambda photo: photo.point(lambda value: value * 4 // 5),
        lambda photo: photo.crop((16, 12, 304, 228)),
    ],
)
def test_a_copy_and_its_original_find_each_other_whichever_came_first(copy):
    photo = Image.fromarray(draw_tongue(1, 320, 240).pixels)
    pair = signature(photo), signature(copy(photo))
    for first, second in pair, pair[::-1]:
        assert set(first.keys) & set(second.search_keys)
        assert second.similarities([first.to_bytes()])[0] >= LEAST_SIMILARITY


def test_different_tongues_are_not_alike():
    signatures = [signature(draw_tongue(seed, 96, 72).pixels) for seed in range(20)]
    stored = [one.to_bytes() for one in signatures]
    alike = np.array([one.similarities(stored) for one in signatures]) >= LEAST_SIMILARITY
    assert (alike == np.eye(20)).all()


def test_a_blank_picture_has_no_signature():
    assert signature(Image.new("RGB", (40, 30), "pink")) is None


@pytest.mark.parametrize(
    ("make", "model", "camera"),
    [
        ("Apple", "iPad Air\0 ", "Apple iPad Air"),
        ("NIKON CORPORATION", "NIKON D750", "NIKON D750"),
        ("HUAWEI", "", "HUAWEI"),
        ("", "", ""),
    ],
)
def test_a_camera_is_named_by_make_and_model_without_repeating_itself(make, model, camera):
    exif, file = Image.Exif(), io.BytesIO()
    exif.update({ExifTags.Base.Make: make, ExifTags.Base.Model: model})
    exif[ExifTags.Base.Orientation] = 6
    Image.new("RGB", (8, 6)).save(file, "JPEG", exif=exif)
    assert decode_shot(file.getvalue()).camera == camera
