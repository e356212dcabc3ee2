"""`glossa operations`, `glossa health` and `glossa migrate`."""

from collections.abc import Iterator

import click
from django.utils.timezone import localtime
from rich.console import RenderableType
from rich.filesize import decimal
from rich.table import Table

from ml.messages import Message, Refusal
from server.cli.command import Command, Outcome
from server.operations.health import Service, can_read, has_a_worker_here, what_is_down
from server.operations.overview import Overview, overview


@click.command(cls=Command)
def operations() -> Outcome:
    """Show the workers, the queues, the last week's failures and the disks."""
    from server.api.operations import OperationsSerializer  # `health` runs often, and needs no API.

    found = overview(None)
    return Outcome(OperationsSerializer(found).data, list(_described(found)))


@click.command(cls=Command)
@click.option("--worker", is_flag=True, help="Ask only whether a worker on this host is alive.")
def health(worker: bool) -> Outcome:
    """Say which parts are down. The exit status is 1 if any is."""
    if worker:
        if not has_a_worker_here():
            raise Refusal("No worker on this host has reported lately. Look at its log.")
        return Outcome({"up": True}, [Message("A worker on this host is alive.")])
    down = what_is_down()
    return Outcome({"ready": can_read(down), "down": down}, [_verdict(down)], refused=bool(down))


@click.command(cls=Command)
def migrate() -> Outcome:
    """Bring the database up to date, as every command first does, and do nothing else."""
    return Outcome({"migrated": True}, [Message("The database is up to date.")])


def _verdict(down: list[Service]) -> Message:
    if not down:
        return Message("All parts work.")
    if can_read(down):
        return Message("Down: {parts}. Reading goes on.", parts=", ".join(down))
    return Message("Down: {parts}. Readers cannot work.", parts=", ".join(down))


def _described(found: Overview) -> Iterator[Message | RenderableType]:
    queues = Table("Queue", "Workers", "Running", "Waiting", "Longest wait", box=None)
    for each in found.queues:
        figures = map(str, (each.workers, each.running, each.waiting))
        queues.add_row(each.queue, *figures, f"{each.longest_wait:.0f} s")
    yield from (_verdict(found.down), "", queues, "")

    workers = Table("Worker", "Device", "Memory", "Free disk", "Job", box=None)
    for post in found.workers:
        worker, job = post.worker, post.job
        gpu = f", {worker.gpu_name}, {decimal(worker.gpu_memory)}" if worker.gpu else ""
        workers.add_row(
            worker.name,
            worker.device + gpu,
            f"{decimal(worker.memory_used)} / {decimal(worker.memory)}",
            decimal(worker.disk_free),
            f"{job.id} {job.kind} {job.progress:.0%}" if job else "-",
        )
    yield from (workers, "") if found.workers else ()

    disks = Table("Disk of", "Free", "Size", box=None)
    for disk in found.disks:
        disks.add_row(", ".join(disk.uses), decimal(disk.free), decimal(disk.total))
    yield from (disks, Message("The database takes {size}.", size=decimal(found.database_bytes)))

    if backup := found.backup:
        yield Message(
            "The last backup is of {at}.", at=f"{localtime(backup.made_at):%Y-%m-%d %H:%M}"
        )
    else:
        yield Message("There is no backup yet. Run `glossa backup FILE`.")
    for folder in found.ledgers_behind:
        yield Message(
            "The ledger in {folder} lacks an erasure. Back up there again.", folder=folder
        )

    failures = Table("Job", "Study", "Failed at", "Cause", box=None)
    for job in found.failures:
        at = f"{localtime(job.finished_at):%Y-%m-%d %H:%M}"
        failures.add_row(str(job.id), job.study, at, str(job.error))
    yield from ("", Message("Jobs that failed in the last seven days: {n}.", n=found.failed))
    yield from (failures,) if found.failures else ()
