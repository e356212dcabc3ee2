"""How long each network trains at each budget, and the grids that are searched."""

import math
from dataclasses import dataclass
from itertools import product

from ml.nn.schedule import Method, Pace, Schedule
from ml.recipes.contract import Budget

PAPER_DETECTOR = Schedule(50_000, 50, 1e-4, 1e-4, 5e-4, Method.SGD, Pace.CONSTANT, clip=None)
MOST_COPIES = 8


@dataclass(frozen=True, slots=True)
class Length:
    """So many passes over the photos, within limits on the steps."""

    epochs: int
    most_steps: float = math.inf
    fewest_steps: int = 60

    def steps(self, photos: int, batch: int) -> int:
        wanted = math.ceil(self.epochs * photos / batch)
        return int(min(max(wanted, self.fewest_steps), self.most_steps))


@dataclass(frozen=True, slots=True)
class Freezing:
    """Early layers keep their public weights, and their outputs are kept for about `kept` views."""

    kept: int

    def copies(self, photos: int) -> int:
        """Of each photo. None at all where nothing is frozen."""
        return min(math.ceil(self.kept / photos), MOST_COPIES)


UNFROZEN = Freezing(0)


@dataclass(frozen=True, slots=True)
class DetectorRegime:
    """With no `length`, the schedule is the paper's."""

    side: int
    freezing: Freezing
    length: Length | None

    def schedule(self, photos: int) -> Schedule:
        if self.length is None:
            return PAPER_DETECTOR
        return Schedule(self.length.steps(photos, 8), 8, rate=1e-3, backbone_rate=2e-4)


@dataclass(frozen=True, slots=True)
class Cell:
    """One combination of the settings that the paper searches for TongueNet."""

    rate: float
    weight_decay: float
    dropout: float
    batch: int


PAPER_CELL = Cell(rate=1e-4, weight_decay=0.1, dropout=0.2, batch=60)


@dataclass(frozen=True, slots=True)
class Course:
    """A network is trained once for each cell. With no patients to choose on, the first serves."""

    grid: tuple[Cell, ...]
    length: Length
    pace: Pace = Pace.FALLING
    freezing: Freezing = UNFROZEN

    def schedule(self, cell: Cell, photos: int) -> Schedule:
        steps = self.length.steps(photos, cell.batch)
        return Schedule(steps, cell.batch, cell.rate, cell.rate, cell.weight_decay, pace=self.pace)


@dataclass(frozen=True, slots=True)
class ClassifierRegime:
    """`stock` is for ResNet-18 and InceptionV3, and `joined` for the network on joined features."""

    side: int
    tonguenet: Course
    stock: Course
    joined: Length


def _grid(
    rates: list[float], decays: list[float], dropouts: list[float], batches: list[int]
) -> tuple[Cell, ...]:
    return tuple(Cell(*each) for each in product(rates, decays, dropouts, batches))


DETECTORS = {
    Budget.QUICK: DetectorRegime(192, Freezing(1200), Length(24, 600, fewest_steps=240)),
    Budget.STANDARD: DetectorRegime(300, Freezing(2400), Length(50, 2000, fewest_steps=400)),
    Budget.FULL: DetectorRegime(300, UNFROZEN, None),
}

_FINE_TUNING = (Cell(rate=5e-4, weight_decay=0.1, dropout=0.2, batch=16),)
CLASSIFIERS = {
    Budget.QUICK: ClassifierRegime(
        128,
        Course(_grid([3e-3], [0.1], [0.05, 0.2], [16]), Length(60, 900)),
        Course(_FINE_TUNING, Length(10, 150), freezing=Freezing(700)),
        Length(30, 200),
    ),
    Budget.STANDARD: ClassifierRegime(
        192,
        Course(_grid([3e-3, 1e-3], [0.1], [0.05, 0.2], [16]), Length(150, 4000)),
        Course(_FINE_TUNING, Length(20, 600), freezing=Freezing(2000)),
        Length(100, 1000),
    ),
    Budget.FULL: ClassifierRegime(
        300,
        Course(_grid([1e-4, 1e-3], [0.1, 0.01], [0.2, 0.05], [60, 30]), Length(500), Pace.CONSTANT),
        Course((PAPER_CELL,), Length(500), Pace.CONSTANT),
        Length(100),
    ),
}
