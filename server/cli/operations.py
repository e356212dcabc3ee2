from collections.abc import Iterator

import click
from rich.console import RenderableType
from rich.filesize import decimal
from rich.table import Table

from ml.messages import Message
from server.api.operations import OperationsSerializer
from server.cli.command import Command, Outcome
from server.cli.health import verdict
from server.operations.overview import Overview, overview
from server.withdrawal.receipts import moment


@click.command(cls=Command)
def operations() -> Outcome:
    """Show the workers, the queues, the disks, the last backup and the last week's failures."""
    found = overview(None)
    return Outcome(OperationsSerializer(found).data, list(_described(found)))


def _described(found: Overview) -> Iterator[Message | RenderableType]:
    queues = Table("Queue", "Workers", "Running", "Waiting", "Longest wait", box=None)
    for each in found.queues:
        figures = map(str, (each.workers, each.running, each.waiting))
        queues.add_row(each.queue, *figures, f"{each.longest_wait:.0f} s")
    yield from (verdict(found.down), "", queues, "")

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
        yield Message("The last backup is of {at}.", at=moment(backup.made_at))
    else:
        yield Message("There is no backup yet. Run `glossa backup FILE`.")
    yield from found.ledger_warnings

    failures = Table("Job", "Study", "Failed at", "Cause", box=None)
    for job in found.failures:
        at = moment(job.finished_at) if job.finished_at else ""
        failures.add_row(str(job.id), job.study, at, str(job.error))
    yield from ("", Message("Jobs that failed in the last seven days: {n}.", n=found.failed))
    yield from (failures,) if found.failures else ()
