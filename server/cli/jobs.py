from typing import Any

import click
from django.utils.timezone import localtime
from rich.table import Table

from ml.messages import Message, Refusal
from server.cli.command import Group, Outcome
from server.cli.waiting import wait_for
from server.jobs import queueing
from server.jobs.models import Job, State
from server.studies.studies import find_study


@click.group(cls=Group)
def jobs() -> None:
    """List, follow, cancel and retry jobs."""


@jobs.command("list")
@click.argument("study")
@click.option("--limit", default=20, show_default=True, type=click.IntRange(1, 10_000))
def list_jobs(study: str, limit: int) -> Outcome:
    """Show a study's newest jobs."""
    found = list(find_study(study).jobs.order_by("-id")[:limit])
    table = Table("Job", "What", "State", "Queued at", box=None)
    for job in found:
        table.add_row(
            str(job.pk),
            str(Message.from_json(job.title)),
            f"{job.state} {job.progress:.0%}" if job.state == State.RUNNING else job.state,
            f"{localtime(job.created_at):%Y-%m-%d %H:%M %Z}",
        )
    shown = table if found else Message("{study} has had no jobs yet.", study=study)
    return Outcome({"jobs": [_describe(job) for job in found]}, [shown])


@jobs.command()
@click.argument("job", type=int)
def follow(job: int) -> Outcome:
    """Show a job's log, and its progress until it ends. Ctrl-C does not cancel it."""
    return _done(wait_for(_numbered(job), cancel_on_interrupt=False))


@jobs.command()
@click.argument("job", type=int)
def cancel(job: int) -> Outcome:
    """End a job that is queued or running."""
    found = _numbered(job)
    queueing.cancel(found)
    return Outcome(_describe(found), [Message("Job {job} was canceled.", job=job)])


@jobs.command()
@click.argument("job", type=int)
def retry(job: int) -> Outcome:
    """Run a failed or canceled job again, and wait for it."""
    return _done(wait_for(queueing.retry(_numbered(job))))


def _numbered(number: int) -> Job:
    if job := Job.objects.filter(pk=number).first():
        return job
    raise Refusal("There is no job {job}. `glossa jobs list STUDY` shows them.", job=number)


def _done(job: Job) -> Outcome:
    return Outcome(_describe(job), [Message("Job {job} is done.", job=job.pk)])


def _describe(job: Job) -> dict[str, Any]:
    return {
        "id": job.pk,
        "kind": job.kind,
        "title": Message.from_json(job.title),
        "state": job.state,
        "progress": job.progress,
        "result": job.result,
        "error": job.error and Message.from_json(job.error),
        "created_at": job.created_at,
        "finished_at": job.finished_at,
    }
