"""What a handler is given: its job, and the only ways to leave anything behind."""

import time
from contextlib import AbstractContextManager
from functools import partial
from pathlib import Path
from typing import Any, NoReturn

from django.core.files import File
from django.core.files.storage import default_storage

from ml.messages import Message
from server.config.file_names import new_name
from server.jobs.attempts import Attempt, Interrupted
from server.jobs.models import Job, PendingFile
from server.jobs.queueing import discard
from workers.patience import patiently, stopping

SECONDS_BETWEEN_REPORTS = 0.25


class JobContext:
    """Implements `Progress`. Once the attempt has lost its job, its methods raise `Interrupted`.

    Outside a transaction they wait out a short outage, so the work only pauses.
    """

    def __init__(self, attempt: Attempt, device: str) -> None:
        job = Job.objects.select_related("study", "started_by").get(pk=attempt.job_id)
        self.id = job.pk
        self.kind = job.kind
        self.study = job.study
        self.params: dict[str, Any] = job.params
        self.started_by = job.started_by
        self.device = device
        self.scratch = attempt.scratch
        self.attempt = attempt
        self._reported_step = ""
        self._quiet_until = 0.0

    def advance(self, done: float, step: Message) -> None:
        if stopping.is_set():
            raise Interrupted
        if step.template == self._reported_step and time.monotonic() < self._quiet_until:
            return
        share = min(max(0, float(done)), 1)
        patiently(partial(self.attempt.renew, progress=share, step=step.to_json()))
        self._reported_step = step.template
        self._quiet_until = time.monotonic() + SECONDS_BETWEEN_REPORTS

    def log(self, line: Message) -> None:
        patiently(partial(self.attempt.log, line))

    def transaction(self) -> AbstractContextManager[None]:
        """A transaction for work that is worth keeping even if the job never finishes."""
        return self.attempt.fenced()

    def store(self, path: Path, folder: str) -> str:
        """Copy a file into storage and return its name. It stays only if this attempt finishes.

        Call this outside a transaction, or a crash would roll back the note that finds the file.
        """
        # An attempt that has lost its job may have lost its scratch folder too.
        patiently(self.attempt.renew)
        with path.open("rb") as file:
            name = new_name(folder, file, path.suffix)

        def note() -> None:
            with self.attempt.fenced():
                PendingFile.objects.create(job_id=self.id, attempt=self.attempt.number, name=name)

        def copy() -> None:
            with path.open("rb") as content:
                default_storage.save(name, File(content))

        patiently(note)
        patiently(copy)
        if not patiently(self.attempt.held.exists):
            # The sweeper may have looked for the file before it was there.
            discard([name])
            raise Interrupted
        return name

    def forgive_crashes(self) -> None:
        """A job that keeps getting further does not keep crashing, however often it is killed."""
        self.attempt.renew(crashes=0, outages=0)

    def keep(self, name: str) -> None:
        """Let a stored file outlive this attempt. Call it in the transaction that records it."""
        PendingFile.objects.filter(job=self.id, name=name).delete()

    def discard(self, name: str) -> None:
        """Have a stored file deleted, once the transaction that forgets it has committed."""
        discard([name])

    def give_way(self, reason: Message) -> NoReturn:
        """End this attempt, and queue the job behind those that wait."""
        patiently(partial(self.attempt.hand_back, reason))
        raise Interrupted

    def finishing(self) -> AbstractContextManager[dict[str, Any]]:
        """The last transaction, which also ends the job. Fill the dict with the job's result."""
        return self.attempt.finishing()
