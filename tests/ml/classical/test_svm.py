from dataclasses import replace

import numpy as np
import pytest
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

from ml.classical.kernels import Kernel, Shape
from ml.classical.pairwise import couple, platt_slope
from ml.classical.projection import standardized
from ml.classical.rows import MOST_ROWS
from ml.classical.svm import Setting, Svm
from ml.classical.trials import Trials
from ml.messages import Refusal

THEIRS = {
    Kernel(Shape.LINEAR): {"kernel": "linear"},
    Kernel(Shape.RBF, 0.2): {"kernel": "rbf", "gamma": 0.2},
    Kernel(Shape.QUADRATIC, 0.2): {"kernel": "poly", "degree": 2, "gamma": 0.2, "coef0": 1},
    Kernel(Shape.CUBIC, 0.2): {"kernel": "poly", "degree": 3, "gamma": 0.2, "coef0": 1},
}


def reference(rows, **settings):
    machine = SVC(decision_function_shape="ovo", **settings)
    return make_pipeline(StandardScaler(), machine).fit(rows.values, rows.classes)


@pytest.mark.parametrize("kernel", THEIRS, ids=lambda kernel: kernel.shape.name)
@pytest.mark.parametrize("sizes", [(30, 12), (25, 6, 20, 15)])
@pytest.mark.parametrize("balanced", [False, True])
def test_it_decides_as_scikit_learn_does(blobs, kernel, sizes, balanced):
    train, unseen = blobs(sizes), blobs(sizes, seed=1).values
    ours = Svm.fit(*standardized(train), Setting(kernel, 2.0, balanced))
    theirs = reference(
        train, C=2.0, class_weight="balanced" if balanced else None, **THEIRS[kernel]
    )

    decisions = theirs.decision_function(unseen)
    expected = -decisions[:, None] if len(sizes) == 2 else decisions
    assert ours.decisions(unseen) == pytest.approx(expected, abs=1e-6)
    assert ours.answer(unseen).classes.tolist() == theirs.predict(unseen).tolist()


@pytest.mark.parametrize("sizes", [(0, 15, 10), (15, 0, 10, 12), (15, 10, 12, 0)])
def test_a_class_that_a_fold_lacks_is_never_the_answer(blobs, sizes):
    train, unseen = blobs(sizes), blobs((9,) * len(sizes), seed=1).values
    ours = Svm.fit(*standardized(train), Setting(Kernel(Shape.LINEAR)))
    expected = reference(train, kernel="linear").predict(unseen)
    assert ours.answer(unseen).classes.tolist() == expected.tolist()


def test_a_fold_of_one_class_answers_that_class(blobs):
    ours = Svm.fit(*standardized(blobs((0, 5, 0))), Setting(Kernel(Shape.RBF)))
    assert set(ours.answer(blobs((3, 3, 3)).values).classes) == {1}


def test_coupling_finds_the_probabilities_behind_consistent_odds():
    odds = np.array([[0.5 / 0.3, 0.5 / 0.2, 0.3 / 0.2]])
    assert couple(np.log(odds), 3)[0] == pytest.approx([0.5, 0.3, 0.2])


def test_decisions_that_are_right_four_times_in_five_get_odds_of_four_to_one():
    assert np.exp(platt_slope(np.repeat([1.0, -1.0], [800, 200]))) == pytest.approx(4, rel=0.06)


def test_inner_folds_keep_a_patient_together(blobs):
    rows = blobs((30, 30))
    rows = replace(
        rows, patients=np.char.add(rows.classes.astype(str), (np.arange(60) % 9).astype(str))
    )
    folds = Trials.of(rows, standardized, 3, seed=0).folds
    assert sum(len(held) for _, held in folds) == 60
    assert all(not set(train.patients) & set(held.patients) for train, held in folds)


def test_more_rows_than_a_kernel_can_hold_are_refused(blobs):
    with pytest.raises(Refusal, match="4000 photos at most"):
        Trials.of(blobs((MOST_ROWS, 1)), standardized, 3, seed=0)
