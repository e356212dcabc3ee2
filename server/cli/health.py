import click

from ml.messages import Message, Refusal
from server.cli.command import Command, Outcome
from server.operations.health import Service, can_read, has_a_worker_here, what_is_down


@click.command(cls=Command)
@click.option("--worker", is_flag=True, help="Ask only whether a worker on this host is alive.")
def health(worker: bool) -> Outcome:
    """Say which parts are down. The exit status is 1 if any is."""
    if worker:
        if not has_a_worker_here():
            raise Refusal("No worker on this host has reported lately. Look at its log.")
        return Outcome({"up": True}, [Message("A worker on this host is alive.")])
    down = what_is_down()
    return Outcome({"ready": can_read(down), "down": down}, [verdict(down)], refused=bool(down))


def verdict(down: list[Service]) -> Message:
    if not down:
        return Message("All parts work.")
    if can_read(down):
        return Message("Down: {parts}. Reading goes on.", parts=", ".join(down))
    return Message("Down: {parts}. Readers cannot work.", parts=", ".join(down))
