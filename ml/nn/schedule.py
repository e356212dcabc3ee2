"""How long and how fast a network learns. It needs no torch, so any module can name one."""

from dataclasses import dataclass
from enum import StrEnum

WARM_UP = 0.05


class Method(StrEnum):
    """Adam and SGD (with momentum 0.9) add the weight decay to the loss, as the papers do."""

    ADAMW = "adamw"
    ADAM = "adam"
    SGD = "sgd"


class Pace(StrEnum):
    """How the learning rate moves. `STEPPED` takes a tenth after 2/3 and again after 5/6."""

    FALLING = "falling"
    CONSTANT = "constant"
    STEPPED = "stepped"

    def at(self, done: float) -> float:
        match self:
            case Pace.FALLING:
                return min((done + 0.005) / WARM_UP, (1 - done) / (1 - WARM_UP))
            case Pace.CONSTANT:
                return 1.0
            case Pace.STEPPED:
                return 0.1 ** ((done >= 2 / 3) + (done >= 5 / 6))


@dataclass(frozen=True, slots=True)
class Schedule:
    """Counted in steps, never in seconds, so that a seed gives one model on a busy machine too.

    Parameters under `network.backbone` learn at `backbone_rate`, and the others at `rate`.
    Gradients are shortened to the length `clip`, where there is one.
    """

    steps: int
    batch: int
    rate: float
    backbone_rate: float
    weight_decay: float = 0.02
    method: Method = Method.ADAMW
    pace: Pace = Pace.FALLING
    clip: float | None = 1.0
