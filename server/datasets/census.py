"""How many patients there are to learn from, and what became of the others."""

from dataclasses import asdict, dataclass
from typing import Any, Self

from django.db.models import Count

from ml.answers import Kind
from ml.dataset.manifest import Split
from ml.messages import Refusal, titled
from server.datasets.eligibility import criteria_of, is_eligible
from server.datasets.targets import Subject, kind_of, labeled_photos, option_of
from server.patients.models import Purpose


@dataclass(frozen=True, slots=True)
class Flow:
    """Patients. `enrolled` is the sum of the others."""

    enrolled: int
    no_consent: int
    ineligible: int
    not_final: int
    used: int


@dataclass(frozen=True, slots=True)
class Share:
    """One split. `options` counts photos by their label, for a choice."""

    split: str
    patients: int
    photos: int
    options: dict[str, int]


@dataclass(frozen=True, slots=True)
class Census:
    flow: Flow
    splits: list[Share]

    @property
    def photos(self) -> int:
        return sum(share.photos for share in self.splits)

    def of(self, split: Split) -> Share:
        return next(share for share in self.splits if share.split == split)

    def to_json(self) -> dict[str, Any]:
        return asdict(self)

    @classmethod
    def from_json(cls, stored: dict[str, Any]) -> Self:
        return cls(Flow(**stored["flow"]), [Share(**share) for share in stored["splits"]])


def take_census(subject: Subject) -> Census:
    labeled = labeled_photos(subject)
    sizes = labeled.values_list("patient__split").annotate(
        patients=Count("patient", distinct=True), photos=Count("pk")
    )
    size_of = {split: (patients, photos) for split, patients, photos in sizes}
    options: dict[str, dict[str, int]] = {split: {} for split in Split}
    if kind_of(subject) is Kind.CHOICE:
        answered = labeled.annotate(option=option_of(subject)).order_by("option")
        by_option = answered.values_list("patient__split", "option").annotate(Count("pk"))
        for split, option, photos in by_option:
            options[split][option] = photos
    splits = [Share(split, *size_of.get(split, (0, 0)), options[split]) for split in Split]

    patients = subject.study.patients
    consenting = patients.consented_to(Purpose.TRAIN)
    enrolled, asked = patients.count(), consenting.count()
    eligible = consenting.filter(is_eligible(criteria_of(subject.study))).count()
    used = sum(share.patients for share in splits)
    return Census(Flow(enrolled, enrolled - asked, asked - eligible, eligible - used, used), splits)


def check_labeled(subject: Subject, census: Census) -> None:
    """Refuse when there is not one photo, and say whether consent, criteria or labels are why."""
    flow = census.flow
    if census.photos:
        return
    if flow.enrolled and flow.no_consent == flow.enrolled:
        raise Refusal(
            'No patient of {study} consents to training. Record consent for the purpose "train" '
            "first.",
            study=subject.study.key,
        )
    if flow.ineligible and flow.no_consent + flow.ineligible == flow.enrolled:
        raise Refusal(
            "The eligibility criteria of {study} exclude every patient who consents to training. "
            "Record the attributes that they ask about, or change the criteria.",
            study=subject.study.key,
        )
    raise Refusal(
        'No patient who consents to training has a final label for "{key}". Label some photos '
        "first. Patients without that consent: {count}.",
        key=titled(subject.key),
        count=flow.no_consent,
    )
