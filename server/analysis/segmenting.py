"""Proposals from the first day: a segmenter answers a mask question while no model is live."""

from collections.abc import Mapping
from functools import partial

from django.db import transaction
from django.db.models import BigIntegerField, Exists, F, OuterRef, Q, Subquery, Value
from django.db.models.functions import Coalesce

from ml.answers import Mask
from ml.messages import Message, titled
from server.analysis.models import Attempt
from server.jobs.models import Queue
from server.jobs.queueing import enqueue
from server.labeling.assignments import bounding_mask
from server.labeling.models import Case, CaseQuerySet, Proposal
from server.labeling.proposals import proposable, propose, withdraw
from server.patients.models import Purpose
from server.registry.proposing import is_seen_to, no_proposal, or_fault, sample_of
from server.studies.models import Question, Segmenter

SEGMENT = "segment"


def tend_segmenters() -> None:
    """Set each segmenter to what is new for it, and take back the work of those turned off."""
    outdated = Attempt.objects.exclude(segmenter=F("case__question__segmenter"))
    if outdated.exists():
        with transaction.atomic():
            withdraw(Proposal.objects.filter(case__attempt__in=outdated).exclude(segmenter=""))
            outdated.delete()
    for question in Question.objects.exclude(segmenter="").select_related("study"):
        jobs = question.study.jobs.filter(kind=SEGMENT, params__question=question.pk)
        if not is_seen_to(jobs) and unsegmented(question).exists():
            request_segmenting(question)


def request_segmenting(question: Question) -> None:
    title = Message("Propose answers for {target}", target=titled(question.key))
    enqueue(question.study, SEGMENT, {"question": question.pk}, queue=Queue.QUICK, title=title)


def unsegmented(question: Question) -> CaseQuerySet:
    """The cases that the question's segmenter is to try, in the order of the readers' queue.

    It never takes the place of a model's proposal, or of one that was imported.
    """
    if not question.segmenter or question.retired or question.models.filter(live=True).exists():
        return Case.objects.none()
    own = Q(proposal__segmenter=question.segmenter)
    cases = question.cases.consented_to(Purpose.TRAIN).filter(proposable(), wanted__gt=0)
    if question.segmenter == Segmenter.COATING:
        tongue = Case.objects.filter(photo=OuterRef("photo"), question=question.within_id)
        basis = Coalesce("label", -F("proposal"), 0, output_field=BigIntegerField())
        cases = cases.annotate(basis=Subquery(tongue.values(basis=basis)))
        cases = cases.filter(own | ~Q(basis=0))
    else:
        cases = cases.annotate(basis=Value(0))
    tried = Attempt.objects.filter(
        case=OuterRef("pk"), segmenter=question.segmenter, basis=OuterRef("basis")
    )
    return cases.filter(
        own & ~Exists(tried) | Q(proposal=None) & ~Exists(tried.filter(missed=True))
    ).order_by("priority", "rank")


def segment(case: Case, corrections: Mapping[str, tuple[float, ...]]) -> Mask | Message:
    """The segmenter's mask for one of `unsegmented`, or why it has none."""
    return or_fault(partial(_segment, case, corrections))


def _segment(case: Case, corrections: Mapping[str, tuple[float, ...]]) -> Mask:
    from ml.features.coating import coating_mask
    from ml.features.lips import find_lips
    from ml.features.specimen import Specimen

    if case.question.segmenter == Segmenter.LIPS:
        return Mask.from_array(find_lips(sample_of(case.photo, None, {}).pixels()))
    try:
        tongue = bounding_mask(case.photo_id, case.question.within_id)
    except Case.DoesNotExist:
        tongue = None
    return Mask.from_array(coating_mask(Specimen.of(sample_of(case.photo, tongue, corrections))))


def keep(case: Case, outcome: Mask | Message) -> Message | None:
    """Store what `segment` gave, in the caller's transaction. Gives the reason for a miss."""
    question, basis = case.question, case.basis  # type: ignore[attr-defined]
    # A model that goes live, and a change to the question, wait for this lock.
    question.study.lock()
    current = Question.objects.filter(pk=question.pk, segmenter=question.segmenter).first()
    if not (current and unsegmented(current).filter(Q(basis=basis), pk=case.pk).lock()):
        return None
    fault = outcome if isinstance(outcome, Message) else _offer(case, outcome)
    attempt = {"segmenter": question.segmenter, "basis": basis, "missed": fault is not None}
    Attempt.objects.update_or_create(case=case, defaults=attempt)
    if fault is None:
        return None
    withdraw(case.proposals.exclude(segmenter=""))
    return no_proposal(case, fault)


def _offer(case: Case, mask: Mask) -> Message | None:
    stored = or_fault(partial(propose, case.pk, mask, None, None, case.question.segmenter))
    return stored if isinstance(stored, Message) else None
