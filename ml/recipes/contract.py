"""What every recipe is given, and what it gives back."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from pathlib import Path
from typing import Any, Self

from ml.dataset.manifest import Target
from ml.dataset.samples import Example, Prediction, Sample
from ml.progress import Progress, Silent, Stage, reading


class Budget(StrEnum):
    QUICK = "quick"
    STANDARD = "standard"
    FULL = "full"


@dataclass(frozen=True, slots=True)
class Task:
    """Everything that a recipe may learn from. Test patients are never in it.

    `validation` may be empty. It may guide a choice among settings, and is never trained on.
    `earlier` is the folder of a model of the same recipe, which is safe to start from.
    `backbone` is a safetensors file to start from in place of the public weights.
    `boxes` are the examples of the study's boxes question, for a recipe that needs them.
    """

    target: Target
    train: Sequence[Example]
    validation: Sequence[Example] = ()
    budget: Budget = Budget.STANDARD
    seed: int = 0
    device: str = "cpu"
    progress: Progress = field(default_factory=Silent)
    earlier: Path | None = None
    backbone: Path | None = None
    boxes: Sequence[Example] = ()

    def reading(self, examples: Sequence[Example], share: float) -> Iterator[tuple[int, Example]]:
        """Number the examples, and report going through them as the first `share` of the work."""
        return reading(examples, Stage(self.progress, 0, share))


class Recipe(ABC):
    """The class is a way to train, and an instance is the result."""

    settings: Mapping[str, Any]
    """What `fit` decided, as JSON, with the weights it started from under "weights"."""

    @classmethod
    @abstractmethod
    def fit(cls, task: Task) -> Self:
        """Learn from the task, or raise a Refusal that says what is missing."""

    @abstractmethod
    def predict(self, samples: Sequence[Sample]) -> list[Prediction]:
        """Answer for one small batch, in order, in pixels of each photo."""

    @abstractmethod
    def save(self, folder: Path) -> None:
        """Write files directly into the folder, which exists. Never pickle."""

    @classmethod
    @abstractmethod
    def load(cls, folder: Path, target: Target, settings: Mapping[str, Any], device: str) -> Self:
        """Read back what `save` wrote."""
