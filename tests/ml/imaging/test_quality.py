import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image, ImageFilter, ImageOps

from ml.imaging.quality import measure_quality, shrink
from ml.imaging.synthetic import draw_tongue


def faults(picture):
    return measure_quality(shrink(np.asarray(picture))).faults


@pytest.mark.parametrize(
    ("spoil", "expected"),
    [
        (lambda photo: photo, []),
        (lambda photo: photo.filter(ImageFilter.GaussianBlur(5)), ["blurry"]),
        (lambda photo: photo.point(lambda value: value // 5), ["dark"]),
        (lambda photo: photo.point(lambda value: value * 3), ["overexposed"]),
        (lambda photo: ImageOps.expand(photo, 600, "gray"), ["far_away"]),
    ],
)
def test_a_spoiled_photo_gets_the_one_flag_that_says_how(spoil, expected):
    assert faults(spoil(Image.fromarray(draw_tongue(1, 320, 240).pixels))) == expected


@settings(derandomize=True, max_examples=25, deadline=None)
@given(st.integers(1, 600), st.integers(1, 30), st.integers(0, 255))
def test_a_blank_picture_of_any_shape_is_flagged(width, height, gray):
    assert faults(Image.new("RGB", (width, height), (gray,) * 3))
