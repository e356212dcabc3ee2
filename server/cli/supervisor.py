"""Keeps child processes running until Ctrl-C or SIGTERM."""

import threading
from collections.abc import Callable, Mapping
from contextlib import ExitStack

from django.db import connection

from ml.messages import Message, Refusal
from server.cli.command import say, stderr
from server.jobs.processes import Child, on_stop_signal

SECONDS_BETWEEN_LOOKS = 0.1
SECONDS_BEFORE_RESTART = 1


def supervise(
    starters: Mapping[str, Callable[[], Child]], announce: Callable[[], bool] = lambda: True
) -> None:
    """Start each child, and again whenever it ends.

    `announce` is called until it says that all is ready. A child that ends before then is not
    started again: it would only fail in the same way.
    """
    stopped = threading.Event()
    on_stop_signal(stopped.set)
    connection.close()
    children: dict[str, Child] = {}
    announced = False
    try:
        for name, start in starters.items():
            children[name] = start()
        while not stopped.wait(SECONDS_BEFORE_RESTART if announced else SECONDS_BETWEEN_LOOKS):
            announced = announced or announce()
            for name, child in children.items():
                if (status := child.exit_status()) is None:
                    continue
                child.kill()
                if stopped.wait(SECONDS_BEFORE_RESTART):
                    break
                if not announced:
                    raise Refusal(
                        "The {name} process could not start. Its error is above.", name=name
                    )
                say(
                    Message(
                        "The {name} process ended with status {status}, and starts again.",
                        name=name,
                        status=status,
                    ),
                    stderr,
                )
                children[name] = starters[name]()
    finally:
        with ExitStack() as stack:
            for child in children.values():
                stack.enter_context(child).ask_to_stop()
