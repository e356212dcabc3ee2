"""What a live model is to answer next, and keeping its answers."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from datetime import timedelta
from functools import partial
from typing import TypeVar

from django.db.models import Q, QuerySet
from django.utils import timezone

from ml import answers
from ml.answers import Mask
from ml.dataset.samples import Prediction, Sample
from ml.messages import Message, Refusal
from ml.recipes.model import Model as Predictor
from server.devices.corrections import corrections_of
from server.jobs.models import UNFINISHED, Job, State
from server.labeling.models import Case, CaseQuerySet
from server.labeling.proposals import awaiting_proposal, propose
from server.patients.models import Purpose
from server.photos.models import Photo
from server.photos.pictures import original
from server.registry.live import retire_lapsed
from server.registry.models import Model
from server.registry.runs import PROPOSE, request_proposals
from server.studies.models import Study

PAUSE_AFTER_FAILURE = timedelta(hours=1)
BATCH = 8
LOOKED_AHEAD = 1000

Done = TypeVar("Done")


def unanswered(model: Model) -> CaseQuerySet:
    """The cases that the model may propose for and has not, in the order of the readers' queue."""
    if model.question is None or model.question.retired:
        return Case.objects.none()
    cases = awaiting_proposal(model.question, model.pk).consented_to(Purpose.TRAIN)
    return cases.exclude(photo__in=model.misses.values("photo")).order_by("priority", "rank")


def in_batches(model: Model) -> Iterator[list[Case]]:
    """The unanswered cases, until there are none. Each batch is checked as its turn comes.

    Looking for the next passes all that are answered, so it is done for many batches at once.
    """
    while ids := list(unanswered(model).values_list("pk", flat=True)[:LOOKED_AHEAD]):
        for start in range(0, len(ids), BATCH):
            due = unanswered(model).filter(pk__in=ids[start : start + BATCH])
            yield list(due.select_related("photo__patient"))


def samples_of(model: Model, cases: Sequence[Case]) -> list[Sample]:
    """Each case's photo, with its final `within` mask if it has one."""
    bounding = Case.objects.filter(
        photo__in=[case.photo_id for case in cases],
        question__key=model.card.target.within or "",
        label__isnull=False,
    )
    masks = dict(bounding.values_list("photo_id", "label__answer"))
    corrections = corrections_of(model.study)
    samples = []
    for case in cases:
        mask = answers.from_json(masks[case.photo_id]) if case.photo_id in masks else None
        samples.append(sample_of(case.photo, mask if isinstance(mask, Mask) else None, corrections))
    return samples


def sample_of(
    photo: Photo, within: Mask | None, corrections: Mapping[str, tuple[float, ...]]
) -> Sample:
    """`corrections` are the study's, by device."""
    return Sample(
        str(photo.pk),
        partial(original, photo),
        str(photo.patient_id),
        within,
        photo.patient.attributes,
        correction=corrections.get(photo.device),
    )


def or_fault(work: Callable[[], Done]) -> Done | Message:
    """The result of some work on one photo, or why that photo has none."""
    try:
        return work()
    except Refusal as refusal:
        return refusal.message
    except FileNotFoundError:
        return Message("Its file is missing from storage.")


def answer_or_fault(predictor: Predictor, sample: Sample) -> Prediction | Message:
    return or_fault(lambda: next(predictor.predict([sample])))


def keep(model: Model, found: Sequence[tuple[Case, Prediction | Message]]) -> list[Message] | None:
    """Store a batch, in the caller's transaction, and give the reason for each miss.

    None says that the model is no longer live, and nothing was stored.
    """
    # This lock makes whoever withdraws the model's proposals wait for these, and take them too.
    model.study.lock()
    if not Model.objects.filter(pk=model.pk, live=True).exists():
        return None
    allowed = set(unanswered(model).filter(pk__in=[case.pk for case, _ in found]).lock())
    faults = []
    for case, outcome in found:
        if case.pk in allowed and (fault := _offer(model, case, outcome)):
            model.misses.create(photo_id=case.photo_id)
            faults.append(no_proposal(case, fault))
    return faults


def no_proposal(case: Case, why: Message) -> Message:
    return Message("No proposal for photo {photo}. {why}", photo=case.photo_id, why=why)


def _offer(model: Model, case: Case, outcome: Prediction | Message) -> Message | None:
    if isinstance(outcome, Message):
        return outcome
    try:
        propose(case.pk, outcome.answer, outcome.confidence, model.pk)
    except Refusal as refusal:
        return refusal.message
    return None


def tend_live_models() -> None:
    """Retire the models whose consent has lapsed, and set the others to what is new for them."""
    for study in Study.objects.filter(models__live=True).distinct():
        retire_lapsed(study)
    for model in Model.objects.filter(live=True).select_related("question", "study"):
        jobs = model.study.jobs.filter(kind=PROPOSE, params__model=model.pk)
        if not is_seen_to(jobs) and unanswered(model).exists():
            request_proposals(model)


def is_seen_to(jobs: QuerySet[Job]) -> bool:
    """Whether one of these jobs is under way, or was stopped too lately to start another."""
    lately = timezone.now() - PAUSE_AFTER_FAILURE
    stopped = Q(state__in=[State.FAILED, State.CANCELED], finished_at__gt=lately)
    return jobs.filter(Q(state__in=UNFINISHED) | stopped).exists()
