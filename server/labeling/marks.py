"""Cases that the lead singles out: the sample, hidden references, and examples for readers."""

from django.db import transaction
from django.db.models.functions import Random

from ml.messages import Refusal, titled
from server.accounts.models import User
from server.audit.models import audit
from server.labeling import seats
from server.labeling.assignments import bounding_mask
from server.labeling.blinding import check_visible, give_up
from server.labeling.consensus import settle
from server.labeling.eligibility import Desk
from server.labeling.models import Adjudication, Case, CaseQuerySet, Seat
from server.patients.models import Purpose
from server.photos.pictures import Size, picture
from server.studies.models import Member, Question, Study

MOST_EXAMPLES = 6


@transaction.atomic
def draw_sample(question: Question, size: int, by: User | None) -> int:
    """Add `size` random cases, or as many as there are, to those that every reader reads blind."""
    pool = question.cases.consented_to(Purpose.LABEL).filter(sampled=False, example=False)
    drawn = list(pool.order_by("?").values_list("pk", flat=True)[:size])
    if not drawn:
        raise Refusal(
            "{key} has no more photos with consent to draw from.", key=titled(question.key)
        )
    cases = Case.objects.filter(pk__in=drawn)
    cases.lock()
    # The sample is read in random order, wherever a model had put these photos.
    cases.update(sampled=True, rank=Random())
    audit(question.study_id, by, "question.sample", question=question.key, cases=drawn)
    return len(drawn)


@transaction.atomic
def mark(member: Member, case_id: int, *, reference: bool, example: bool) -> None:
    case = Case.objects.locked().get(pk=case_id)
    check_visible(member, case)
    if (reference or example) and case.label is None:
        raise Refusal("Only a photo with a final label can be a reference or an example.")
    if example and reference:
        raise Refusal("Readers know the label of an example, so it cannot be a hidden reference.")
    if example and not case.example:
        _check_room(case)
        _pin_label(case, member.user)
    if case.example != example:
        _close_for_readers(case)
    case.reference, case.example = reference, example
    case.save(update_fields=["reference", "example"])
    audit(
        case.study_id, member.user, "case.mark", case=case.pk, reference=reference, example=example
    )


def examples(study: Study) -> CaseQuerySet:
    shown = Case.objects.filter(question__study=study, example=True, label__isnull=False)
    loaded = shown.select_related("question", "photo", "label").defer("label__answer")
    return loaded.consented_to(Purpose.LABEL).order_by("pk")


def example_picture(viewer: Member, example: Case, size: Size) -> bytes:
    """Blanked outside a mask, as the photos that the viewer reads for this question are."""
    desk = Desk(viewer)
    question = example.question
    hides = question.hide_outside and question.within_id not in desk.questions
    bound = question.within_id if hides else desk.bound(question)
    return picture(example.photo, size, bounding_mask(example.photo_id, bound))


def _check_room(case: Case) -> None:
    assert case.label is not None
    alike = case.question.cases.filter(example=True, label__choice=case.label.choice)
    if alike.count() >= MOST_EXAMPLES:
        raise Refusal(
            "An answer has at most {most} examples. Remove one first.", most=MOST_EXAMPLES
        )


def _pin_label(case: Case, by: User) -> None:
    """Nobody reads an example, so one that a new rule reopened would stay pending for ever."""
    assert case.label is not None
    if case.adjudication is None:
        case.adjudication = case.adjudications.create(
            round=case.round, action=Adjudication.Action.APPROVE, by=by, answer=case.label.answer
        )
        settle(case)


def _close_for_readers(case: Case) -> None:
    """Readers have seen an example's label, so they stay off it when it stops being one."""
    seats.release(Seat.objects.filter(case=case))
    if case.example:
        for member in case.study.members.all():
            if case.role in member.blind_as:
                give_up(member, [case.pk])
