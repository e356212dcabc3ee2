import click

from ml.messages import Message
from server.cli.command import Command, Outcome, say, stderr
from server.cli.supervisor import Supervisor, device_option
from server.jobs.models import Queue


@click.command(cls=Command)
@click.option("--queue", required=True, type=click.Choice(Queue.values))
@device_option
def worker(queue: str, device: str) -> Outcome:
    """Run one worker for a queue of jobs, until Ctrl-C."""
    say(Message("Taking {queue} jobs. Press Ctrl-C to stop.", queue=queue), stderr)
    with Supervisor() as supervisor:
        supervisor.add_worker(queue, device)
        supervisor.run()
    return Outcome({"queue": queue, "device": device})
