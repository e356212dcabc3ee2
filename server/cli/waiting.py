"""Waiting for a job at the command line, whether or not a worker is running."""

import time
from contextlib import ExitStack, suppress

from django.db.models.functions import Now

from ml.messages import Message, Refusal
from ml.progress import Progress
from server.cli.progress import progress_bar
from server.jobs.models import UNFINISHED, Job, State, Worker
from server.jobs.processes import Child
from server.jobs.queueing import cancel
from server.jobs.sweeper import reclaim_expired

SECONDS_BETWEEN_LOOKS = 0.2


def wait_for(job: Job, *, cancel_on_interrupt: bool = True) -> Job:
    """Show the job's progress and log, and return it when done. Refuse if it ends otherwise."""
    try:
        with progress_bar() as progress:
            _follow(job, progress)
    except KeyboardInterrupt:
        if cancel_on_interrupt:
            with suppress(Refusal):
                cancel(job)
        raise
    if job.state == State.CANCELED:
        raise Refusal("Job {job} was canceled.", job=job.pk)
    if job.state == State.FAILED:
        raise Refusal("Job {job} failed. {error}", job=job.pk, error=Message.from_json(job.error))
    return job


def _follow(job: Job, progress: Progress) -> None:
    last_line = 0
    own_worker: Child | None = None
    attempt_before = 0
    due = Job.objects.filter(pk=job.pk, state=State.QUEUED, due_at__lte=Now())
    with ExitStack() as workers:
        while True:
            own_has_ended = own_worker is not None and own_worker.exit_status() is not None
            job.refresh_from_db()
            for line in job.log.filter(pk__gt=last_line):
                progress.log(Message.from_json(line.message))
                last_line = line.pk
            if job.state not in UNFINISHED:
                return
            progress.advance(job.progress, _step(job))
            if own_has_ended:
                if job.attempt == attempt_before:
                    raise Refusal("No worker could be started for job {job}.", job=job.pk)
                own_worker = None
            if not Worker.objects.alive().filter(queue=job.queue).exists():
                reclaim_expired()
                if own_worker is None and due.exists():
                    job.refresh_from_db()
                    own_worker = workers.enter_context(Child("workers", job.queue, "auto", job.pk))
                    attempt_before = job.attempt
            time.sleep(SECONDS_BETWEEN_LOOKS)


def _step(job: Job) -> Message:
    if job.state == State.QUEUED:
        return Message("Waiting for a worker")
    return Message.from_json(job.step or job.title)
