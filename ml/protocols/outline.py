"""What a protocol says of itself before it runs. It needs neither torch nor scikit-learn."""

from collections.abc import Mapping
from dataclasses import dataclass

from ml.answers import Kind
from ml.evaluation.folds import Folding
from ml.messages import Message
from ml.recipes.contract import Budget

BOUNDING = "mask"
"""The name of the input that bounds what a protocol looks at, unless it is the one to be found."""
BUDGETS = {
    Budget.QUICK: Message("quick"),
    Budget.STANDARD: Message("standard"),
    Budget.FULL: Message("full"),
}


@dataclass(frozen=True, slots=True)
class Input:
    """A question that a protocol needs. `usual` is its key in the protocol's own template.

    A photo with no final label for an input is left out, unless the input is `optional` (the study
    need not have it) or `sparse` (the study must have it, but not on every photo).
    With `attribute`, a patient attribute serves as well as a question.
    """

    name: str
    kind: Kind
    about: Message
    usual: str
    optional: bool = False
    sparse: bool = False
    attribute: bool = False


@dataclass(frozen=True, slots=True)
class Role:
    """One of a paper's own classes, which an option of the target must play."""

    name: str
    about: Message
    usual: str


@dataclass(frozen=True, slots=True)
class Setting:
    """A choice that `--use` can make. Left unmade, the procedure makes it by budget."""

    name: str
    about: Message
    choices: tuple[str, ...]


@dataclass(frozen=True, slots=True)
class Plan:
    """A protocol at one budget. `cut` says what it spares against the paper's schedule.

    The seconds are CPU time on one core, for the whole run. `default` is the budget at which
    Glossa's default recipe joins the comparison.
    """

    folding: Folding
    seconds: float
    seconds_per_photo: float
    cut: Message | None = None
    default: Budget | None = Budget.QUICK

    def cpu_seconds(self, photos: int) -> float:
        return self.seconds + self.seconds_per_photo * photos


@dataclass(frozen=True, slots=True)
class Protocol:
    """The first input is the target: what the methods learn, and are scored on.

    `procedure` names the class that does the work, as "module:Class". `roles` are listed in the
    order that ordered options take without a mapping; with none, all options take part.
    `fewest_patients` per class is what inner folds need, where that is more than the outer ones.
    `deep` protocols train networks, and gain from a GPU.
    """

    name: str
    title: Message
    about: Message
    paper: str
    inputs: tuple[Input, ...]
    plans: Mapping[Budget, Plan]
    procedure: str
    roles: tuple[Role, ...] = ()
    settings: tuple[Setting, ...] = ()
    fewest_patients: int = 2
    deep: bool = False

    @property
    def target(self) -> Input:
        return self.inputs[0]
