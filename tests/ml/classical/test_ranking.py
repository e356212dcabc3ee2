import numpy as np
import pytest
from sklearn.feature_selection import RFE
from sklearn.metrics import mutual_info_score
from sklearn.svm import SVC

from ml.classical.ranking import (
    Selector,
    discretize,
    information_gain,
    mrmr,
    mutual_information,
    svm_rfe,
)
from ml.classical.rows import Rows
from ml.classical.selection import select


@pytest.mark.parametrize("sizes", [(30, 20), (20, 8, 15, 20)])
def test_svm_rfe_ranks_as_scikit_learn_does(blobs, sizes):
    rows = blobs(sizes, width=20)
    theirs = RFE(SVC(kernel="linear"), n_features_to_select=1).fit(rows.values, rows.classes)
    assert svm_rfe(rows).tolist() == theirs.ranking_.argsort().tolist()


def test_mutual_information_is_scikit_learns_in_bits(blobs):
    levels = discretize(blobs((20, 20, 20), width=4).values)
    theirs = [[mutual_info_score(a, b) / np.log(2) for b in levels.T] for a in levels.T]
    assert mutual_information(levels, levels) == pytest.approx(np.array(theirs))


def test_bins_hold_equally_many_rows():
    assert discretize(np.arange(10.0)[:, None] ** 3).ravel().tolist() == [
        0,
        0,
        1,
        1,
        2,
        2,
        3,
        3,
        4,
        4,
    ]


def test_information_gain_takes_a_copy_second_and_mrmr_takes_what_is_new():
    classes = np.repeat(range(4), 8)
    high_bit, noise = classes // 2, np.tile([0, 1], 16)
    flawed_low_bit = classes % 2 ^ (np.arange(32) % 8 == 0)
    values = np.column_stack([noise, high_bit, high_bit, flawed_low_bit]).astype(float)
    rows = Rows(values, classes, classes.astype(str), 4)
    assert information_gain(rows).tolist() == [1, 2, 3, 0]
    assert mrmr(rows)[:2].tolist() == [1, 3]


def test_every_selector_keeps_the_features_that_tell_the_class(blobs):
    for selection in select(blobs((30, 30, 30, 30), width=20, signal=2), Selector, 0).values():
        assert set(selection.ranking[:3]) == {0, 1, 2}
        assert list(selection.outcomes) == [*range(1, 13), 16, 20]
        assert selection.size < 12
