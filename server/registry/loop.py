"""Retraining with nobody pressing anything: at 10 final labels, and at each further 25%."""

import math
from datetime import timedelta

from django.conf import settings
from django.db import transaction
from django.utils import timezone

from ml.messages import Refusal
from server.accounts.models import User
from server.audit.models import audit
from server.datasets.targets import labeled_photos
from server.jobs.models import Job, Queue, State
from server.labeling.models import Adjudication, Reading, Status
from server.registry.models import Loop
from server.registry.retraining import check_trainable, recipe_for
from server.registry.runs import Order, cancel_automatic, enqueue_training, trainings
from server.studies.models import Question, Study

FIRST_AT = 10
GROWTH = 1.25


def loop_of(question: Question) -> Loop:
    return Loop.objects.filter(question=question).first() or Loop(question=question)


def next_at(loop: Loop) -> int:
    """The number of final labels, with consent to train, at which the next run starts."""
    return max(FIRST_AT, math.ceil(GROWTH * max(loop.trained_at, loop.tried_at)))


def set_automatic(question: Question, automatic: bool, by: User | None) -> None:
    with transaction.atomic():
        question.study.lock()
        changes = {"automatic": automatic, "tried_at": 0}
        Loop.objects.update_or_create(question=question, defaults=changes)
        audit(question.study_id, by, "loop.set", question=question.key, automatic=automatic)
    if not automatic:
        cancel_automatic(question.study, by, target=question.key)


def wait_for_more_labels(question: Question) -> None:
    tried = {"tried_at": labeled_photos(question).count()}
    Loop.objects.update_or_create(question=question, defaults=tried)


def start_due_training() -> Job | None:
    """Training workers call this at each beat. No study gets a run while it has a job in line."""
    # Long jobs take turns, so of two, one is always queued.
    in_line = Job.objects.filter(queue=Queue.TRAIN, state=State.QUEUED, attempt=0)
    studies = in_line.exclude(kind="evaluate").values("study")
    questions = Question.objects.filter(retired=False).exclude(study__in=studies)
    questions = questions.select_related("study")
    # Masks come first, because their models help to train the questions that lie within them.
    for question in sorted(questions, key=lambda question: question.within_id is not None):
        if _is_due(question) and _can_train(question) and not is_importing(question.study):
            return _start(question)
    return None


def _is_due(question: Question) -> bool:
    loop = loop_of(question)
    return (
        loop.automatic
        and not trainings(question.study, question.key).exists()
        # An index alone counts the final cases, and at most beats they are too few already.
        and question.cases.filter(status=Status.FINAL).count() >= next_at(loop)
        and labeled_photos(question).count() >= next_at(loop)
    )


def is_importing(study: Study) -> bool:
    """A model of the first labels of an import would be out of date before it was trained."""
    since = timezone.now() - timedelta(seconds=settings.JOB_LEASE_SECONDS)
    recent = {"imported": True, "created_at__gt": since}
    return (
        Adjudication.objects.filter(case__study=study, **recent).exists()
        or Reading.objects.filter(seat__case__study=study, **recent).exists()
    )


def _can_train(question: Question) -> bool:
    try:
        check_trainable(question)
    except Refusal:
        return False
    return True


@transaction.atomic
def _start(question: Question) -> Job | None:
    question.study.lock()
    if not _is_due(question):
        return None
    wait_for_more_labels(question)
    order = Order(question.key, recipe_for(question, None), automatic=True)
    return enqueue_training(question.study, order, None)
