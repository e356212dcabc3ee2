"""From the photo to the network's picture, and back."""

import numpy as np
import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st
from torch import nn

from ml.agreement.overlap import box_iou
from ml.answers import Box, Mask
from ml.dataset.samples import Sample
from ml.fissures.suppression import fissured_region, suppress
from ml.imaging.encode import encode_png
from ml.nn.letterbox import Letterbox
from ml.nn.views import FrozenViews, Pictures
from ml.nn.windows import Window


def photo(tongue, spot=None):
    """Gray, with a white spot, under a mask in the shape of the box `tongue`."""
    pixels, inside = np.full((240, 320, 3), 100, np.uint8), np.zeros((240, 320), bool)
    inside[Window.of(tongue).slices] = True
    if spot:
        pixels[Window.of(spot).slices] = 255
    return Sample("1", lambda: encode_png(pixels), within=Mask.from_array(inside))


def test_a_tongue_is_scaled_by_its_long_side_and_padded_black():
    picture = Letterbox.of(photo(Box(200, 20, 100, 200))).picture(300)
    assert (picture[:, 76:224] == 100).all()
    assert not picture[:, :74].any()
    assert not picture[:, 226:].any()


def test_the_region_fills_its_picture_and_with_none_the_whole_tongue_does():
    spot = Box(220, 60, 30, 30)
    tongue = Letterbox.of(photo(Box(200, 20, 100, 200), spot))
    assert (tongue.part(spot).picture(64) == 255).all()
    assert (tongue.part(fissured_region([(spot, 0.1)])).picture(64) == tongue.picture(64)).all()


@settings(derandomize=True, max_examples=15, deadline=None)
@given(st.integers(0, 100), st.integers(0, 40), st.integers(60, 220), st.integers(60, 200))
def test_a_box_on_the_picture_maps_back_to_its_place_in_the_photo(x, y, width, height):
    spot = Box(x + width // 5, y + height // 3, width // 2, height // 2)
    tongue = Letterbox.of(photo(Box(x, y, width, height), spot))
    rows, columns = np.nonzero(tongue.picture(300)[..., 0] > 177)
    seen = np.array([columns.min(), rows.min(), columns.max() + 1, rows.max() + 1]) / 150 - 1
    ((found, _),) = suppress(np.float32([[0.9, *seen]]), tongue.region)
    assert Window.of(found).on(Window.of(spot)) == pytest.approx((0, 0, 1, 1), abs=0.07)
    assert box_iou(found, spot) > 0.87


def test_a_box_is_suppressed_above_an_overlap_of_six_tenths_and_none_lies_in_the_padding():
    candidates = [
        [0.7, 0, 0, 0.5, 0.55],
        [0.9, 0, 0, 0.5, 1],
        [0.8, 0, 0, 0.5, 0.65],
        [0.6, -1, -1, -0.6, 0],
    ]
    kept = suppress(np.float32(candidates), Window(0, 0, 100, 200))
    assert [confidence for _, confidence in kept] == pytest.approx([0.9, 0.7])
    assert kept[0][0] == Box(50, 100, 50, 100)


def test_frozen_views_are_the_same_whichever_is_asked_for_first():
    pictures = Pictures(40, 8, "cpu")
    for index, picture in enumerate(np.random.default_rng(0).integers(256, size=(40, 8, 8, 3))):
        pictures[index] = picture.astype(np.uint8)
    fresh, used = (FrozenViews(pictures, nn.Identity(), copies=3, seed=1) for _ in range(2))
    used.draw(None, torch.arange(39, -1, -1))
    draws = []
    for views in (fresh, used):
        torch.manual_seed(2)
        draws.append((*views.draw(None, torch.arange(40)), torch.rand(1)))
    torch.testing.assert_close(*draws, rtol=0, atol=0)
