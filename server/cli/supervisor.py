"""Keeps child processes running until Ctrl-C or SIGTERM."""

import threading
from collections.abc import Callable
from contextlib import ExitStack
from typing import Self

from django.db import connection

from ml.messages import Message, Refusal
from server.cli.command import say, stderr
from server.jobs.processes import Child, on_stop_signal

SECONDS_BETWEEN_LOOKS = 0.02
SECONDS_BEFORE_RESTART = 1


class Supervisor:
    """A context manager, which stops all children on the way out."""

    def __init__(self) -> None:
        self._stopped = threading.Event()
        self._children: dict[str, Child] = {}

    def __enter__(self) -> Self:
        on_stop_signal(self._stopped.set)
        connection.close()
        return self

    def __exit__(self, *exception: object) -> None:
        with ExitStack() as stack:
            for child in self._children.values():
                stack.enter_context(child).ask_to_stop()

    def start(self, name: str, module: str, *arguments: object) -> None:
        self._children[name] = Child(module, *arguments)

    def wait_until(self, is_ready: Callable[[], bool]) -> bool:
        """False if stopped first. A child that ends meanwhile would only fail again, so refuse."""
        while not self._stopped.wait(SECONDS_BETWEEN_LOOKS):
            if is_ready():
                return True
            if ended := self._ended():
                raise Refusal(
                    "The {name} process could not start. Its error is above.", name=min(ended)
                )
        return False

    def keep_running(self) -> None:
        """Start each child again whenever it ends."""
        while not self._stopped.wait(SECONDS_BEFORE_RESTART):
            for name, status in self._ended().items():
                again = Message(
                    "The {name} process ended with status {status}, and starts again.",
                    name=name,
                    status=status,
                )
                say(again, stderr)
                self._children[name] = self._children[name].again()

    def _ended(self) -> dict[str, int]:
        """The exit status of each child that has one."""
        statuses = {name: child.exit_status() for name, child in self._children.items()}
        ended = {name: status for name, status in statuses.items() if status is not None}
        # A service manager may signal the children just before their parent. That is no fault.
        return {} if ended and self._stopped.wait(SECONDS_BEFORE_RESTART) else ended
