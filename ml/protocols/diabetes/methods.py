"""The classifiers that the diabetes protocol compares."""

from dataclasses import dataclass

from ml.classical.genetic_svm import Inputs
from ml.classical.rivals import Rival
from ml.messages import Message


@dataclass(frozen=True, slots=True)
class Method:
    """With no `rival` it is the genetic SVM. With no `photo` it has sex, age and BMI alone."""

    key: str
    name: Message
    inputs: Inputs = Inputs.REDUCED
    rival: Rival | None = None
    photo: bool = True


PAPERS = Method("genetic-reduced", Message("Genetic SVM, scaled with PCA"))
SCALED = Method("genetic-scaled", Message("Genetic SVM, scaled"), Inputs.SCALED)
RAW = Method("genetic-raw", Message("Genetic SVM, raw"), Inputs.RAW)
RIVALS = (
    Method("knn", Message("kNN"), rival=Rival.KNN),
    Method("naive-bayes", Message("Naive Bayes"), rival=Rival.NAIVE_BAYES),
    Method("network", Message("Neural network"), rival=Rival.NETWORK),
)
# PCA could drop one of three inputs, and a weaker baseline would flatter the photo.
WITHOUT_PHOTO = Method(
    "without-photo", Message("Genetic SVM, without the photo"), Inputs.SCALED, photo=False
)
