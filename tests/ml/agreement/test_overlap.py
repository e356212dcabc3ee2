import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis.extra.numpy import arrays
from sklearn.metrics import f1_score, jaccard_score

from ml.agreement.consensus import Rule
from ml.agreement.drawings import compare
from ml.agreement.overlap import box_iou, dice, match_boxes, similarity
from ml.answers import Box, Boxes, CannotAssess, Choice, Mask


@settings(derandomize=True, max_examples=60, deadline=None)
@given(arrays(bool, (2, 5, 7)))
def test_overlap_from_runs_is_what_scikit_learn_counts_on_pixels(pictures):
    a, b = map(Mask.from_array, pictures)
    pixels = pictures.reshape(2, -1)
    assert dice(a, b) == pytest.approx(f1_score(*pixels, zero_division=1))
    assert compare(Rule(1, 1), a, b).iou == pytest.approx(jaccard_score(*pixels, zero_division=1))


def test_masks_of_different_sizes_cannot_be_compared():
    with pytest.raises(ValueError, match="one size"):
        dice(Mask.from_array(np.ones((2, 3), bool)), Mask.from_array(np.ones((3, 2), bool)))


def test_box_iou_is_shared_area_over_union():
    assert box_iou(Box(0, 0, 10, 10), Box(5, 5, 10, 10)) == pytest.approx(25 / 175)
    assert box_iou(Box(0, 0, 10, 10), Box(20, 20, 10, 10)) == 0


def test_matching_gives_up_the_closest_pair_to_pair_every_box():
    a = [Box(0, 0, 10, 10), Box(3, 0, 10, 10)]
    b = [Box(0, 0, 10, 10), Box(-3, 0, 10, 10)]
    assert match_boxes(a, b, min_iou=0.5) == [(0, 1), (1, 0)]


def test_a_box_that_only_one_reader_drew_scores_zero():
    box = Box(0, 0, 10, 10)
    assert similarity(Boxes((box,)), Boxes((Box(50, 50, 5, 5), box))) == 0.5
    assert similarity(Boxes((box,)), Boxes(())) == 0
    assert similarity(Boxes(()), Boxes(())) == 1


def test_other_answers_are_the_same_or_not():
    assert similarity(Choice("red"), Choice("red")) == 1
    assert similarity(Choice("red"), Choice("pale")) == 0
    assert similarity(CannotAssess("dark"), CannotAssess("blurred")) == 1
    assert similarity(CannotAssess(), Boxes(())) == 0
