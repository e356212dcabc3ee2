import re

import click

from ml.messages import Message
from server.cli.command import Command, Outcome, say, stderr
from server.cli.supervisor import Supervisor
from server.jobs.models import Queue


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


def start_worker(supervisor: Supervisor, queue: str, device: str) -> None:
    supervisor.start(f"{queue} worker", "workers", queue, device)


@click.command(cls=Command)
@click.option("--queue", required=True, type=click.Choice(Queue.values))
@device_option
def worker(queue: str, device: str) -> Outcome:
    """Run one worker for a queue of jobs, until Ctrl-C."""
    say(Message("Taking {queue} jobs. Press Ctrl-C to stop.", queue=queue), stderr)
    with Supervisor() as supervisor:
        start_worker(supervisor, queue, device)
        supervisor.keep_running()
    return Outcome({"queue": queue, "device": device})
