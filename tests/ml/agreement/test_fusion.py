import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis.extra.numpy import arrays
from scipy.ndimage import distance_transform_edt

from ml.agreement.consensus import Rule
from ml.agreement.fusion import fuse_boxes, fuse_masks, patches, suggest
from ml.agreement.staple import staple
from ml.answers import Box, Boxes, CannotAssess, Choice, Mask


def disk(x, y, radius):
    rows, columns = np.mgrid[:40, :50]
    return (columns - x) ** 2 + (rows - y) ** 2 <= radius**2


def fused(*pictures):
    return fuse_masks([Mask.from_array(picture) for picture in pictures])


FOUR_DISKS = [disk(25, 20, 12), disk(26, 20, 13), disk(22, 18, 10), disk(29, 23, 15)]


@pytest.mark.parametrize("count", [1, 2, 3, 4])
def test_identical_masks_come_back_pixel_for_pixel(count):
    speckled = np.random.default_rng(0).random((40, 50)) < 0.5
    assert fused(*[speckled] * count) == Mask.from_array(speckled)


@pytest.mark.parametrize("center", [(25, 20), (2, 3)], ids=["in the middle", "at the edge"])
def test_two_masks_fuse_as_scipy_measures_distance_on_the_whole_photo(center):
    a, b = disk(*center, 9) & ~disk(*center, 2), disk(center[0] + 2, center[1], 14)
    depth = sum(distance_transform_edt(m) - distance_transform_edt(~m) for m in (a, b))
    assert fused(a, b) == Mask.from_array(depth > 1e-4)


@settings(derandomize=True, max_examples=40, deadline=None)
@given(arrays(bool, (2, 4, 6)))
def test_two_masks_keep_what_both_marked_and_add_nothing(pictures):
    result = fused(*pictures).to_array()
    assert result[pictures.all(axis=0)].all()
    assert not result[~pictures.any(axis=0)].any()


@settings(derandomize=True, max_examples=40, deadline=None)
@given(arrays(bool, (3, 4, 6)))
def test_three_masks_fuse_by_majority(pictures):
    assert fused(*pictures) == Mask.from_array(pictures.sum(axis=0) >= 2)


@settings(derandomize=True, max_examples=40, deadline=None)
@given(arrays(bool, (4, 4, 6)))
def test_staple_never_overrules_a_majority(pictures):
    votes = pictures.sum(axis=0)
    assert (fused(*pictures).to_array() == (votes > 2))[votes != 2].all()


def test_an_even_split_goes_to_the_more_reliable_readers():
    true, stray = disk(25, 20, 12), disk(4, 4, 3)
    noise = np.random.default_rng(0).random((2, 40, 50)) < 0.2
    result = fused(true, true, (true ^ noise[0]) | stray, (true ^ noise[1]) | stray)
    assert result == Mask.from_array(true)


def test_staple_matches_itk():
    """The values are those of SimpleITK 2.6.0's STAPLEImageFilter on the same four pictures."""
    votes, areas = patches([Mask.from_array(picture) for picture in FOUR_DISKS])
    fit = staple(votes, areas)
    assert fit.sensitivity == pytest.approx([0.856024, 1.0, 0.575875, 0.931693], abs=1e-5)
    assert fit.specificity == pytest.approx([1.0, 0.990687, 0.986312, 0.845762], abs=1e-5)
    assert fit.inside @ areas == pytest.approx(515.1724, abs=1e-3)
    assert areas[fit.inside > 0.5].sum() == 519


def test_boxes_fuse_at_their_median_corners_and_a_lone_box_is_dropped():
    readings = [
        Boxes((Box(0, 0, 20, 20), Box(100, 100, 10, 10))),
        Boxes((Box(101, 100, 11, 10), Box(2, 1, 20, 22))),
        Boxes((Box(1, 3, 24, 18), Box(60, 60, 5, 5))),
    ]
    assert fuse_boxes(readings, 2, 0.5) == Boxes((Box(1, 1, 21, 20), Box(100.5, 100, 10.5, 10)))


def test_a_suggestion_is_the_leading_option_and_never_one_side_of_a_tie():
    red, pale = Choice("red"), Choice("pale")
    assert suggest(Rule(3, 3), [red, pale, red]) == red
    assert suggest(Rule(2, 3), [red, pale, CannotAssess()]) is None
    assert suggest(Rule(2, 3), [CannotAssess()]) is None


def test_a_suggestion_joins_boxes_that_overlap_too_little_to_agree():
    readings = [Boxes((Box(0, 0, 10, 10),)), Boxes((Box(4, 0, 10, 10),)), CannotAssess()]
    assert suggest(Rule(2, 3), readings) == Boxes((Box(2, 0, 10, 10),))


def test_masks_in_different_places_suggest_one_of_them():
    masks = [Mask.from_array(disk(x, 20, 5)) for x in (8, 25, 42)]
    assert suggest(Rule(2, 3), masks) in masks
