import io

import numpy as np
import pytest
from PIL import Image, JpegImagePlugin

from ml.imaging.encode import encode_jpeg, encode_png

PIXELS = np.random.default_rng(0).integers(0, 256, (60, 90, 3), dtype=np.uint8)


def test_a_jpeg_keeps_full_color_resolution_and_has_no_metadata():
    picture = Image.open(io.BytesIO(encode_jpeg(PIXELS)))
    assert JpegImagePlugin.get_sampling(picture) == 0
    assert [marker for marker, _ in picture.applist] == ["APP0"]


@pytest.mark.parametrize(("longest", "size"), [(30, (30, 20)), (500, (90, 60))])
def test_a_jpeg_is_shrunk_in_proportion_and_never_enlarged(longest, size):
    assert Image.open(io.BytesIO(encode_jpeg(PIXELS, longest))).size == size


def test_a_png_loses_nothing():
    assert np.array_equal(Image.open(io.BytesIO(encode_png(PIXELS))), PIXELS)
