"""The stock classifiers that the papers compare their SVMs with."""

import warnings
from enum import StrEnum

import numpy as np
from sklearn.exceptions import ConvergenceWarning
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.neural_network import MLPClassifier

from ml.classical.rows import Answers, Floats, Rows

NEIGHBORS = 5
HIDDEN_UNITS = 10
EPOCHS = 500


class Rival(StrEnum):
    KNN = "knn"
    NAIVE_BAYES = "naive-bayes"
    NETWORK = "network"


class FittedRival:
    def __init__(self, rival: Rival, train: Rows, seed: int) -> None:
        self._count = train.count
        self._estimator = {
            Rival.KNN: KNeighborsClassifier(min(NEIGHBORS, len(train))),
            Rival.NAIVE_BAYES: GaussianNB(),
            Rival.NETWORK: MLPClassifier(
                (HIDDEN_UNITS,),
                alpha=0.1,
                batch_size=min(32, len(train)),
                max_iter=EPOCHS,
                random_state=seed,
            ),
        }[rival]
        # Stopping after so many epochs is the network's schedule, and no fault.
        with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
            self._estimator.fit(train.values, train.classes)

    def answer(self, values: Floats) -> Answers:
        probabilities = np.zeros((len(values), self._count))
        probabilities[:, self._estimator.classes_] = self._estimator.predict_proba(values)
        return Answers.most_probable(probabilities)
