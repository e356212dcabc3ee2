"""One trained network, answered three ways."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from sklearn.decomposition import PCA
from sklearn.ensemble import RandomForestClassifier

from ml.classical.rows import Floats, Numbers
from ml.messages import Diverged
from ml.protocols.color_cnn.grid import Head
from ml.recipes.center_loss import fit_svm

TREES = 100
LEAST_BELIEF = 1e-3


@dataclass(frozen=True, slots=True)
class Seen:
    """What the network makes of some photos: its own probabilities, and its features."""

    softmax: Floats
    features: Floats


def answer(
    features: Floats, classes: Numbers, checked: Seen, truth: Numbers, scored: Seen, seed: int
) -> dict[str, Any]:
    """Fit the heads to the training pictures' `features` and `classes`.

    Gives each head's probabilities for the `scored` photos, and its accuracy and log loss on the
    `checked` ones, whose classes are `truth`.
    """
    unseen = np.concatenate([checked.features, scored.features])
    if not (np.isfinite(features).all() and np.isfinite(unseen).all()):
        raise Diverged("The network's features are no longer numbers.")
    softmax = np.concatenate([checked.softmax, scored.softmax])
    forest = RandomForestClassifier(TREES, random_state=seed).fit(features, classes)
    votes = np.zeros_like(softmax)
    votes[:, forest.classes_] = forest.predict_proba(unseen)
    svm = fit_svm(features, classes, softmax.shape[1]).answer(unseen).probabilities

    values: dict[str, Any] = {}
    for head, beliefs in {Head.SOFTMAX: softmax, Head.SVM: svm, Head.FOREST: votes}.items():
        on_checked, values[head] = np.split(beliefs, [len(truth)])
        in_truth = on_checked[np.arange(len(truth)), truth].clip(LEAST_BELIEF)
        accuracy = np.mean(on_checked.argmax(axis=1) == truth)
        values[f"validation.{head}"] = [accuracy, -np.log(in_truth).mean()]
    return values


def flatten(features: Floats, scored: Floats) -> tuple[Floats, Floats]:
    """Both on the two axes along which the training pictures' `features` spread most."""
    # Features that have all shrunk to one point have no variance to share out.
    with np.errstate(invalid="ignore"):
        axes = PCA(2, svd_solver="full").fit(features)
    return axes.transform(features), axes.transform(scored)
