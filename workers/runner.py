"""Runs one job: claims it, holds its lease, calls its handler, and sees that the attempt ends."""

import logging
import pkgutil
import traceback
from contextlib import suppress

from django.db import InterfaceError, OperationalError, close_old_connections

from ml.messages import Message, Refusal
from server.jobs.attempts import Attempt, Interrupted
from server.jobs.models import Queue
from server.jobs.processes import Child
from server.jobs.sweeper import discard_leftovers
from workers.context import JobContext, stopping
from workers.handlers import HANDLERS
from workers.periodic import every_beat

SECONDS_BETWEEN_LOOKS = 0.25
SECONDS_TO_WIND_UP = 2

logger = logging.getLogger(__name__)


def run(job_id: int, queue: Queue, device: str) -> None:
    """Run the job if it is still queued.

    Training gets a child process: that frees its memory, on the GPU too, and lets cancel end it.
    """
    if stopping.is_set() or not (attempt := Attempt.claim(job_id)):
        return

    def heartbeat() -> None:
        with suppress(Interrupted):
            attempt.renew()

    work = _watch_child if queue == Queue.TRAIN else call_handler
    with every_beat(heartbeat), suppress(Interrupted):
        work(attempt, device)
    if stopping.is_set():
        with suppress(Interrupted):
            attempt.hand_back(Message("The worker was stopped. The job waits for the next one."))
    discard_leftovers()


def run_here(job_id: int, device: str = "cpu") -> None:
    """Run a job of either queue in this thread alone, as a test or a debugger needs."""
    if attempt := Attempt.claim(job_id):
        with suppress(Interrupted):
            call_handler(attempt, device)
        discard_leftovers()


def call_handler(attempt: Attempt, device: str) -> None:
    """Turn the handler's return, or its exception, into the end of the attempt."""
    try:
        job = JobContext(attempt, device)
        if job.kind not in HANDLERS:
            raise Refusal(
                "This worker knows no job of the kind {kind}. "
                "Run the same version of Glossa on the server and its workers.",
                kind=job.kind,
            )
        job.scratch.mkdir(parents=True, exist_ok=True)
        pkgutil.resolve_name(HANDLERS[job.kind])(job)
        if attempt.held.exists():
            with attempt.finishing():
                pass
    except Refusal as refusal:
        attempt.fail(refusal.message)
    except (OperationalError, InterfaceError) as error:
        close_old_connections()
        attempt.crash(Message("The database did not answer: {error}.", error=str(error)))
    except Exception as error:
        logger.exception("Job %s failed", attempt.job_id)
        attempt.log(Message("For a bug report: {traceback}", traceback=traceback.format_exc()))
        attempt.fail(
            Message(
                "The job met an unexpected error, {error}. Its log has the details.",
                error=f"{type(error).__name__}: {error}",
            )
        )


def _watch_child(attempt: Attempt, device: str) -> None:
    with Child("workers.child", attempt.job_id, attempt.number, device) as child:
        while (status := child.exit_status(wait=SECONDS_BETWEEN_LOOKS)) is None:
            if _is_over(attempt):
                # A child that has ended its own job may still be waking a worker for the next.
                child.exit_status(wait=SECONDS_TO_WIND_UP)
            elif not stopping.is_set():
                continue
            child.kill()
            return
    # A service manager may signal the child together with its worker. That is no crash.
    if not stopping.is_set():
        attempt.crash(
            Message(
                "The job's process ended early, with status {status}. "
                "It may have run out of memory.",
                status=status,
            )
        )


def _is_over(attempt: Attempt) -> bool:
    try:
        return not attempt.held.exists()
    except OperationalError:
        close_old_connections()
        return False
