import re
from functools import partial

import click

from ml.messages import Message
from server.cli.command import Command, Outcome, say, stderr
from server.cli.supervisor import supervise
from server.jobs.models import Queue
from server.jobs.processes import Child


def _check_device(ctx: click.Context, param: click.Parameter, device: str) -> str:
    if not re.fullmatch(r"auto|cpu|cuda:\d+", device):
        raise click.BadParameter("write auto, cpu or cuda:N, such as cuda:0.")
    return device


device_option = click.option(
    "--device",
    default="auto",
    show_default=True,
    metavar="auto|cpu|cuda:N",
    callback=_check_device,
    help="Where models train.",
)


@click.command(cls=Command)
@click.option("--queue", required=True, type=click.Choice(Queue.values))
@device_option
def worker(queue: str, device: str) -> Outcome:
    """Run one worker for a queue of jobs, until Ctrl-C."""
    say(Message("Taking {queue} jobs. Press Ctrl-C to stop.", queue=queue), stderr)
    supervise({f"{queue} worker": partial(Child, "workers", queue, device)})
    return Outcome({"queue": queue, "device": device})
