"""Where a dataset's patients and labels came from, as a report must tell it."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, field
from typing import Any, Self

from ml.estimate import Estimate
from ml.messages import Message, term


@dataclass(frozen=True, slots=True)
class LeftOut:
    """Photos left out for one reason. `patients` counts those who have no photo left after it."""

    reason: Message
    patients: int
    photos: int

    def to_json(self) -> dict[str, Any]:
        return {"reason": self.reason.to_json(), "patients": self.patients, "photos": self.photos}

    @classmethod
    def from_json(cls, stored: Mapping[str, Any]) -> Self:
        return cls(Message.from_json(stored["reason"]), stored["patients"], stored["photos"])


@dataclass(frozen=True, slots=True)
class Labeling:
    """How the cases of one question ended, in photos, under the rule `needed` of `seats`.

    `read` were settled by blind readings, and `by_model` are a model's masks that stand in.
    `agreement` holds the readers' statistics by name: `fleiss_kappa`, `krippendorff_alpha`,
    `gwet_ac1`, `dice` or `iou`.
    """

    needed: int
    seats: int
    read: int = 0
    adjudicated: int = 0
    imported: int = 0
    by_model: int = 0
    disputed: int = 0
    not_assessable: int = 0
    agreement: Mapping[str, Estimate] = field(default_factory=dict)

    @classmethod
    def from_json(cls, stored: Mapping[str, Any]) -> Self:
        agreement = {name: Estimate(**figure) for name, figure in stored["agreement"].items()}
        return cls(**{**stored, "agreement": agreement})


@dataclass(frozen=True, slots=True)
class Provenance:
    """`left_out` leads, in order, from all who were enrolled to those whom the dataset holds.

    `names` gives the names by language ("en", "zh") of each question and attribute under its key,
    and of each of their options under "KEY.OPTION".
    """

    left_out: tuple[LeftOut, ...] = ()
    labeling: Mapping[str, Labeling] = field(default_factory=dict)
    names: Mapping[str, Mapping[str, str]] = field(default_factory=dict)

    def name(self, key: str, option: str | None = None) -> Message:
        names = self.names.get(key if option is None else f"{key}.{option}", {})
        return term(names.get("en") or option or key)

    def glossary(self, language: str, *first: str) -> dict[str, str]:
        """Translates what `name` gives. Where names are alike, those of the `first` keys win."""
        named = sorted(self.names.items(), key=lambda each: each[0].partition(".")[0] in first)
        return {
            term(names.get("en") or path.partition(".")[2] or path).template: term(name).template
            for path, names in named
            if (name := names.get(language.partition("-")[0]))
        }

    def to_json(self) -> dict[str, Any]:
        return {
            "left_out": [each.to_json() for each in self.left_out],
            "labeling": {key: asdict(each) for key, each in self.labeling.items()},
            "names": {path: dict(names) for path, names in self.names.items()},
        }

    @classmethod
    def from_json(cls, stored: Mapping[str, Any]) -> Self:
        return cls(
            tuple(map(LeftOut.from_json, stored["left_out"])),
            {key: Labeling.from_json(each) for key, each in stored["labeling"].items()},
            stored["names"],
        )
