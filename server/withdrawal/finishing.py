"""The end of an erasure: files, scratch folders, and what the database keeps of deleted rows."""

import shutil
import time
from contextlib import closing
from datetime import timedelta

from django.db import connection, transaction
from django.utils import timezone

from ml.messages import Message, Refusal
from ml.progress import Progress
from server.accounts.models import User
from server.config.upgrades import copies_folder
from server.jobs.models import UNFINISHED, Job, Queue
from server.jobs.queueing import enqueue
from server.jobs.sweeper import discard_leftovers, discard_scratch
from server.registry.checkpoints import discard_stale_checkpoints
from server.studies.models import Study
from server.withdrawal.impact import ERASE
from server.withdrawal.models import Erasure

# Longer than a worker takes to kill a job's process, which may write in its folder until then.
TIME_TO_STOP = timedelta(seconds=4)
PAUSE_AFTER_FAILURE = timedelta(minutes=10)
TRIES = 30
MILLISECONDS_TO_WAIT = 500
SECONDS_BETWEEN_TRIES = 1


@transaction.atomic
def request_finishing(study: Study, by: User | None) -> Job:
    """One job serves all of a study's erasures that are unfinished when it starts."""
    job = enqueue(study, ERASE, {}, queue=Queue.QUICK, title=Message("Finish erasing"), by=by)
    study.erasures.filter(finished_at=None).update(job=job)
    return job


def resume_erasures() -> None:
    """The quick worker calls this at each beat: an erasure may be put off, but never dropped."""
    waiting = Erasure.objects.filter(finished_at=None).exclude(job__state__in=UNFINISHED)
    due = waiting.exclude(job__finished_at__gt=timezone.now() - PAUSE_AFTER_FAILURE)
    for study in Study.objects.filter(erasures__in=due).distinct():
        request_finishing(study, None)


def clear_leftovers(erasures: list[Erasure], progress: Progress) -> None:
    step = Message("Deleting files")
    stopping = [each.created_at + TIME_TO_STOP for each in erasures if each.impact.jobs]
    while stopping and timezone.now() < max(stopping):
        progress.advance(0, step)
        time.sleep(SECONDS_BETWEEN_TRIES)
    progress.advance(0.2, step)
    _clear_files()
    progress.advance(0.4, Message("Rewriting the database without the deleted rows"))
    with connection.cursor() as cursor:
        # PostgreSQL's statistics hold samples of each column, such as patients' codes.
        cursor.execute("VACUUM" if connection.vendor == "sqlite" else "VACUUM (ANALYZE)")
    if connection.vendor == "sqlite":
        _empty_the_log(progress)


def _clear_files() -> None:
    discard_stale_checkpoints()
    discard_leftovers()
    copies = copies_folder()
    shutil.rmtree(copies, ignore_errors=True)
    if stuck := discard_scratch() + ([copies] if copies.exists() else []):
        raise Refusal(
            "The folder {folder} may hold an erased patient, and could not be deleted. Close any "
            "program that uses it. Glossa tries again by itself.",
            folder=str(stuck[0]),
        )


def _empty_the_log(progress: Progress) -> None:
    """SQLite's write-ahead log holds old pages, and so does its file until the log is applied."""
    for _ in range(TRIES):
        progress.advance(0.8, Message("Emptying the database's log"))
        with closing(connection.copy()) as own, own.cursor() as cursor:
            # While this waits for a long read to end, every writer waits behind it.
            cursor.execute(f"PRAGMA busy_timeout = {MILLISECONDS_TO_WAIT}")
            cursor.execute("PRAGMA wal_checkpoint(TRUNCATE)")
            busy, *_ = cursor.fetchone()
        if not busy:
            return
        time.sleep(SECONDS_BETWEEN_TRIES)
    raise Refusal(
        "Another program keeps reading the database, so its log still holds deleted rows. Close "
        "that program. Glossa tries again by itself."
    )
