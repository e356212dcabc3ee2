import io

import cv2
import numpy as np
import pytest
from PIL import ExifTags, Image

from ml.imaging.decode import decode_photo
from ml.imaging.pictures import MAX_BYTES
from ml.imaging.primaries import ADOBE_RGB, DISPLAY_P3
from ml.messages import Refusal

PIXELS = np.random.default_rng(0).integers(0, 256, (6, 9, 3), dtype=np.uint8)


def saved(pixels, kind="PNG", **options):
    file = io.BytesIO()
    Image.fromarray(pixels).save(file, kind, **options)
    return file.getvalue()


def test_one_photo_saved_in_every_way_gives_the_same_upright_colors(shared):
    inside = np.asarray(Image.open(shared / "intake/reference-mask.png")) > 0
    files = sorted((shared / "intake/photos").iterdir())
    assert len(files) > 20
    for file in files:
        pixels = decode_photo(file.read_bytes())
        assert (pixels.shape, pixels.dtype) == ((384, 512, 3), np.uint8), file.name
        lab = cv2.cvtColor(pixels.astype(np.float32) / 255, cv2.COLOR_RGB2Lab)[inside]
        assert lab.mean(axis=0) == pytest.approx((44.55, 13.77, 7.18), abs=0.5), file.name


@pytest.mark.parametrize("kind", ["PNG", "TIFF", "WEBP"])
def test_a_sideways_photo_is_turned_exactly_once(kind):
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = 6
    sideways = saved(np.rot90(PIXELS), kind, exif=exif, lossless=True)
    assert np.array_equal(decode_photo(sideways), PIXELS)


@pytest.mark.parametrize(
    ("name", "space"), [("adobe-rgb.jpg", ADOBE_RGB), ("display-p3.jpg", DISPLAY_P3)]
)
def test_a_named_color_space_converts_as_its_profile_does(shared, name, space):
    file = shared / "intake/photos" / name
    converted = space.to_srgb(np.asarray(Image.open(file))).astype(int)
    assert np.abs(converted - decode_photo(file.read_bytes())).max() <= 1


def test_a_camera_that_only_names_adobe_rgb_is_believed():
    exif = Image.Exif()
    exif.get_ifd(ExifTags.IFD.Exif).update(
        {ExifTags.Base.ColorSpace: 0xFFFF, ExifTags.IFD.Interop: {1: "R03"}}
    )
    red = np.full((8, 8, 3), (219, 0, 0), np.uint8)  # sRGB's pure red, in Adobe RGB
    assert decode_photo(saved(red, "JPEG", exif=exif, quality=100))[0, 0, 0] >= 254


def test_what_is_transparent_does_not_come_back():
    rgba = np.array([[(200, 90, 80, 255), (200, 90, 80, 0)]], np.uint8)
    assert decode_photo(saved(rgba)).tolist() == [[[200, 90, 80], [0, 0, 0]]]


def test_16_bit_gray_is_scaled_and_not_clipped():
    gray = np.array([[0, 100 * 257, 65535]], np.uint16)
    assert decode_photo(saved(gray))[0, :, 1].tolist() == [0, 100, 255]


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("400-megapixels.png", "20000×20000, more than 120 megapixels"),
        ("empty.jpg", "empty"),
        ("truncated.jpg", "cut short"),
        ("web-page.jpg", "not a picture"),
    ],
)
def test_an_unusable_file_is_refused_with_its_cause(shared, name, cause):
    with pytest.raises(Refusal, match=cause):
        decode_photo((shared / "intake/refused" / name).read_bytes())


def test_a_file_past_the_size_limit_is_refused():
    with pytest.raises(Refusal, match="larger than 100 MB"):
        decode_photo(bytes(MAX_BYTES + 1))


def test_a_damaged_color_profile_is_not_taken_for_srgb():
    with pytest.raises(Refusal, match="color profile"):
        decode_photo(saved(PIXELS, icc_profile=b"not a profile"))


@pytest.mark.parametrize("name", ["photographic.dcm", "phone-p3.HEIC", "16-bit.png", "plain.webp"])
@pytest.mark.parametrize("length", [140, 500, 20_000])
def test_a_file_cut_short_is_refused_in_any_format(shared, name, length):
    with pytest.raises(Refusal):
        decode_photo((shared / "intake/photos" / name).read_bytes()[:length])
