"""What one photo's analysis sheet holds."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from functools import partial

from django.db.models import OuterRef, QuerySet

from ml import answers
from ml.answers import Answer
from ml.dataset.manifest import Split
from ml.dataset.samples import Prediction
from ml.features.survey import Patch, measure_pick
from ml.messages import Message, Refusal
from server.analysis.access import check_open, open_photos
from server.analysis.measuring import Measured, Measurer
from server.analysis.picks import Pick
from server.datasets.targets import Subject
from server.labeling.blinding import has_hidden_case
from server.labeling.models import Case, Status
from server.patients.models import Purpose
from server.photos.models import Photo
from server.photos.pictures import Size, picture
from server.registry.live import live_model
from server.registry.models import Model
from server.registry.proposing import or_fault
from server.studies.models import STAFF, Member, Question

MOST_EARLIER = 6


@dataclass(frozen=True, slots=True)
class Finding:
    """What people and the live model say on one question. An attribute has only the model."""

    subject: Subject
    status: Status | None
    label: Answer | None
    model: Model | None = None
    prediction: Prediction | None = None
    # Why a live model's answer is missing.
    fault: Message | None = None


@dataclass(frozen=True, slots=True)
class Visit:
    """A photo in brief. `color` is that of the tongue's body, or else of the lips."""

    photo: int
    added: datetime
    thumbnail: bytes
    color: Patch | None
    cover: float | None
    choices: list[tuple[Question, str]]


@dataclass(frozen=True, slots=True)
class Sheet:
    """`visits` are this photo and then the earlier ones, newest first.

    Only an `identified` sheet tells the patient's code and the photo's name.
    """

    photo: Photo
    measured: Measured
    findings: list[Finding]
    picks: list[tuple[Pick, Patch]]
    visits: list[Visit]
    notes: list[Message]
    identified: bool


def sheet_of(photo: Photo, viewer: Member | None, picks: Sequence[Pick] = ()) -> Sheet:
    """A viewer of None is the machine's owner."""
    with Measurer(photo.study) as measurer:
        measured = _measured(measurer, photo, viewer)
        earlier = open_photos(photo.study, viewer).filter(patient=photo.patient_id, pk__lt=photo.pk)
        visits = [_visit(photo, measured)]
        for other in earlier.order_by("-pk")[:MOST_EARLIER]:
            if isinstance(outcome := or_fault(partial(measurer.measure, other)), Measured):
                visits.append(_visit(other, outcome))
        findings = _findings(measurer, photo, viewer)
    notes = list(measured.faults)
    if not measurer.mask_names:
        notes.append(Message("The study has no mask question, so only picks can be measured."))
    if Purpose.TRAIN not in photo.patient.purposes:
        notes.append(Message("No model was run: the patient does not consent to training."))
    if viewer and viewer.blind_as:
        notes.append(Message("Earlier photos that you may still read are left out."))
    if (older := earlier.count() - len(visits) + 1) > 0:
        notes.append(Message("Earlier photos that are not shown: {n}.", n=older))
    # A physician can ask for any photo by its number, and sees codes and names nowhere else.
    identified = viewer is None or viewer.holds(STAFF)
    return Sheet(photo, measured, findings, _picked(measured, picks), visits, notes, identified)


def measure_picks(
    photo: Photo, viewer: Member | None, picks: Sequence[Pick]
) -> list[tuple[Pick, Patch]]:
    """As on the sheet, without the wait for its models and earlier photos."""
    with Measurer(photo.study) as measurer:
        return _picked(_measured(measurer, photo, viewer), picks)


def _measured(measurer: Measurer, photo: Photo, viewer: Member | None) -> Measured:
    check_open(photo, viewer)
    outcome = or_fault(lambda: measurer.measure(photo))
    if isinstance(outcome, Message):
        raise Refusal("Photo {photo} cannot be measured. {why}", photo=photo.pk, why=outcome)
    return outcome


def _picked(measured: Measured, picks: Sequence[Pick]) -> list[tuple[Pick, Patch]]:
    beside = next(iter(measured.specimens), None)
    return [(pick, measure_pick(measured.scene, pick, beside)) for pick in picks]


def _visit(photo: Photo, measured: Measured) -> Visit:
    whole = measured.tongue.organ.zones["whole"] if measured.tongue else None
    lips = measured.lips.organ.whole if measured.lips else None
    chosen = _cases(photo).filter(label__choice__gt="")
    return Visit(
        photo.pk,
        photo.created_at,
        picture(photo, Size.THUMBNAIL),
        whole.body if whole else lips,
        whole.cover if whole else None,
        [(case.question, case.label.choice) for case in chosen if case.label],
    )


def _cases(photo: Photo) -> QuerySet[Case]:
    asked = photo.cases.filter(question__retired=False)
    return asked.select_related("question", "label").order_by("question_id")


def _findings(measurer: Measurer, photo: Photo, viewer: Member | None) -> list[Finding]:
    findings = []
    for case in _cases(photo):
        label = answers.from_json(case.label.answer) if case.label else None
        finding = Finding(case.question, Status(case.status), label)
        if label or photo.patient.split != Split.TEST:
            findings.append(_with_model(measurer, photo, finding))
        elif live_model(photo.study, case.question.key):
            # Whoever rules on the case would be swayed by the model that it is to score.
            why = Message("Withheld until this test patient's label is final.")
            findings.append(replace(finding, fault=why))
        else:
            findings.append(finding)
    # Such a model may go by the patient's attributes, which are hidden with any of their cases.
    veiled = has_hidden_case(viewer, photo__patient=OuterRef("pk"))
    if not photo.study.patients.filter(veiled, pk=photo.patient_id).exists():
        modeled = photo.study.models.filter(live=True).values("target")
        for attribute in photo.study.attributes.filter(key__in=modeled):
            findings.append(_with_model(measurer, photo, Finding(attribute, None, None)))
    return findings


def _with_model(measurer: Measurer, photo: Photo, finding: Finding) -> Finding:
    match or_fault(lambda: measurer.predict(photo, finding.subject.key)):
        case Message() as fault:
            return replace(finding, fault=fault)
        case (model, prediction):
            return replace(finding, model=model, prediction=prediction)
    return finding
