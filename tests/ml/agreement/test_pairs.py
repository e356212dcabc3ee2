import numpy as np
import pytest
from sklearn.metrics import accuracy_score, cohen_kappa_score

from ml.agreement.pairs import between_readers, pair_agreement, self_agreement
from ml.agreement.ratings import Ratings


@pytest.mark.parametrize("seed", range(5))
def test_kappas_are_those_of_scikit_learn(seed):
    random = np.random.default_rng(seed)
    first = random.choice([0, 1, 3, 4], 60)
    second = np.where(random.random(60) < 0.6, first, random.choice([0, 1, 3], 60))
    pair = pair_agreement(first, second, np.arange(60), 5, ordered=True)
    assert pair.percent_agreement.estimate.value == pytest.approx(accuracy_score(first, second))
    kappas = {
        None: pair.cohen_kappa,
        "linear": pair.linear_kappa,
        "quadratic": pair.quadratic_kappa,
    }
    for weights, figure in kappas.items():
        expected = cohen_kappa_score(first, second, labels=range(5), weights=weights)
        assert figure.estimate.value == pytest.approx(expected)


def test_a_pair_is_compared_only_on_the_items_that_both_read():
    rows = ["1xa", "2xb", "3xa", "3yb", "2yb", "4ya", "5za"]
    pairs = between_readers(Ratings.from_rows(map(tuple, rows)))
    assert list(pairs) == [("x", "y")]
    assert pairs["x", "y"].items == 2
    assert pairs["x", "y"].percent_agreement.estimate.value == 0.5
    assert pairs["x", "y"].linear_kappa is None


def test_self_agreement_compares_each_repeat_with_the_first_reading(raters):
    rows = raters("anesthesia")
    own = np.array([answer for _, reader, answer in rows if reader == "1"]).reshape(45, 3)
    ((reader, result),) = self_agreement(Ratings.from_rows(rows)).items()
    expected = cohen_kappa_score(own[:, 0].repeat(2), own[:, 1:].ravel())
    assert (reader, result.items, result.cohen_kappa.estimate.n) == ("1", 90, 45)
    assert result.cohen_kappa.estimate.value == pytest.approx(expected)
