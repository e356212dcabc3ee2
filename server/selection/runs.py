"""The jobs that keep the queue's order and the re-read list fresh, and when each is due."""

from datetime import timedelta

from django.conf import settings
from django.db import transaction
from django.db.models import Max, Q
from django.utils import timezone

from ml.messages import Message, titled
from ml.selection.doubts import FEWEST_PATIENTS
from server.jobs.models import UNFINISHED, Job, Queue, State
from server.jobs.queueing import enqueue
from server.jobs.scheduling import Fleet, waiting
from server.labeling.models import Assignment, Status
from server.patients.models import Purpose
from server.registry.loop import GROWTH, is_importing
from server.registry.proposing import is_seen_to
from server.registry.runs import PROPOSE
from server.selection.doubts import checkable
from server.selection.models import Check, Ordering
from server.selection.pool import movable
from server.studies.models import Question, Study

RANK, DESCRIBE, DOUBT = "rank", "describe", "doubt"

FEWEST_WAITING = 30
"""Fewer photos are all read in one sitting, whatever their order."""
LABELS_A_STEP = 10
ASSIGNMENTS_A_STEP = 50
RANKINGS_KEPT = 5
WORK_A_LEASE = timedelta(seconds=3)
"""So ordering takes a tenth of a core at most, beside those who read."""
LONGEST_REST = 10
LATE_LABELS_WAIT = timedelta(hours=1)


def ordering_of(study: Study) -> Ordering:
    return Ordering.objects.filter(study=study).first() or Ordering(study=study)


def basis(study: Study) -> dict[str, object]:
    """What the order rests on, coarsely. When this changes, the queue is ordered again."""
    proposing = study.jobs.filter(kind=PROPOSE)
    return {
        "photos": study.photos.consented_to(Purpose.TRAIN).consented_to(Purpose.LABEL).count(),
        "assignments": Assignment.objects.filter(study=study).count() // ASSIGNMENTS_A_STEP,
        "labels": {
            question.key: question.cases.filter(status=Status.FINAL).count() // LABELS_A_STEP
            for question in study.questions.filter(retired=False)
        },
        "live": sorted(study.models.filter(live=True).values_list("pk", flat=True)),
        # Proposing hands on from job to job, and only its end is news.
        "proposals": None
        if proposing.filter(state__in=UNFINISHED).exists()
        else proposing.aggregate(last=Max("pk"))["last"],
    }


@transaction.atomic
def request_ranking(study: Study) -> Job:
    # There is one of these jobs for every few readings, and they would bury all others in the list.
    done = study.jobs.filter(kind=RANK, state=State.DONE).order_by("-pk")
    study.jobs.filter(pk__in=done[RANKINGS_KEPT:]).delete()
    title = Message("Choose what to read next")
    return enqueue(study, RANK, {}, queue=Queue.QUICK, title=title)


def rank_due_queues() -> None:
    """The quick worker calls this at its beats."""
    for study in Study.objects.all():
        if _is_held_up(study, RANK) or _is_resting(study):
            continue
        if ordering_of(study).basis != basis(study) and _has_a_queue(study):
            request_ranking(study)


def _is_resting(study: Study) -> bool:
    """A study is ordered once a lease at most, and more seldom where that takes long."""
    last = study.jobs.filter(kind=RANK).order_by("pk").last()
    if not (last and last.started_at and last.finished_at):
        return False
    leases = min(max((last.finished_at - last.started_at) / WORK_A_LEASE, 1), LONGEST_REST)
    rest = timedelta(seconds=settings.JOB_LEASE_SECONDS * leases)
    return timezone.now() < last.finished_at + rest


def start_due_survey() -> Job | None:
    """An idle training worker calls this. Running a network on many photos is work for it."""
    if another_job_waits():
        return None
    for ordering in Ordering.objects.filter(wants_features=True).select_related("study"):
        if not _is_held_up(ordering.study, DESCRIBE):
            title = Message("Look at the photos that wait to be read")
            return enqueue(ordering.study, DESCRIBE, {}, queue=Queue.TRAIN, title=title)
    for question in Question.objects.filter(retired=False).select_related("study"):
        study = question.study
        if _is_check_due(question) and not (_is_held_up(study, DOUBT) or is_importing(study)):
            title = Message("Look for doubtful labels of {question}", question=titled(question.key))
            return enqueue(study, DOUBT, {"question": question.key}, queue=Queue.TRAIN, title=title)
    return None


def another_job_waits() -> bool:
    """A heavy job that waits for the graphics card does not wait for a CPU's work to end."""
    on_cards = {bool(worker.gpu) for worker in Fleet.of(Queue.TRAIN).workers}
    return waiting(Queue.TRAIN).filter(Q(heavy=False) if len(on_cards) == 2 else Q()).exists()


def _has_a_queue(study: Study) -> bool:
    questions = study.questions.filter(retired=False)
    return any(movable(each)[:FEWEST_WAITING].count() == FEWEST_WAITING for each in questions)


def _is_check_due(question: Question) -> bool:
    """At each further quarter of labels, and an hour later for any that came after that."""
    labels = checkable(question).count()
    if labels < FEWEST_PATIENTS:
        return False
    last = Check.objects.filter(question=question).first()
    if last is None or labels >= GROWTH * last.labels:
        return True
    return labels != last.labels and last.at < timezone.now() - LATE_LABELS_WAIT


def _is_held_up(study: Study, kind: str) -> bool:
    return is_seen_to(study.jobs.filter(kind=kind))
