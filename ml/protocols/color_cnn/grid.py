"""Everything that is trained, and how a method's answers are picked from it."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from enum import StrEnum
from itertools import product

from ml.classical.rows import Floats
from ml.messages import Message
from ml.nn.weights import ALEXNET, DENSENET_121, RESNET_18, VGG_16
from ml.protocols.units import Results, Values

LAMBDAS = (0.0001, 0.001, 0.01, 0.1, 1.0)
SIZES = (100, 85, 65)
"""Percent of the largest subset. The paper has 600, 510 and 390 pictures of each class."""


@dataclass(frozen=True, slots=True)
class Stock:
    key: str
    name: str
    weights: str


NETWORKS = (
    Stock("alexnet", "AlexNet", ALEXNET),
    Stock("vgg-16", "VGG-16", VGG_16),
    Stock("resnet-18", "ResNet-18", RESNET_18),
    Stock("densenet-121", "DenseNet-121", DENSENET_121),
)


class Head(StrEnum):
    SOFTMAX = "softmax"
    SVM = "svm"
    FOREST = "forest"


HEADS = {
    Head.SOFTMAX: Message("softmax"),
    Head.SVM: Message("SVM"),
    Head.FOREST: Message("random forest"),
}


@dataclass(frozen=True, slots=True)
class Variant:
    """In each fold, validation patients choose among its `lambdas`."""

    key: str
    name: Message
    masked: bool
    lambdas: tuple[float, ...]


PLAIN = Variant("plain", Message("plain"), False, (0.0,))
MASKED = Variant("masked", Message("masked"), True, (0.0,))
CENTERED = Variant("center-loss", Message("center loss"), False, LAMBDAS)
BOTH = Variant("masked-center-loss", Message("masked + center loss"), True, LAMBDAS)
VARIANTS = (PLAIN, MASKED, CENTERED, BOTH)


@dataclass(frozen=True, slots=True)
class Cell:
    """One training, which serves all three heads. `weight` is λ."""

    network: Stock
    masked: bool
    size: int
    weight: float
    fold: int

    @property
    def unit(self) -> str:
        picture = "masked" if self.masked else "whole"
        return f"{self.network.key}/{picture}/{self.size}/{self.weight:g}/{self.fold}"


@dataclass(frozen=True, slots=True)
class Method:
    network: Stock
    variant: Variant
    head: Head
    size: int = SIZES[0]

    @property
    def key(self) -> str:
        return f"{self.network.key}/{self.variant.key}/{self.head}"

    def cells(self, fold: int) -> list[Cell]:
        masked = self.variant.masked
        return [Cell(self.network, masked, self.size, each, fold) for each in self.variant.lambdas]


CONTENDERS = [Method(*each) for each in product(NETWORKS, (PLAIN, BOTH), Head)]
"""The rows of the paper's main table, on the largest subset."""


def all_cells(folds: int) -> list[Cell]:
    """Network by network, so that a worker needs only one in memory."""
    axes = NETWORKS, (True, False), SIZES, (0.0, *LAMBDAS), range(folds)
    return [Cell(*each) for each in product(*axes)]


class Grid:
    """The results of some cells. One that diverged has none."""

    def __init__(self, results: Results, cells: Iterable[Cell], folds: int) -> None:
        found = ((cell, results.get(cell.unit)) for cell in cells)
        self._values = {cell: values for cell, values in found if values}
        self._folds = range(folds)

    def __getitem__(self, cell: Cell) -> Values:
        return self._values[cell]

    def chosen(self, method: Method) -> list[Cell]:
        """Each fold's best cell on its validation patients. Empty if a whole fold diverged."""

        def merit(cell: Cell) -> tuple[float, float]:
            accuracy, loss = self[cell][f"validation.{method.head}"]
            return accuracy, -loss

        finished = [
            [cell for cell in method.cells(fold) if cell in self._values] for fold in self._folds
        ]
        return [max(cells, key=merit) for cells in finished] if all(finished) else []

    def beliefs(self, method: Method) -> Sequence[Floats]:
        """For each fold, the (photos, options) probabilities of the photos that it held out."""
        return [self[cell][method.head] for cell in self.chosen(method)]
