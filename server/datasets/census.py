"""How many patients there are to learn from, and what became of the others."""

from collections import Counter
from dataclasses import asdict, dataclass, replace
from typing import Any, Self

from django.db.models import Case as Switch
from django.db.models import Count, Exists, OuterRef, Q, Value, When

from ml.answers import Kind
from ml.messages import Message, Refusal
from server.datasets.eligibility import criteria_of, is_eligible, tally
from server.datasets.targets import (
    Subject,
    in_own_words,
    is_blind,
    kind_of,
    labeled_photos,
    option_of,
)
from server.labeling.models import Status
from server.patients.models import Purpose, Split
from server.studies.models import Criterion, Member, Question


@dataclass(frozen=True, slots=True)
class Flow:
    """Patients, each under the first reason that leaves them out. `enrolled` is the sum."""

    enrolled: int
    no_consent: int = 0
    ineligible: int = 0
    no_photo: int = 0
    photos_excluded: int = 0
    disputed: int = 0
    not_assessable: int = 0
    not_final: int = 0
    used: int = 0


@dataclass(frozen=True, slots=True)
class Hurdle:
    """One criterion's part of the ineligible patients."""

    en: str
    zh: str
    includes: bool
    keeps_missing: bool
    by_value: int
    missing: int

    def left_out(self) -> list[tuple[Message, int]]:
        name = in_own_words(self.en, self.zh)
        if self.includes:
            reason = Message("Inclusion criterion not met: {name}", name=name)
        else:
            reason = Message("Exclusion criterion met: {name}", name=name)
        if not self.missing:
            return [(reason, self.by_value)]
        if self.keeps_missing:
            kept = Message(
                "{reason} (kept without a value: {count})", reason=reason, count=self.missing
            )
            return [(kept, self.by_value)]
        unknown = Message("No value for the criterion: {name}", name=name)
        return [(reason, self.by_value), (unknown, self.missing)]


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
    hurdles: list[Hurdle]

    @property
    def photos(self) -> int:
        return sum(share.photos for share in self.splits)

    def of(self, split: Split) -> Share:
        return next(share for share in self.splits if share.split == split)

    def excluded(self) -> list[tuple[Message, int]]:
        """Patients left out whatever their labels, by reason. Consent and criteria always show."""
        rarer = [
            (Message("Not eligible"), 0 if self.hurdles else self.flow.ineligible),
            (Message("Without a photo"), self.flow.no_photo),
            (Message("Every photo excluded or held back"), self.flow.photos_excluded),
        ]
        return [
            (Message("Without consent to train"), self.flow.no_consent),
            *(line for hurdle in self.hurdles for line in hurdle.left_out()),
            *(line for line in rarer if line[1]),
        ]

    def unlabeled(self) -> list[tuple[Message, int]]:
        """Patients without a final label, by reason, but for the disputed."""
        lines = [
            (Message("Not assessable, or excluded by an adjudicator"), self.flow.not_assessable),
            (Message("Without a final label"), self.flow.not_final),
        ]
        return [line for line in lines if line[1]]

    def left_out(self) -> list[tuple[Message, int]]:
        disputed = [(Message("Disputed"), self.flow.disputed)] if self.flow.disputed else []
        return [*self.excluded(), *disputed, *self.unlabeled()]

    def shown_to(self, viewer: Member | None) -> "Census":
        """Someone who may still read gets no count of disputes, or of an attribute's values."""
        if not is_blind(viewer):
            return self
        flow = self.flow
        unsettled = flow.disputed + flow.not_assessable + flow.not_final
        merged = replace(flow, disputed=0, not_assessable=0, not_final=unsettled)
        return Census(merged, self.splits, [])

    def to_json(self) -> dict[str, Any]:
        return asdict(self)

    @classmethod
    def from_json(cls, stored: dict[str, Any]) -> Self:
        return cls(
            Flow(**stored["flow"]),
            [Share(**share) for share in stored["splits"]],
            [Hurdle(**hurdle) for hurdle in stored["hurdles"]],
        )


def take_census(subject: Subject) -> Census:
    labeled = labeled_photos(subject)
    sizes = labeled.values_list("patient__split").annotate(
        patients=Count("patient", distinct=True), photos=Count("pk")
    )
    size_of = {split: (patients, photos) for split, patients, photos in sizes}
    options: dict[str, dict[str, int]] = {split: {} for split in Split.values}
    if kind_of(subject) is Kind.CHOICE:
        answered = labeled.annotate(option=option_of(subject)).order_by("option")
        by_option = answered.values_list("patient__split", "option").annotate(Count("pk"))
        for split, option, photos in by_option:
            options[split][option] = photos
    splits = [Share(split, *size_of.get(split, (0, 0)), options[split]) for split in Split.values]

    criteria = criteria_of(subject.study)
    tallies = tally(criteria, subject.study.patients.consented_to(Purpose.TRAIN))
    hurdles = [
        Hurdle(
            each.en,
            each.zh,
            includes=each.kind == Criterion.Kind.INCLUDE,
            keeps_missing=each.if_missing == Criterion.IfMissing.KEEP,
            **asdict(counted),
        )
        for each, counted in zip(criteria, tallies, strict=True)
    ]
    return Census(_flow(subject, criteria), splits, hurdles)


def _flow(subject: Subject, criteria: list[Criterion]) -> Flow:
    study = subject.study
    photos = study.photos.filter(patient=OuterRef("pk"))
    usable = photos.consented_to(Purpose.TRAIN)
    fates: dict[str, Q | Exists] = {
        "no_consent": ~Exists(study.patients.consented_to(Purpose.TRAIN).filter(pk=OuterRef("pk"))),
        **({"ineligible": ~is_eligible(criteria)} if criteria else {}),
        "used": Exists(labeled_photos(subject).filter(patient=OuterRef("pk"))),
        "no_photo": ~Exists(photos),
        "photos_excluded": ~Exists(usable),
    }
    if isinstance(subject, Question):

        def has_case(*statuses: Status) -> Exists:
            return Exists(usable.filter(cases__question=subject, cases__status__in=statuses))

        fates["disputed"] = has_case(Status.DISPUTED)
        fates["not_assessable"] = ~has_case(Status.PENDING, Status.IN_REVIEW)
    fate = Switch(
        *(When(condition, then=Value(name)) for name, condition in fates.items()),
        default=Value("not_final"),
    )
    counts = Counter(study.patients.values_list(fate, flat=True).iterator())
    return Flow(counts.total(), **counts)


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
        key=subject.key,
        count=flow.no_consent,
    )
