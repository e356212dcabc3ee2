"""What is known about a trained model: where it came from and how well it does."""

import json
from collections.abc import Mapping
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any, Self

from ml.dataset.manifest import Target
from ml.evaluation.scores import Scores
from ml.messages import Refusal

FILE = "model.json"
FORMAT = 1
"""Of a model's whole folder, and of a pretraining. Both outlive releases: whoever changes what they
save, or how a photo is measured, raises this and has `from_json` bring older settings up to date.
"""
FEWEST_PATIENTS_TO_SCORE = 5
FEW_LABELS = 10


@dataclass(frozen=True, slots=True)
class Trace:
    """Enough to train the same model again."""

    fingerprint: str
    recipe: str
    budget: str
    seed: int
    weights: str
    settings: Mapping[str, Any]
    versions: Mapping[str, str]
    device: str

    def to_json(self) -> dict[str, Any]:
        """All that a pretraining stores of itself, and a part of a card."""
        return {"format": FORMAT, "trace": asdict(self)}

    @classmethod
    def from_json(cls, stored: Mapping[str, Any]) -> Self:
        if stored["format"] > FORMAT:
            raise Refusal("This model was made by a newer Glossa. Upgrade to use it.")
        return cls(**stored["trace"])


@dataclass(frozen=True, slots=True)
class Card:
    """A provisional model also trained on the validation patients, so it has no score on them.

    With too few labeled test patients `test` is None: the model is not yet scored.
    """

    target: Target
    trace: Trace
    photos: int
    patients: int
    validation: Scores | None
    test: Scores | None

    @property
    def provisional(self) -> bool:
        return self.validation is None

    def to_json(self) -> dict[str, Any]:
        return {
            **self.trace.to_json(),
            "target": self.target.to_json(),
            "photos": self.photos,
            "patients": self.patients,
            "validation": self.validation and self.validation.to_json(),
            "test": self.test and self.test.to_json(),
        }

    @classmethod
    def from_json(cls, stored: Mapping[str, Any]) -> Self:
        # First, since it refuses a newer format.
        trace = Trace.from_json(stored)
        return cls(
            Target.from_json(stored["target"]),
            trace,
            stored["photos"],
            stored["patients"],
            stored["validation"] and Scores.from_json(stored["validation"]),
            stored["test"] and Scores.from_json(stored["test"]),
        )

    def write(self, folder: Path) -> None:
        (folder / FILE).write_text(json.dumps(self.to_json(), indent=2), encoding="utf-8")

    @classmethod
    def read(cls, folder: Path) -> Self:
        if not (folder / FILE).is_file():
            raise Refusal(
                "{folder} is not a model: it has no model.json. Train the model again.",
                folder=str(folder),
            )
        return cls.from_json(json.loads((folder / FILE).read_bytes()))
