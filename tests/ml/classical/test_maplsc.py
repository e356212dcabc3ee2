import numpy as np
import pytest

from ml.classical.maplsc import Maplsc
from ml.classical.rows import Rows


def on_a_line(*classes):
    numbers = np.repeat(range(len(classes)), [len(each) for each in classes])
    return Rows(np.concatenate(classes)[:, None] * 1.0, numbers, numbers.astype(str), len(classes))


@pytest.mark.parametrize("copies", [1, 20])
def test_the_cut_divides_the_gap_by_the_spreads_whatever_the_sizes(copies):
    # Means 0 and 12 with deviations 1 and 3: the cut is three deviations from each.
    model = Maplsc.fit(on_a_line([-1, 1] * copies, [9, 15]))
    assert model.answer(np.array([[3.0]])).probabilities[0] == pytest.approx([0.5, 0.5])
    assert model.answer(np.array([[2.9], [3.1]])).classes.tolist() == [0, 1]


def test_it_finds_a_rare_class_among_common_ones(blobs):
    model, unseen = Maplsc.fit(blobs((80, 8, 60, 80), signal=3)), blobs((50,) * 4, signal=3, seed=1)
    right = model.answer(unseen.values).classes == unseen.classes
    assert min(right[unseen.classes == each].mean() for each in range(4)) > 0.85


def test_a_class_of_one_row_or_none_still_gives_probabilities():
    answers = Maplsc.fit(on_a_line([0, 1, 2], [9], [])).answer(np.array([[0.0], [10.0]]))
    assert answers.classes.tolist() == [0, 1]
    assert answers.probabilities.sum(axis=1) == pytest.approx(1)
