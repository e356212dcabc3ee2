from dataclasses import asdict

import numpy as np
import pytest
from safetensors.numpy import load, save
from sklearn.ensemble import GradientBoostingClassifier

from ml.classical.rows import Rows
from ml.fissures.trees import Boosting, Trees


@pytest.mark.parametrize("present", [[0, 1], [0, 1, 2], [0, 2]])
@pytest.mark.parametrize("setting", [Boosting(), Boosting(0.1, 8, 0.8, 2, 4)])
def test_saved_trees_give_the_probabilities_of_scikit_learn(present, setting):
    random = np.random.default_rng(0)
    classes = random.choice(present, 90)
    values = random.normal(size=(90, 5)) + classes[:, None]
    rows = Rows(values[:60], classes[:60], np.arange(60).astype(str), max(present) + 1)
    trees = Trees(**load(save(asdict(Trees.fit(rows, setting, seed=3)))))
    booster = GradientBoostingClassifier(**asdict(setting), random_state=3)
    expected = booster.fit(values[:60], classes[:60]).predict_proba(values[60:])
    np.testing.assert_allclose(trees.answer(values[60:]).probabilities[:, present], expected)
