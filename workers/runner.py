"""Runs one job: holds its lease, calls its handler, and sees that the attempt ends."""

import logging
import pkgutil
import shutil
import traceback
from contextlib import suppress
from functools import partial
from typing import Any

from django.conf import settings
from django.db import Error, close_old_connections
from django.db.backends.signals import connection_created

from ml.messages import Message, Refusal
from server.config.outages import outage
from server.jobs.attempts import Attempt, Interrupted
from server.jobs.models import Job, Queue, State
from server.jobs.processes import SECONDS_TO_STOP, Child
from server.jobs.sweeper import discard_leftovers
from workers.context import JobContext
from workers.handlers import HANDLERS
from workers.hardware import find_device
from workers.local_files import use_cache
from workers.patience import patiently, stopping
from workers.periodic import every_beat, surviving
from workers.pulse import Pulse

SECONDS_BETWEEN_LOOKS = 0.25
SECONDS_TO_WIND_UP = 2
SECONDS_TO_CHECKPOINT = SECONDS_TO_STOP - 5
LEASES_IN_A_TRANSACTION = 2
OUTAGE = 75
"""The exit status of a child that could not record the end of its attempt."""

logger = logging.getLogger(__name__)


def bound_transactions() -> None:
    """Have PostgreSQL end the transaction of a worker that is frozen, whose locks others need."""
    connection_created.connect(_bound)


def _bound(connection: Any, **_: object) -> None:
    if connection.vendor == "postgresql":
        milliseconds = round(1000 * LEASES_IN_A_TRANSACTION * settings.JOB_LEASE_SECONDS)
        connection.connection.execute(f"SET idle_in_transaction_session_timeout = {milliseconds}")


def run(attempt: Attempt, queue: Queue, device: str) -> None:
    """Training gets a child process: that frees its memory, and lets cancel end it."""
    logger.info("Job %s begins its attempt %s", attempt.job_id, attempt.number)
    work = _watch_child if queue == Queue.TRAIN else call_handler
    pulse = Pulse(attempt, in_this_process=work is call_handler)
    with every_beat(pulse.beat), suppress(Interrupted):
        work(attempt, device)
    if stopping.is_set():
        with suppress(Interrupted):
            attempt.hand_back(Message("The worker was stopped. The job waits for the next one."))
    with surviving():
        if job := Job.objects.filter(pk=attempt.job_id).only("state").first():
            logger.info("Job %s is %s after attempt %s", job.pk, State(job.state), attempt.number)
        discard_leftovers()


def run_alone(job_id: int, queue: Queue, device: str) -> None:
    """As a command's own worker. Where another job has the graphics card, it takes the CPU."""
    gpu = find_device(device).gpu if Job.objects.filter(pk=job_id, heavy=True).exists() else ""
    if stopping.is_set():
        return
    if attempt := Attempt.claim(job_id, gpu=gpu):
        run(attempt, queue, device)
    elif gpu and (attempt := Attempt.claim(job_id)):
        run(attempt, queue, "cpu")


def run_here(job_id: int, device: str = "cpu", worker: str = "") -> None:
    """Run a job of either queue in this thread alone, as a test or a debugger needs."""
    if attempt := Attempt.claim(job_id, worker):
        with suppress(Interrupted):
            call_handler(attempt, device)
        discard_leftovers()


def call_handler(attempt: Attempt, device: str) -> None:
    """Turn the handler's return, or its exception, into the end of the attempt."""
    try:
        _handle(attempt, device)
    except Exception as error:  # noqa: BLE001 (`_end` records it.)
        # On a full disk, this makes room for the database to take the news.
        shutil.rmtree(attempt.scratch, ignore_errors=True)
        patiently(partial(_end, attempt, error))


def _handle(attempt: Attempt, device: str) -> None:
    job = JobContext(attempt, device)
    if job.kind not in HANDLERS:
        raise Refusal(
            "This worker knows no job of the kind {kind}. "
            "Run the same version of Glossa on the server and its workers.",
            kind=job.kind,
        )
    use_cache()
    job.scratch.mkdir(parents=True, exist_ok=True)
    pkgutil.resolve_name(HANDLERS[job.kind])(job)
    if attempt.held.exists():
        with attempt.finishing():
            pass


def _end(attempt: Attempt, error: Exception) -> None:
    if found := outage(error):
        logger.warning("Job %s is put off, since the %s is out", attempt.job_id, found.part)
        attempt.put_off(found.message)
    elif isinstance(error, Refusal):
        attempt.fail(error.message)
    else:
        logger.error("Job %s failed", attempt.job_id, exc_info=error)
        report = "".join(traceback.format_exception(error))
        attempt.log(Message("For a bug report: {traceback}", traceback=report))
        attempt.fail(
            Message(
                "The job met an unexpected error, {error}. Its log has the details.",
                error=f"{type(error).__name__}: {error}",
            )
        )


def _watch_child(attempt: Attempt, device: str) -> None:
    with Child("workers.child", attempt.job_id, attempt.number, device) as child:
        while (status := child.exit_status(wait=SECONDS_BETWEEN_LOOKS)) is None:
            if stopping.is_set():
                child.ask_to_stop()
                child.exit_status(wait=SECONDS_TO_CHECKPOINT)
            elif _is_over(attempt):
                # A child that has ended its own job may still be waking a worker for the next.
                child.exit_status(wait=SECONDS_TO_WIND_UP)
            else:
                continue
            child.kill()
            return
    # A service manager may signal the child together with its worker. That is no crash.
    if stopping.is_set():
        return
    if status == OUTAGE:
        patiently(partial(attempt.put_off, Message("The database does not answer.")))
    else:
        cause = Message(
            "The job's process ended early, with status {status}. It may have run out of memory.",
            status=status,
        )
        patiently(partial(attempt.crash, cause))


def _is_over(attempt: Attempt) -> bool:
    try:
        return not attempt.held.exists()
    except Error:
        close_old_connections()
        return False
