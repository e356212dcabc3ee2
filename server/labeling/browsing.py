"""Photos, patients, cases and notes as a member may see them: blinded, and within consent."""

from dataclasses import dataclass
from datetime import datetime
from typing import Any

from django.db.models import (
    BooleanField,
    Exists,
    ExpressionWrapper,
    OuterRef,
    Q,
    QuerySet,
    prefetch_related_objects,
)

from ml import answers
from ml.agreement.fusion import suggest
from server.labeling.adjudication import version_of
from server.labeling.blinding import has_hidden_case, hidden_from, visible
from server.labeling.consensus import consensus_of
from server.labeling.models import (
    Adjudication,
    Case,
    CaseQuerySet,
    Label,
    Note,
    Proposal,
    Reading,
    Status,
)
from server.patients.models import Patient, Purpose, consents
from server.photos.models import Photo, usable
from server.studies.models import Member


def _flag(condition: Q) -> "ExpressionWrapper[Any]":
    return ExpressionWrapper(condition, output_field=BooleanField())


@dataclass(frozen=True, slots=True)
class PatientRow:
    """`code` and the fields after it are None where they are hidden."""

    id: int
    hidden: bool
    purposes: list[Purpose]
    code: str | None
    attributes: dict[str, Any] | None
    site: str | None
    external: bool | None
    split: str | None


@dataclass(frozen=True, slots=True)
class CaseRow:
    """A hidden case shows no more than that it exists."""

    id: int
    photo: int
    question: str
    hidden: bool
    status: Status | None = None
    label: Label | None = None
    imported: bool = False
    sampled: bool = False
    reference: bool = False
    example: bool = False


@dataclass(frozen=True, slots=True)
class PhotoRow:
    id: int
    width: int
    height: int
    consented: bool
    name: str | None
    patient: Patient | None
    cases: list[CaseRow]
    device: str | None
    flags: list[str]
    decision: str
    withheld: bool


@dataclass(frozen=True, slots=True)
class DecisionRow:
    choice: str
    reason: str | None
    by: str | None
    created_at: datetime


@dataclass(frozen=True, slots=True)
class FlaggedRow:
    photo: PhotoRow
    twins: list[PhotoRow]
    decisions: list[DecisionRow]


@dataclass(frozen=True, slots=True)
class CaseFile:
    """Everything on record for a case, and nothing for a hidden one."""

    case: CaseRow
    photo: Photo
    readings: list[Reading]
    adjudications: list[Adjudication]
    round: int | None = None
    version: int | None = None
    # The final label, what awaits review, or a start for settling a dispute.
    answer: dict[str, Any] | None = None
    proposal: Proposal | None = None


def patients(
    viewer: Member, *, search: str = "", lacks: Purpose | None = None
) -> QuerySet[Patient]:
    hidden = has_hidden_case(viewer, photo__patient=OuterRef("pk"))
    found = viewer.study.patients.annotate(hidden=_flag(hidden))
    if search:
        # A hidden code is found only by whoever knows all of it, as when its patient withdraws.
        unknown = hidden & Q(named_after_photo=True) & ~Q(code=search)
        found = found.filter(code__icontains=search).exclude(unknown)
    if lacks:
        found = found.exclude(consents(lacks))
    return found.order_by("-pk")


def patient_row(patient: Patient) -> PatientRow:
    """`patient` comes from `patients`."""
    if patient.hidden:  # type: ignore[attr-defined]
        code = None if patient.named_after_photo else patient.code
        return PatientRow(patient.pk, True, patient.purposes, code, None, None, None, None)
    return PatientRow(
        patient.pk,
        False,
        patient.purposes,
        patient.code,
        patient.attributes,
        patient.site,
        patient.external,
        patient.split,
    )


def cases(viewer: Member) -> CaseQuerySet:
    """The cases whose consensus the viewer may see, filter by and count."""
    return visible(viewer.study.cases.consented_to(Purpose.LABEL), viewer)


def case_rows(viewer: Member, found: QuerySet[Case]) -> list[CaseRow]:
    loaded = (
        found.annotate(hidden=_flag(hidden_from(viewer)))
        .select_related("question", "label", "adjudication")
        .defer("label__answer", "adjudication__answer")
    )
    return [
        CaseRow(case.pk, case.photo_id, case.question.key, hidden=True)
        if case.hidden
        else CaseRow(
            case.pk,
            case.photo_id,
            case.question.key,
            hidden=False,
            status=Status(case.status),
            label=case.label,
            imported=bool(case.adjudication and case.adjudication.imported),
            sampled=case.sampled,
            reference=case.reference,
            example=case.example,
        )
        for case in loaded
    ]


