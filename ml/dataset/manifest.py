"""What a dataset says about itself."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, field
from enum import StrEnum
from typing import Any, Self

from ml.answers import Kind
from ml.dataset.provenance import Provenance
from ml.messages import Refusal

FORMAT = 1


class Split(StrEnum):
    TRAIN = "train"
    VALIDATION = "validation"
    TEST = "test"


@dataclass(frozen=True, slots=True)
class Target:
    """What a model learns to answer: a question, or a patient attribute taken as a choice.

    `within` is the key of the mask question that bounds where the answer is looked for.
    """

    key: str
    kind: Kind
    options: tuple[str, ...] = ()
    ordered: bool = False
    within: str | None = None

    def to_json(self) -> dict[str, Any]:
        return {**asdict(self), "kind": self.kind.value, "options": list(self.options)}

    @classmethod
    def from_json(cls, stored: Mapping[str, Any]) -> Self:
        return cls(**{**stored, "kind": Kind(stored["kind"]), "options": tuple(stored["options"])})


@dataclass(frozen=True, slots=True)
class Manifest:
    """`attributes` lists the patient attributes, and `numeric` those of them that are numbers.

    `notes` is free JSON for the people who get the folder, such as who was left out.
    """

    study: str
    fingerprint: str
    questions: tuple[Target, ...]
    attributes: tuple[str, ...] = ()
    numeric: tuple[str, ...] = ()
    notes: Mapping[str, Any] = field(default_factory=dict)
    provenance: Provenance = field(default_factory=Provenance)

    def to_json(self) -> dict[str, Any]:
        return {
            "format": FORMAT,
            "study": self.study,
            "fingerprint": self.fingerprint,
            "questions": [question.to_json() for question in self.questions],
            "attributes": list(self.attributes),
            "numeric": list(self.numeric),
            "notes": dict(self.notes),
            "provenance": self.provenance.to_json(),
        }

    @classmethod
    def from_json(cls, stored: Mapping[str, Any]) -> Self:
        if stored["format"] > FORMAT:
            raise Refusal("This dataset was written by a newer Glossa. Upgrade to read it.")
        return cls(
            stored["study"],
            stored["fingerprint"],
            tuple(Target.from_json(question) for question in stored["questions"]),
            tuple(stored["attributes"]),
            tuple(stored["numeric"]),
            stored["notes"],
            Provenance.from_json(stored["provenance"]),
        )
