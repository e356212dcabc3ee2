from dataclasses import replace

import numpy as np

from ml.answers import Box, Boxes, Mask
from ml.selection.doubts import find_doubts
from ml.selection.drawings import DrawingLearner
from ml.selection.learner import deal_folds


def squares(count, label):
    """Photos of 8 by 8 patches, 10 pixels each, whose one feature shows a square."""
    corners = np.random.default_rng(0).integers(0, 5, (count, 2))
    grids = np.zeros((count, 8, 8), bool)
    for grid, (x, y) in zip(grids, corners, strict=True):
        grid[y : y + 3, x : x + 3] = True
    evidence = {
        "patches": grids.reshape(count, 64, 1).astype(float),
        "window": np.tile([0.0, 0, 80, 80], (count, 1)),
    }
    labels = [
        label(row, grid.repeat(10, 0).repeat(10, 1), Box(10 * x, 10 * y, 30, 30))
        for row, (grid, (x, y)) in enumerate(zip(grids, corners, strict=True))
    ]
    return DrawingLearner(evidence, labels, list(map(str, range(count))))


def test_a_choice_is_least_certain_near_the_border(two_colors):
    learner = two_colors(200)
    guesses = learner.guess(np.arange(100), np.arange(100, 200))
    distance = np.abs(learner.evidence["color"][100:, 0])
    assert np.median(distance[np.argsort(-guesses.uncertainty)[:10]]) < np.median(distance) / 4


def test_guesses_do_not_see_the_labels_of_the_photos_asked_about(two_colors):
    learner, known, asked = two_colors(60), np.arange(30), np.arange(30, 60)
    unlabeled = replace(learner, labels=[*learner.labels[:30], *[""] * 30])
    seen, unseen = learner.guess(known, asked), unlabeled.guess(known, asked)
    assert seen.options == unseen.options
    assert np.array_equal(seen.uncertainty, unseen.uncertainty)


def test_swapped_choices_are_doubted_and_no_others(two_colors):
    learner = two_colors(200, margin=2, swapped=[3, 40])
    doubts = find_doubts(learner)
    assert {doubt.row for doubt in doubts} == {3, 40}
    assert all(doubt.option != learner.labels[doubt.row] for doubt in doubts)


def test_the_only_label_of_an_option_is_not_doubted(two_colors):
    learner = two_colors(100, margin=2)
    assert find_doubts(replace(learner, labels=["purple", *learner.labels[1:]])) == []


def test_one_option_or_few_patients_give_no_doubts(two_colors):
    assert find_doubts(replace(two_colors(50), labels=["red"] * 50)) == []
    assert find_doubts(two_colors(200, photos_each=10, margin=2, swapped=[3])) == []


def test_an_inverted_mask_is_doubted():
    learner = squares(40, lambda row, inside, box: Mask.from_array(~inside if row == 7 else inside))
    assert [doubt.row for doubt in find_doubts(learner)] == [7]


def test_a_forgotten_box_is_doubted():
    learner = squares(40, lambda row, inside, box: Boxes(() if row == 5 else (box,)))
    assert [doubt.row for doubt in find_doubts(learner)] == [5]


def test_a_patients_photos_share_a_fold():
    folds = deal_folds([str(row // 3) for row in range(30)], np.random.default_rng(0))
    assert (folds.reshape(10, 3) == folds[::3, None]).all()
    assert np.bincount(folds).tolist() == [6] * 5
