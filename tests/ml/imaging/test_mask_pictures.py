import cv2
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis.extra.numpy import arrays
from PIL import Image

from ml.answers import Mask
from ml.imaging.encode import encode_png
from ml.imaging.masks import decode_mask, encode_mask, outline
from ml.messages import Refusal


def test_one_mask_saved_in_every_way_gives_the_same_pixels(shared):
    expected = np.asarray(Image.open(shared / "intake/reference-mask.png")) > 0
    files = sorted((shared / "intake/masks").iterdir())
    assert len(files) == 7
    for file in files:
        assert np.array_equal(decode_mask(file.read_bytes()), expected), file.name


@settings(derandomize=True, max_examples=30, deadline=None)
@given(arrays(bool, (7, 11)))
def test_holes_and_islands_survive_a_round_trip(marks):
    inside = np.pad(marks, 1)
    assert np.array_equal(decode_mask(encode_mask(inside)), inside)


def test_an_inverted_mask_is_refused_with_the_fix():
    with pytest.raises(Refusal, match="Invert it"):
        decode_mask(encode_mask(~np.pad(np.ones((20, 20), bool), 10)))


def test_a_close_up_that_fills_the_photo_and_touches_its_edges_is_not_taken_for_inverted():
    y, x = np.ogrid[-50:50, -50:50]
    inside = x**2 + y**2 < 53**2
    assert inside.mean() > 0.8
    assert np.array_equal(decode_mask(encode_mask(inside)), inside)


def test_a_picture_of_two_classes_is_not_silently_read_as_one_of_them():
    classes = np.zeros((80, 80), np.uint8)
    classes[10:70, 10:70], classes[30:50, 30:50] = 1, 2
    with pytest.raises(Refusal, match="several shades"):
        decode_mask(encode_png(classes))


def test_soft_edges_are_cut_at_half_strength():
    inside = np.pad(np.ones((30, 30), bool), 15)
    soft = cv2.blur(inside.astype(np.uint8) * 255, (5, 1))
    assert np.array_equal(decode_mask(encode_png(soft)), inside)


def test_an_outline_has_few_points_and_keeps_the_hole():
    y, x = np.ogrid[:1500, :2000]
    distance = np.hypot(x - 1100, y - 700)
    rings = outline(Mask.from_array((distance < 600) & (distance > 200)))
    radii = sorted(np.hypot(*(np.array(ring) - (1100, 700)).T).mean() for ring in rings)
    assert radii == pytest.approx([200, 600], abs=8)
    assert sum(map(len, rings)) < 100


def test_an_empty_mask_has_no_outline():
    assert outline(Mask.from_array(np.zeros((5, 5), bool))) == []


def test_an_outline_needs_no_room_for_the_photos_pixels(monkeypatch):
    monkeypatch.delattr(Mask, "to_array")
    (ring,) = outline(Mask(2560, 2560, (2560 * 1280, 2560 * 1280)))
    assert set(ring) == {(0, 1280), (2550, 1280), (2550, 2550), (0, 2550)}
