"""Progress on stderr: a bar in a terminal, and an occasional line in a pipe or a log file."""

import time
from collections.abc import Iterator
from contextlib import contextmanager

import rich.progress

from ml.messages import Message
from ml.progress import Progress
from server.cli.command import say, stderr

SECONDS_BETWEEN_LINES = 5


class _Bar:
    def __init__(self, bar: rich.progress.Progress) -> None:
        self._bar = bar
        self._task = bar.add_task("", total=1)

    def advance(self, done: float, step: Message) -> None:
        self._bar.update(self._task, completed=done, description=str(step))

    def log(self, line: Message) -> None:
        say(line, stderr)


class _Lines:
    def __init__(self) -> None:
        self._quiet_until = 0.0
        self._last = ""

    def advance(self, done: float, step: Message) -> None:
        if time.monotonic() >= self._quiet_until and (line := f"{done:4.0%} {step}") != self._last:
            say(line, stderr)
            self._last = line
            self._quiet_until = time.monotonic() + SECONDS_BETWEEN_LINES

    def log(self, line: Message) -> None:
        say(line, stderr)


@contextmanager
def progress_bar() -> Iterator[Progress]:
    if not stderr.is_terminal:
        yield _Lines()
        return
    with rich.progress.Progress(
        rich.progress.BarColumn(),
        rich.progress.TaskProgressColumn(),
        rich.progress.TimeElapsedColumn(),
        rich.progress.TextColumn("{task.description}", markup=False),
        console=stderr,
        transient=True,
        redirect_stdout=False,
    ) as bar:
        yield _Bar(bar)