def photos(
    viewer: Member,
    *,
    search: str = "",
    patient: int | None = None,
    split: str = "",
    question: str = "",
    status: str = "",
    choice: str = "",
    lacks: Purpose | None = None,
) -> QuerySet[Photo]:
    """A filter on something hidden leaves out the photos for which it is."""
    found = viewer.study.photos.all()
    if search or patient or split:
        found = found.exclude(has_hidden_case(viewer, photo=OuterRef("pk")))
    if search:
        found = found.filter(Q(name__icontains=search) | Q(patient__code__icontains=search))
    if patient:
        found = found.filter(patient=patient)
    if split:
        found = found.filter(patient__split=split)
    if lacks:
        found = found.exclude(consents(lacks, "patient__"))
    if status or choice:
        wanted = {"question__key": question, "status": status, "label__choice": choice}
        matching = cases(viewer).filter(**{name: value for name, value in wanted.items() if value})
        found = found.filter(Exists(matching.filter(photo=OuterRef("pk"))))
    return found.select_related("patient").order_by("-pk")


def photo_rows(viewer: Member, page: list[Photo]) -> list[PhotoRow]:
    by_photo: dict[int, list[CaseRow]] = {photo.pk: [] for photo in page}
    for row in case_rows(viewer, Case.objects.filter(photo__in=by_photo).order_by("question_id")):
        by_photo[row.photo].append(row)
    prefetch_related_objects(page, "flags")
    rows = []
    for photo in page:
        consented = Purpose.LABEL in photo.patient.purposes
        blind = any(case.hidden for case in by_photo[photo.pk])
        rows.append(
            PhotoRow(
                photo.pk,
                photo.width,
                photo.height,
                consented,
                name=None if blind else photo.name,
                patient=None if blind else photo.patient,
                cases=by_photo[photo.pk] if consented and not photo.withheld else [],
                device=None if blind else photo.device,
                flags=photo.flag_kinds,
                decision=photo.decision,
                withheld=photo.withheld,
            )
        )
    return rows


def flagged_rows(viewer: Member, page: list[Photo]) -> list[FlaggedRow]:
    """A decision's reason may name the photo or its patient, so it is hidden along with those."""
    prefetch_related_objects(page, "flags", "decisions__by")
    twin_ids = {flag.twin_id for photo in page for flag in photo.flags.all()}
    twins = {
        row.id: row for row in photo_rows(viewer, list(photos(viewer).filter(pk__in=twin_ids)))
    }
    return [
        FlaggedRow(
            row,
            [twins[flag.twin_id] for flag in photo.flags.all() if flag.twin_id],
            [
                DecisionRow(
                    d.choice, row.name and d.reason, d.by.username if d.by else None, d.created_at
                )
                for d in sorted(photo.decisions.all(), key=lambda decision: -decision.pk)
            ],
        )
        for photo, row in zip(page, photo_rows(viewer, page), strict=True)
    ]


def case_file(viewer: Member, case_id: int) -> CaseFile:
    found = viewer.study.cases.consented_to(Purpose.LABEL).filter(pk=case_id)
    case = found.select_related("photo", "question").get()
    # Taken first, so that whatever arrives during the rest makes a ruling on this file stale.
    version = version_of(case)
    (row,) = case_rows(viewer, found)
    readings = Reading.objects.filter(seat__case=case).select_related("seat__reader").order_by("pk")
    if row.hidden:
        return CaseFile(row, case.photo, [], [])
    consensus = consensus_of(case)
    votes = [answers.from_json(reading.answer) for reading in consensus.voters]
    answer = consensus.answer or (suggest(case.question.rule, votes) if votes else None)
    return CaseFile(
        row,
        case.photo,
        list(readings),
        list(case.adjudications.select_related("by").order_by("pk")),
        case.round,
        version,
        answers.to_json(answer) if answer else None,
        case.proposal,
    )


def notes(viewer: Member) -> QuerySet[Note]:
    """A note may give its author's answer away, so it is hidden along with the photo's cases."""
    found = Note.objects.filter(usable(Purpose.LABEL, "photo__"), photo__study_id=viewer.study_id)
    hidden = has_hidden_case(viewer, photo=OuterRef("photo")) & ~Q(author_id=viewer.user_id)
    return found.exclude(hidden).select_related("author").order_by("resolved", "-pk")
