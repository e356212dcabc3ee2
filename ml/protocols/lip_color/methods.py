"""The selections and classifiers that lip-color compares, on one fold."""

from collections.abc import Mapping
from dataclasses import dataclass
from enum import StrEnum

import numpy as np

from ml.classical.maplsc import Maplsc
from ml.classical.projection import standardized
from ml.classical.ranking import Selector
from ml.classical.rivals import FittedRival, Rival
from ml.classical.rows import Answers, Floats, Rows
from ml.classical.selection import Selection, polynomial, select
from ml.classical.svm import Svm
from ml.messages import Message


class Classifier(StrEnum):
    SVM = "svm"
    WEIGHTED_SVM = "weighted-svm"
    MAPLSC = "maplsc"
    NAIVE_BAYES = "naive-bayes"
    KNN = "knn"


CLASSIFIERS: Mapping[Classifier, Message] = {
    Classifier.SVM: Message("SVM"),
    Classifier.WEIGHTED_SVM: Message("Weighted SVM"),
    Classifier.MAPLSC: Message("MAPLSC"),
    Classifier.NAIVE_BAYES: Message("Naive Bayes"),
    Classifier.KNN: Message("kNN"),
}
SELECTIONS: Mapping[Selector | None, Message] = {
    Selector.SVM_RFE: Message("SVM-RFE"),
    Selector.MRMR: Message("mRMR"),
    Selector.INFORMATION_GAIN: Message("Information gain"),
    None: Message("All 84 features"),
}


@dataclass(frozen=True, slots=True)
class Method:
    """With no `selector`, the classifier gets every feature."""

    selector: Selector | None
    classifier: Classifier

    @property
    def key(self) -> str:
        return f"{self.classifier}-{self.selector or 'all'}"

    @property
    def name(self) -> Message:
        return Message(
            "{classifier} ({selection})",
            classifier=CLASSIFIERS[self.classifier],
            selection=SELECTIONS[self.selector],
        )


METHODS = tuple(Method(selector, each) for selector in SELECTIONS for each in Classifier)


@dataclass(frozen=True, slots=True)
class Comparison:
    answers: Mapping[Method, Answers]
    selections: Mapping[Selector, Selection]


def compare(train: Rows, held: Floats, seed: int) -> Comparison:
    """As in the paper, the plain SVM chooses the number of features for all five classifiers."""
    selections = select(train, Selector, seed)
    standardizing, _ = standardized(train)
    answers = {}
    for selector in SELECTIONS:
        columns = selections[selector].columns if selector else np.arange(held.shape[1])
        projection = standardizing.keeping(columns)
        kept = projection.of(train)
        slope = selections[selector or Selector.SVM_RFE].outcomes[len(columns)].slope
        for classifier in Classifier:
            match classifier:
                case Classifier.SVM | Classifier.WEIGHTED_SVM:
                    setting = polynomial(len(columns), classifier is Classifier.WEIGHTED_SVM)
                    found = Svm.fit(projection, kept, setting, slope).answer(held)
                case Classifier.MAPLSC:
                    found = Maplsc.fit(kept).answer(projection(held))
                case _:
                    found = FittedRival(Rival(classifier), kept, seed).answer(projection(held))
            answers[Method(selector, classifier)] = found
    return Comparison(answers, selections)
