"""One try at a job. Every write names its attempt, so one that has lost the job changes nothing."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import timedelta
from functools import partial
from pathlib import Path
from typing import Any, Self

from django.conf import settings
from django.db import IntegrityError, transaction
from django.db.models import F, QuerySet
from django.db.models.functions import Now

from ml.messages import Message
from server.jobs.broker import wake_worker
from server.jobs.models import Job, LogLine, PendingFile, State

MAX_CRASHES = 3
MAX_OUTAGES = 30
LONGEST_BACK_OFF = 60
"""In seconds. With that many tries, a job outlasts an outage of 25 minutes."""


class Interrupted(BaseException):
    """The attempt must stop: the job was canceled or given to another, or its worker is stopping.

    Like KeyboardInterrupt, it passes through a library's `except Exception`.
    """


def scratch_root() -> Path:
    return Path(settings.DATA_DIR) / "scratch"


@dataclass(frozen=True, slots=True)
class Attempt:
    job_id: int
    number: int

    @classmethod
    def claim(cls, job_id: int, worker: str = "", gpu: str = "") -> Self | None:
        """Take the job if it is queued and the card free. Of any number who try, one gets it."""
        queued = Job.objects.filter(pk=job_id, state=State.QUEUED)
        last = queued.values_list("attempt", flat=True).first()
        if last is None:
            return None
        times = {"started_at": Now(), "heartbeat_at": Now()}
        try:
            with transaction.atomic():
                won = queued.filter(attempt=last).update(
                    state=State.RUNNING, attempt=last + 1, worker=worker, gpu=gpu, **times
                )
        except IntegrityError:
            return None
        return cls(job_id, last + 1) if won else None

    @property
    def scratch(self) -> Path:
        return scratch_root() / f"{self.job_id}-{self.number}"

    @property
    def held(self) -> QuerySet[Job]:
        """The job's row, for as long as this attempt holds it."""
        return Job.objects.filter(pk=self.job_id, attempt=self.number, state=State.RUNNING)

    def renew(self, **changes: Any) -> None:
        """Renew the lease and change the row, or raise `Interrupted`."""
        if not self.held.update(heartbeat_at=Now(), **changes):
            raise Interrupted

    @contextmanager
    def fenced(self) -> Iterator[None]:
        """A transaction that holds the row's lock, so nobody takes the job before it commits."""
        with transaction.atomic():
            self.renew()
            yield

    def log(self, line: Message) -> None:
        with self.fenced():
            LogLine.objects.create(job_id=self.job_id, message=line.to_json())

    @contextmanager
    def finishing(self) -> Iterator[dict[str, Any]]:
        result: dict[str, Any] = {}
        with self.fenced():
            yield result
            PendingFile.objects.filter(job=self.job_id, attempt=self.number).delete()
            self.renew(state=State.DONE, result=result, progress=1, step=None, finished_at=Now())

    def fail(self, error: Message) -> None:
        self.renew(state=State.FAILED, error=error.to_json(), finished_at=Now())

    def hand_back(self, reason: Message, seconds: float = 0) -> None:
        """Put the job back, at the end of its queue. No worker takes it for so many seconds."""
        with transaction.atomic():
            self.log(reason)
            queue = self.held.get().queue
            due_at = Now() + timedelta(seconds=seconds)
            self.renew(state=State.QUEUED, progress=0, step=None, due_at=due_at)
            transaction.on_commit(partial(wake_worker, queue))

    def crash(self, cause: Message) -> None:
        """Hand the job back after its process or worker has died, or fail it if that recurs."""
        with transaction.atomic():
            self.renew(crashes=F("crashes") + 1)
            if (crashes := self.held.get().crashes) < MAX_CRASHES:
                again = Message("{cause} The job starts again.", cause=cause)
                self.hand_back(again, _back_off(crashes))
            else:
                self.fail(
                    Message(
                        "The job crashed {times} times. {cause}", times=MAX_CRASHES, cause=cause
                    )
                )

    def put_off(self, cause: Message) -> None:
        """Hand the job back after an outage, which is no fault of its own and so no crash."""
        with transaction.atomic():
            self.renew(outages=F("outages") + 1)
            if (outages := self.held.get().outages) < MAX_OUTAGES:
                seconds = _back_off(outages)
                again = Message(
                    "{cause} The job starts again in {seconds} s.", cause=cause, seconds=seconds
                )
                self.hand_back(again, seconds)
            else:
                self.fail(
                    Message("The job was tried {times} times. {cause}", times=outages, cause=cause)
                )


def _back_off(faults: int) -> int:
    return min(1 << (faults - 1), LONGEST_BACK_OFF)
