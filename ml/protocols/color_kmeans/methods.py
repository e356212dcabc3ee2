"""The classifiers that color-kmeans compares, on one fold."""

import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from enum import StrEnum
from functools import partial

from ml.classical.kernels import Shape
from ml.classical.projection import standardized
from ml.classical.rivals import FittedRival, Rival
from ml.classical.rows import Answers, Floats, Rows
from ml.classical.svm import Svm
from ml.classical.two_stage import tune
from ml.messages import Message

KERNELS = {
    Shape.LINEAR: Message("Linear SVM"),
    Shape.RBF: Message("RBF SVM"),
    Shape.QUADRATIC: Message("Quadratic SVM"),
    Shape.CUBIC: Message("Polynomial SVM"),
}


class Evidence(StrEnum):
    IDENTIFIERS = "identifiers"
    PIXELS = "pixels"


@dataclass(frozen=True, slots=True)
class Method:
    """A classifier for stage 1. With no `shape` it is the neural network."""

    evidence: Evidence
    shape: Shape | None

    @property
    def key(self) -> str:
        return f"{self.evidence}-{'network' if self.shape is None else self.shape.name.lower()}"

    @property
    def name(self) -> Message:
        learner = Message("Neural network") if self.shape is None else KERNELS[self.shape]
        if self.evidence is Evidence.PIXELS:
            return Message("{learner} on raw pixels", learner=learner)
        return Message("{learner} on identifiers", learner=learner)


METHODS = (
    *(Method(evidence, shape) for evidence in Evidence for shape in KERNELS),
    Method(Evidence.PIXELS, None),
)
PAPERS = METHODS[0]
AS_PUBLISHED = f"{PAPERS.key}-published"
ARMS = {method.key: method.name for method in METHODS} | {
    AS_PUBLISHED: Message("{method}, published ranges", method=PAPERS.name)
}
"""Both stages together, by key. All but the last refit stage 2."""


@dataclass(frozen=True, slots=True)
class Rule:
    """A way to do stage 2."""

    key: str
    name: Message
    refitted: bool
    with_lightness: bool


RULES = (
    Rule("published-ab", Message("a and b, as published"), False, False),
    Rule("published-lab", Message("L, a and b, as published"), False, True),
    Rule("refitted-ab", Message("a and b, refitted"), True, False),
    Rule("refitted-lab", Message("L, a and b, refitted"), True, True),
)


@dataclass(frozen=True, slots=True)
class Cost:
    """The seconds are CPU time: to fit with the chosen C, and to answer for one photo."""

    support_vectors: int
    fit_seconds: float
    answer_seconds: float


@dataclass(frozen=True, slots=True)
class FirstStage:
    answers: Answers
    cost: Cost


def first_stages(
    evidence: Evidence, train: Rows, held: Floats, seed: int
) -> Mapping[Method, FirstStage]:
    """Every method that goes by this evidence. `train` has the two reds as one class."""
    projection, scores = standardized(train)
    found = {
        Method(evidence, setting.kernel.shape): _timed(
            partial(Svm.fit, projection, scores, setting, slope), held
        )
        for setting, slope in tune(train, list(KERNELS), seed)
    }
    if (network := Method(evidence, None)) in METHODS:
        found[network] = _timed(partial(FittedRival, Rival.NETWORK, scores, seed), projection(held))
    return found


def _timed(fit: Callable[[], Svm | FittedRival], held: Floats) -> FirstStage:
    start = time.process_time()
    learner = fit()
    fitted = time.process_time()
    answers = learner.answer(held)
    each = (time.process_time() - fitted) / len(held)
    vectors = len(learner.vectors) if isinstance(learner, Svm) else 0
    return FirstStage(answers, Cost(vectors, fitted - start, each))
