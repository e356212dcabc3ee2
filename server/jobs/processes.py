"""Child processes that end with their parent, however it ends, on every platform.

A child's stdin is a pipe from its parent. The system closes it when the parent dies, and the parent
closes it to ask the child to stop. All that is ever written to it is the word to go ahead.
"""

import os
import signal
import subprocess
import sys
import threading
from collections.abc import Callable, Mapping
from contextlib import suppress
from typing import Self

import psutil

SECONDS_TO_STOP = 20
STDERR = 2


class Child:
    """Runs `python -m module`. As a context manager, it stops the child on the way out."""

    def __init__(
        self, module: str, *arguments: object, defaults: Mapping[str, str] | None = None
    ) -> None:
        """`defaults` are variables for its environment, where this process's lacks them."""
        self._module, self._arguments, self._defaults = module, arguments, defaults
        self._process = subprocess.Popen(
            # -P keeps a folder named "server" or "ml" in the working directory off the path.
            [sys.executable, "-P", "-m", module, *map(str, arguments)],
            env={**(defaults or {}), **os.environ},
            stdin=subprocess.PIPE,
            # Whatever a library prints must not end up in the output of `--json`.
            stdout=STDERR,
            # Ctrl-C reaches the parent alone, which then stops its children in good order.
            process_group=0,
            creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),
        )

    def exit_status(self, wait: float = 0) -> int | None:
        """None while the child still runs after `wait` seconds."""
        with suppress(subprocess.TimeoutExpired):
            return self._process.wait(wait)
        return None

    def go_ahead(self) -> None:
        assert self._process.stdin
        # If the child has ended, its exit status says so.
        with suppress(OSError):
            os.write(self._process.stdin.fileno(), b"\n")

    def ask_to_stop(self) -> None:
        assert self._process.stdin
        self._process.stdin.close()

    def kill(self) -> None:
        """End the child at once, with everything that it started."""
        if self.exit_status() is None:
            child = psutil.Process(self._process.pid)
            for process in [child, *child.children(recursive=True)]:
                with suppress(psutil.NoSuchProcess):
                    process.kill()
            self._process.wait()
        self.ask_to_stop()

    def again(self) -> Self:
        """End this child, and start another like it."""
        self.kill()
        return type(self)(self._module, *self._arguments, defaults=self._defaults)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.ask_to_stop()
        self.exit_status(wait=SECONDS_TO_STOP)
        self.kill()


def end_with_parent() -> threading.Event:
    """In a `Child`: send this process SIGTERM once its parent has asked it to stop, or is gone.

    The event is set by the parent's `go_ahead`.
    """
    may_go_ahead = threading.Event()
    # On Windows, a thread that waits on stdin itself blocks the loading of some libraries.
    pipe = os.dup(0)
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)

    def wait() -> None:
        while os.read(pipe, 1):
            may_go_ahead.set()
        if sys.platform == "win32":
            signal.raise_signal(signal.SIGTERM)
        else:
            # Sent to the whole process, it also wakes a main thread that is waiting.
            os.kill(os.getpid(), signal.SIGTERM)

    threading.Thread(target=wait, daemon=True).start()
    return may_go_ahead


def on_stop_signal(stop: Callable[[], object]) -> None:
    """Call `stop` on Ctrl-C or SIGTERM, in place of ending the process."""
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda *_: stop())
