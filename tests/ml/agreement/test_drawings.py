import numpy as np
import pytest

from ml.agreement.consensus import Rule
from ml.agreement.drawings import Overlap, compare, drawing_agreement
from ml.answers import Box, Boxes, Mask


def test_masks_and_boxes_of_the_same_shape_overlap_alike():
    masks = compare(Rule(2, 3), Mask(20, 1, (0, 10, 10)), Mask(20, 1, (2, 10, 8)))
    boxes = compare(Rule(2, 3), Boxes((Box(0, 0, 10, 1),)), Boxes((Box(2, 0, 10, 1),)))
    for overlap in masks, boxes:
        assert (overlap.dice, overlap.iou) == pytest.approx((16 / 20, 8 / 12))
    assert (masks.agreed, boxes.agreed) == (False, True)


def test_a_photo_with_more_readers_weighs_no_more():
    overlaps = [Overlap(0.9, 0.8, True)] * 3 + [Overlap(0.5, 0.4, False)]
    photos = np.array([1, 1, 1, 2])
    result = drawing_agreement(overlaps, photos, photos)
    assert result.dice.estimate.value == pytest.approx(0.7)
    assert result.iou.estimate.value == pytest.approx(0.6)
    assert (result.items, result.percent_agreement.estimate.value) == (2, 0.5)
    assert result.drawn_dice is None


def test_photos_with_nothing_to_draw_do_not_hide_poor_outlines():
    overlaps = [compare(Rule(2, 3), Boxes(()), Boxes(()))] * 8 + [Overlap(0.3, 0.2, False)] * 2
    result = drawing_agreement(overlaps, np.arange(10), np.arange(10))
    assert result.iou.estimate.value == pytest.approx(0.84)
    assert result.drawn_iou.estimate.value == pytest.approx(0.2)
