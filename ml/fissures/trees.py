"""Gradient-boosted decision trees: grown by scikit-learn, and kept as plain arrays."""

from dataclasses import asdict, dataclass, replace
from typing import Self

import numpy as np
from scipy.special import softmax

from ml.classical.rows import Answers, Floats, Numbers, Rows

LEAF = -1


@dataclass(frozen=True, slots=True)
class Boosting:
    """In scikit-learn's names, as the paper gives them."""

    learning_rate: float = 0.2
    n_estimators: int = 40
    subsample: float = 0.8
    min_samples_leaf: int = 80
    min_samples_split: int = 100


@dataclass(frozen=True, slots=True)
class Trees:
    """The nodes of all trees in one list. A leaf adds its row of `scores` to the classes' logits.

    A row of values goes to a node's first child where its `feature` is at most the `threshold`.
    """

    roots: Numbers
    feature: Numbers
    threshold: Floats
    children: Numbers
    scores: Floats
    prior: Floats

    @classmethod
    def fit(cls, train: Rows, setting: Boosting, seed: int) -> Self:
        from sklearn.ensemble import GradientBoostingClassifier

        booster = GradientBoostingClassifier(**asdict(setting), random_state=seed)
        booster.fit(train.values, train.classes)
        # Two classes need one tree a round, which speaks for the second against a logit of 0.
        spoken_for = np.eye(train.count)[booster.classes_[-booster.n_trees_per_iteration_ :]]
        trees = [each.tree_ for each in booster.estimators_.flat]
        roots = np.cumsum([0, *(tree.node_count for tree in trees[:-1])])
        children = [np.column_stack([each.children_left, each.children_right]) for each in trees]
        scores = [
            setting.learning_rate * tree.value[:, 0] * spoken_for[number % len(spoken_for)]
            for number, tree in enumerate(trees)
        ]
        grown = cls(
            roots,
            np.concatenate([tree.feature for tree in trees]).clip(0),
            np.concatenate([tree.threshold for tree in trees]),
            np.vstack(
                [
                    np.where(own == LEAF, LEAF, own + root)
                    for own, root in zip(children, roots, strict=True)
                ]
            ),
            np.vstack(scores),
            np.zeros(train.count),
        )
        first = train.values[:1]
        prior = booster.decision_function(first).ravel() @ spoken_for - grown._logits(first)[0]
        return replace(grown, prior=np.where(train.sizes > 0, prior, -np.inf))

    def answer(self, values: Floats) -> Answers:
        return Answers.most_probable(softmax(self._logits(values), axis=1))

    def _logits(self, values: Floats) -> Floats:
        # The thresholds lie between 32-bit values.
        rounded = values.astype(np.float32)
        nodes = np.tile(self.roots, (len(values), 1))
        while (inner := self.children[nodes, 0] != LEAF).any():
            above = np.take_along_axis(rounded, self.feature[nodes], 1) > self.threshold[nodes]
            nodes = np.where(inner, self.children[nodes, above.astype(np.intp)], nodes)
        logits: Floats = self.prior + self.scores[nodes].sum(axis=1)
        return logits
