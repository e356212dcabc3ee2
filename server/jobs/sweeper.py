"""Puts right what a killed process leaves behind. Safe to run anywhere, twice."""

import shutil
from contextlib import suppress
from datetime import timedelta
from pathlib import Path

from django.core.files.storage import default_storage
from django.db import transaction
from django.db.models import F
from django.db.models.functions import Now

from ml.messages import Message
from server.jobs.attempts import Attempt, Interrupted, scratch_root
from server.jobs.models import Job, PendingFile, State, Worker, one_lease_ago

LATEST_WRITE = timedelta(minutes=2)
"""How long after its sender has died a store may still finish a write."""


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


def discard_leftovers() -> None:
    """Delete the scratch folders and stored files of attempts that no longer hold their job."""
    discard_scratch()
    abandoned = PendingFile.objects.exclude(job__state=State.RUNNING, job__attempt=F("attempt"))
    for file in list(abandoned.filter(due_at__lte=Now())):
        # This waits for an upload that is committing right now, which takes the row away.
        row = PendingFile.objects.filter(pk=file.pk)
        if row.update(due_at=F("due_at")):
            default_storage.delete(file.name)
            if file.delete_twice:
                row.update(job=None, delete_twice=False, due_at=Now() + LATEST_WRITE)
            else:
                row.delete()


def discard_scratch() -> list[Path]:
    """Those on this host. Gives the folders that could not be deleted."""
    # Folders are listed first, so that one made meanwhile is not taken for a leftover.
    folders = set(scratch_root().glob("*"))
    running = Job.objects.filter(state=State.RUNNING).values_list("pk", "attempt")
    folders -= {Attempt(*held).scratch for held in running}
    for folder in folders:
        shutil.rmtree(folder, ignore_errors=True)
    return [folder for folder in folders if folder.exists()]
