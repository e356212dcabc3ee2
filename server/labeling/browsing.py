"""Photos, patients, cases and notes as a member may see them: blinded, and within consent."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum
from functools import reduce
from operator import or_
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
from django.db.models.functions import Coalesce

from ml import answers
from ml.agreement.fusion import suggest
from server.config.prepared import prepared
from server.labeling.adjudication import version_of
from server.labeling.blinding import has_hidden_case, hidden_from, visible
from server.labeling.consensus import consensus_of
from server.labeling.dashboard.progress import is_stuck, readers_of
from server.labeling.models import (
    Adjudication,
    Case,
    CaseQuerySet,
    Note,
    Proposal,
    Reading,
    Status,
)
from server.labeling.models.cases import with_status
from server.patients.models import Patient, Purpose, consents
from server.photos.models import Flag, Photo
from server.studies.models import Member
from server.studies.questions import questions_of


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
    """A hidden case shows no more than that it exists. Choice and sketch are the final label's."""

    id: int
    photo: int
    question: str
    hidden: bool
    status: str | None = None
    choice: str | None = None
    sketch: list[Any] | None = None
    imported: bool = False
    sampled: bool = False
    reference: bool = False
    example: bool = False


@dataclass(frozen=True, slots=True)
class PhotoPatient:
    id: int
    code: str
    split: str


@dataclass(frozen=True, slots=True)
class PhotoRow:
    id: int
    width: int
    height: int
    consented: bool
    name: str | None
    patient: PhotoPatient | None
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


def case_ids(
    viewer: Member,
    *,
    question: str = "",
    status: Sequence[str] = (),
    marked: str = "",
    stuck: bool = False,
    after: int = 0,
    before: int = 0,
) -> QuerySet[Case, int]:
    """Oldest first, but newest first with `before`. A retired question's only if it is named."""
    questions = questions_of(viewer.study_id)
    asked = [one for one in questions if (one.key == question if question else not one.retired)]
    if status or marked or stuck:
        found = cases(viewer).filter(question__in=asked)
    else:
        # Said this way, SQLite goes by id and stops after the page, and does not sort them all.
        found = cases(viewer).exclude(question__in=[one for one in questions if one not in asked])
    if status:
        found = found.filter(with_status(*status))
    if marked:
        found = found.filter(**{marked: True})
    if stuck:
        each = (Q(is_stuck(readers_of(one)), question=one) for one in asked)
        found = found.filter(reduce(or_, each, Q()), wanted__gt=0)
    if after:
        found = found.filter(pk__gt=after)
    found = found.filter(pk__lt=before).order_by("-pk") if before else found.order_by("pk")
    return found.values_list("pk", flat=True)


def case_rows(viewer: Member, ids: list[int]) -> list[CaseRow]:
    rows = {row.id: row for row in _case_rows(viewer, _By.CASE, ids)}
    return [rows[pk] for pk in ids if pk in rows]


class _By(StrEnum):
    CASE = "pk__in"
    PHOTO = "photo__in"


def _case_rows(viewer: Member, by: _By, ids: list[int]) -> list[CaseRow]:
    found = _case_values(viewer.user_id, tuple(viewer.blind_as), by, ids)
    return [CaseRow(*row[:4]) if row[3] else CaseRow(*row) for row in found]


@prepared
def _case_values(
    user: int, blind_as: tuple[str, ...], by: _By, ids: list[int]
) -> QuerySet[Case, Any]:
    """In the order of the fields of `CaseRow`."""
    found = Case.objects.filter(**{by.value: ids}).order_by("question_id")
    return found.values_list(
        "pk",
        "photo",
        "question__key",
        _flag(hidden_from(Member(user_id=user, blind_as=blind_as))),
        "status",
        "label__choice",
        "label__sketch",
        Coalesce("adjudication__imported", False),
        "sampled",
        "reference",
        "example",
    )


