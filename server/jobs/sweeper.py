"""Puts right what a killed process or a lost message leaves behind. Safe to run anywhere, twice."""

import shutil
from contextlib import suppress

from django.core.files.storage import default_storage
from django.db import transaction
from django.db.models import F

from ml.messages import Message
from server.jobs.attempts import Attempt, Interrupted, scratch_root
from server.jobs.broker import wake_worker
from server.jobs.models import Job, PendingFile, Queue, State, Worker, one_lease_ago


def reclaim_expired() -> None:
    """Take jobs away from workers that have not renewed their lease."""
    expired = Job.objects.filter(state=State.RUNNING, heartbeat_at__lt=one_lease_ago())
    for job_id, number in list(expired.values_list("pk", "attempt")):
        with suppress(Interrupted), transaction.atomic():
            # A locked row belongs to an attempt that is committing right now.
            if expired.select_for_update(skip_locked=True).filter(pk=job_id).exists():
                Attempt(job_id, number).crash(Message("The job's worker stopped answering."))
    if gone := list(
        Worker.objects.filter(seen_at__lt=one_lease_ago()).values_list("pk", flat=True)
    ):
        Worker.objects.filter(pk__in=gone).delete()


def resend(queue: Queue) -> None:
    """Call for every queued job again. A second message for a job does no harm."""
    queued = Job.objects.filter(state=State.QUEUED, queue=queue).order_by("pk")
    for job_id in queued.values_list("pk", flat=True):
        if not wake_worker(queue, job_id):
            return


def discard_leftovers() -> None:
    """Delete the scratch folders and stored files of attempts that no longer hold their job."""
    # Folders are listed first, so that one made meanwhile is not taken for a leftover.
    folders = set(scratch_root().glob("*"))
    running = Job.objects.filter(state=State.RUNNING).values_list("pk", "attempt")
    for folder in folders - {Attempt(*held).scratch for held in running}:
        shutil.rmtree(folder, ignore_errors=True)
    abandoned = PendingFile.objects.exclude(job__state=State.RUNNING, job__attempt=F("attempt"))
    for file in list(abandoned):
        default_storage.delete(file.name)
        file.delete()
