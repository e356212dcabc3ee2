"""Keeps the web server and workers running until Ctrl-C or SIGTERM."""

import re
import threading
from collections.abc import Callable
from contextlib import ExitStack
from typing import Self

import click

from ml.messages import Message, Refusal
from server.cli.command import say, stderr
from server.jobs.processes import Child, on_stop_signal

SECONDS_BETWEEN_LOOKS = 0.02
SECONDS_BEFORE_RESTART = 1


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


class Supervisor:
    """A context manager, which stops all children on the way out."""

    def __init__(self) -> None:
        self._stopped = threading.Event()
        self._children: dict[str, Child] = {}

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        with ExitStack() as stack:
            for child in self._children.values():
                stack.enter_context(child).ask_to_stop()

    def add(self, name: str, child: Child) -> None:
        self._children[name] = child

    def add_worker(self, queue: str, device: str) -> None:
        self.add(f"{queue} worker", Child("workers", queue, device))

    def run(
        self, is_ready: Callable[[], bool] = lambda: True, then: Callable[[], None] = lambda: None
    ) -> None:
        """Let the children go ahead, and start each again whenever it ends.

        One that ends before `is_ready` is not started again: it would only fail in the same way.
        """
        from django.db import connection

        connection.close()
        on_stop_signal(self._stopped.set)
        for child in self._children.values():
            child.go_ahead()
        while not is_ready():
            if ended := self._ended():
                raise Refusal(
                    "The {name} process could not start. Its error is above.", name=min(ended)
                )
            if self._stopped.wait(SECONDS_BETWEEN_LOOKS):
                return
        then()
        while not self._stopped.wait(SECONDS_BEFORE_RESTART):
            for name, status in self._ended().items():
                self._restart(name, status)

    def _restart(self, name: str, status: int) -> None:
        again = Message(
            "The {name} process ended with status {status}, and starts again.",
            name=name,
            status=status,
        )
        say(again, stderr)
        self._children[name] = self._children[name].again()
        self._children[name].go_ahead()

    def _ended(self) -> dict[str, int]:
        """The exit status of each child that has one."""
        statuses = {name: child.exit_status() for name, child in self._children.items()}
        ended = {name: status for name, status in statuses.items() if status is not None}
        # A service manager may signal the children just before their parent. That is no fault.
        return {} if ended and self._stopped.wait(SECONDS_BEFORE_RESTART) else ended
