"""Which job a worker takes next, and when a running one is in another's way.

Studies take turns, and so do the jobs of one study. Heavy jobs go to a graphics card.
"""

from collections import Counter
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from typing import Self

from django.db.models import Max, Q, QuerySet
from django.db.models.functions import Now

from server.jobs.models import Job, State, Worker

WAIT_FOR_GPU = timedelta(minutes=10)
"""After so long behind other jobs, a heavy one is better off on an idle CPU."""

_NEVER = datetime.min.replace(tzinfo=UTC)


def waiting(queue: str) -> QuerySet[Job]:
    """The queued jobs, less those that are backing off."""
    return Job.objects.filter(queue=queue, state=State.QUEUED, due_at__lte=Now())


@dataclass(frozen=True, slots=True)
class Fleet:
    """The workers of one queue and its running jobs, at one moment."""

    queue: str
    workers: list[Worker]
    running: list[Job]

    @classmethod
    def of(cls, queue: str, *, without: int | None = None) -> Self:
        """`without` is a job to leave out, as if it had given up its worker."""
        running = Job.objects.filter(queue=queue, state=State.RUNNING)
        held = [job for job in running.only("study", "worker", "gpu") if job.pk != without]
        return cls(queue, list(Worker.objects.alive().filter(queue=queue)), held)

    @property
    def idle(self) -> list[Worker]:
        busy = {job.worker for job in self.running}
        return [worker for worker in self.workers if worker.name not in busy]

    @property
    def has_gpu(self) -> bool:
        return any(worker.gpu for worker in self.workers)

    def room(self, *, heavy: bool) -> int:
        """How many more such jobs could start at once."""
        if heavy and self.has_gpu:
            return len({worker.gpu for worker in self.idle if self._has_free_gpu(worker)})
        return len(self.idle)

    def next_job(self, worker: Worker) -> Job | None:
        return self.first_of(self.open_to(worker))

    def open_to(self, worker: Worker) -> QuerySet[Job]:
        due = waiting(self.queue)
        if not worker.gpu:
            overdue = Q(due_at__lte=Now() - WAIT_FOR_GPU)
            return due.filter(Q(heavy=False) | overdue) if self.has_gpu else due
        if not self._has_free_gpu(worker):
            return due.filter(heavy=False)
        return due.filter(heavy=True) if any(not each.gpu for each in self.idle) else due

    def first_of(self, jobs: QuerySet[Job]) -> Job | None:
        """The study with the fewest workers goes first, and of equals the one that waited longest.

        Within a study, a job that has not yet had a turn goes before those that have.
        """
        in_line = list(jobs.only("study", "attempt", "heavy").order_by("due_at", "pk"))
        studies = {job.study_id for job in in_line}
        workers = Counter(job.study_id for job in self.running)
        served = self._last_served(studies - workers.keys()) if len(studies) > 1 else {}

        def place(job: Job) -> tuple[int, datetime, bool]:
            return workers[job.study_id], served.get(job.study_id) or _NEVER, job.attempt > 0

        return min(in_line, key=place, default=None)

    def _last_served(self, studies: set[int]) -> dict[int, datetime | None]:
        jobs = Job.objects.filter(queue=self.queue, study__in=studies)
        return dict(jobs.values_list("study").annotate(Max("heartbeat_at")))

    def _has_free_gpu(self, worker: Worker) -> bool:
        return bool(worker.gpu) and all(job.gpu != worker.gpu for job in self.running)


def is_in_the_way(job_id: int, own: QuerySet[Job] | None = None) -> bool:
    """Whether this job's worker would start a job that no other can. `own` jobs do not count."""
    job = Job.objects.get(pk=job_id)
    fleet = Fleet.of(job.queue, without=job.pk)
    # A command's own worker has no row: it runs one job and ends.
    worker = next((each for each in fleet.workers if each.name == job.worker), None)
    if worker is None:
        return False
    blocked = fleet.open_to(worker)
    for other in fleet.idle:
        if other != worker:
            blocked = blocked.exclude(pk__in=fleet.open_to(other))
    first = fleet.first_of(blocked if own is None else blocked.exclude(pk__in=own))
    workers = Counter(each.study_id for each in fleet.running)
    return first is not None and workers[first.study_id] <= workers[job.study_id]
