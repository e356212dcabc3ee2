"""Classifiers of the joined features of G and L, each with its settings chosen on validation."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from enum import StrEnum
from typing import Any, Protocol

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from ml.classical.kernels import Kernel, Shape
from ml.classical.projection import Projection
from ml.classical.rows import Answers, Floats, Numbers, Rows
from ml.classical.svm import Setting, Svm
from ml.fissures.regimes import Length
from ml.fissures.trees import Boosting, Trees
from ml.nn.canvases import Deck
from ml.nn.loop import optimize
from ml.nn.schedule import Pace, Schedule
from ml.progress import Silent

BATCH = 60
LEAST_BELIEF = 1e-6


class Head(StrEnum):
    GBDT = "GBDT"
    SVM = "SVM"
    NETWORK = "BP"


@dataclass(frozen=True, slots=True)
class Margin:
    penalty: float = 15


@dataclass(frozen=True, slots=True)
class Layer:
    rate: float = 0.001
    weight_decay: float = 0.9
    hidden: int = 140


# A setting made with no arguments is the paper's. Its trees need 160 photos for a single split,
# so they do not come first, where they would serve a study that is too small to choose.
TREES = (
    Boosting(min_samples_leaf=2, min_samples_split=4),
    Boosting(min_samples_leaf=20, min_samples_split=40),
    Boosting(learning_rate=0.05, min_samples_leaf=20, min_samples_split=40),
    Boosting(),
)
MARGINS = (Margin(), Margin(1), Margin(0.1), Margin(0.01))
LAYERS = (Layer(), Layer(weight_decay=0.1), Layer(hidden=35), Layer(rate=0.01))
GRIDS: dict[Head, Sequence[Boosting | Margin | Layer]] = {
    Head.GBDT: TREES,
    Head.SVM: MARGINS,
    Head.NETWORK: LAYERS,
}


class Classifier(Protocol):
    def answer(self, values: Floats) -> Answers: ...


@dataclass(frozen=True, order=True, slots=True)
class Merit:
    """How a setting did on validation photos: by accuracy, and among equals by likelihood."""

    accuracy: float
    log_likelihood: float

    @classmethod
    def of(cls, answers: Answers, classes: Numbers) -> "Merit":
        if not len(classes):
            return cls(0, 0)
        beliefs = answers.probabilities[np.arange(len(classes)), classes].clip(LEAST_BELIEF)
        return cls(float(np.mean(answers.classes == classes)), float(np.log(beliefs).mean()))


def best_of(merits: Sequence[Merit]) -> int:
    """The first among equals."""
    return merits.index(max(merits))


def search(
    head: Head, train: Rows, validation: Rows, length: Length, seed: int
) -> tuple[Classifier, list[tuple[dict[str, Any], Merit]]]:
    """The best classifier of the head's grid, and each setting with its merit."""
    fitted = [_fit(setting, train, length, seed) for setting in GRIDS[head]]
    merits = [Merit.of(each.answer(validation.values), validation.classes) for each in fitted]
    return fitted[best_of(merits)], list(zip(map(asdict, GRIDS[head]), merits, strict=True))


def _fit(setting: Boosting | Margin | Layer, train: Rows, length: Length, seed: int) -> Classifier:
    match setting:
        case Boosting():
            return Trees.fit(train, setting, seed)
        case Margin(penalty):
            # Features that are nearly always zero would be blown up by any scaling.
            zeros = np.zeros(train.values.shape[1])
            unscaled = Projection(zeros, zeros, zeros + 1)
            return Svm.fit(unscaled, train, Setting(Kernel(Shape.LINEAR), penalty))
        case Layer():
            return OneLayer(train, setting, length, seed)


class OneLayer:
    """The paper's back-propagation network: one hidden layer. It is small, and stays on the CPU."""

    def __init__(self, train: Rows, setting: Layer, length: Length, seed: int) -> None:
        torch.manual_seed(seed)
        values, classes = torch.tensor(train.values).float(), torch.tensor(train.classes)
        self.network = nn.Sequential(
            nn.Linear(values.shape[1], setting.hidden),
            nn.ReLU(),
            nn.Linear(setting.hidden, train.count),
        )
        deck = Deck(len(train), "cpu")

        def loss(step: int, count: int) -> Tensor:
            chosen = deck.deal(count)
            return functional.cross_entropy(self.network(values[chosen]), classes[chosen])

        steps, rate = length.steps(len(train), BATCH), setting.rate
        schedule = Schedule(steps, BATCH, rate, rate, setting.weight_decay, pace=Pace.CONSTANT)
        optimize(self.network, loss, schedule, Silent())

    def answer(self, values: Floats) -> Answers:
        with torch.no_grad():
            logits = self.network(torch.tensor(values).float())
        return Answers.most_probable(logits.double().softmax(dim=1).numpy())