def photos(
    viewer: Member,
    *,
    search: str = "",
    patient: int | None = None,
    split: str = "",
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
    return found.order_by("-pk")


def photo_ids(
    viewer: Member,
    *,
    question: str = "",
    status: str = "",
    choice: str = "",
    before: int = 0,
    **filters: Any,
) -> QuerySet[Any, int]:
    """Newest first. `question` narrows `status` and `choice`; `filters` are those of `photos`."""
    found: QuerySet[Any] = photos(viewer, **filters)
    column = "pk"
    if status or choice:
        matching = cases(viewer).filter(status=status or Status.FINAL)
        if choice:
            matching = matching.filter(label__choice=choice)
        if question:
            named = [one for one in questions_of(viewer.study_id) if one.key == question]
            matching = matching.filter(question__in=named)
        if any(filters.values()):
            found = found.filter(Exists(matching.filter(photo=OuterRef("pk"))))
        else:
            # An index has the cases of a status in their photos' order, however rare they are.
            found, column = matching.distinct(), "photo_id"
    if before:
        found = found.filter(**{f"{column}__lt": before})
    return found.order_by(f"-{column}").values_list(column, flat=True)


def photo_rows(viewer: Member, ids: list[int]) -> list[PhotoRow]:
    cases_of, flags_of = defaultdict(list), defaultdict(list)
    for case in _case_rows(viewer, _By.PHOTO, ids):
        cases_of[case.photo].append(case)
    for pk, kind in _flag_kinds(ids):
        flags_of[pk].append(kind)
    rows = {}
    for photo in _photo_values(ids):
        blind = any(case.hidden for case in cases_of[photo.id])
        patient = PhotoPatient(photo.patient, photo.patient__code, photo.patient__split)
        rows[photo.id] = PhotoRow(
            photo.id,
            photo.width,
            photo.height,
            bool(photo.consented),
            name=None if blind else photo.name,
            patient=None if blind else patient,
            cases=cases_of[photo.id] if photo.consented and not photo.withheld else [],
            device=None if blind else photo.device,
            flags=flags_of[photo.id],
            decision=photo.decision,
            withheld=photo.withheld,
        )
    return [rows[pk] for pk in ids if pk in rows]


@prepared
def _photo_values(ids: list[int]) -> QuerySet[Photo, Any]:
    consented = _flag(consents(Purpose.LABEL, "patient__"))
    found = Photo.objects.filter(pk__in=ids).annotate(consented=consented)
    own = "id", "width", "height", "consented", "name", "device", "decision", "withheld"
    return found.values_list(*own, "patient", "patient__code", "patient__split", named=True)


@prepared
def _flag_kinds(ids: list[int]) -> QuerySet[Flag, tuple[int, str]]:
    flags = Flag.objects.filter(photo__in=ids).order_by("kind")
    return flags.values_list("photo", "kind").distinct()


def flagged_rows(viewer: Member, page: list[Photo]) -> list[FlaggedRow]:
    """A decision's reason may name the photo or its patient, so it is hidden along with those."""
    prefetch_related_objects(page, "flags", "decisions__by")
    twin_ids = {flag.twin_id for photo in page for flag in photo.flags.all() if flag.twin_id}
    shown = photo_rows(viewer, [*(photo.pk for photo in page), *twin_ids])
    rows = {row.id: row for row in shown}
    return [
        FlaggedRow(
            row,
            [rows[flag.twin_id] for flag in photo.flags.all() if flag.twin_id in rows],
            [
                DecisionRow(
                    d.choice, row.name and d.reason, d.by.username if d.by else None, d.created_at
                )
                for d in sorted(photo.decisions.all(), key=lambda decision: -decision.pk)
            ],
        )
        for photo in page
        if (row := rows.get(photo.pk))
    ]


def case_file(viewer: Member, case_id: int) -> CaseFile:
    found = viewer.study.cases.consented_to(Purpose.LABEL).filter(pk=case_id)
    case = found.select_related("photo", "question").get()
    # Taken first, so that whatever arrives during the rest makes a ruling on this file stale.
    version = version_of(case)
    (row,) = case_rows(viewer, [case_id])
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
    # Given a join, SQLite would go through all the photos to find their few notes.
    shown = viewer.study.photos.consented_to(Purpose.LABEL).filter(pk=OuterRef("photo"))
    found = Note.objects.filter(Exists(shown))
    hidden = has_hidden_case(viewer, photo=OuterRef("photo")) & ~Q(author_id=viewer.user_id)
    return found.exclude(hidden).select_related("author").order_by("resolved", "-pk")
