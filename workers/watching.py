"""Showing a unit's progress and loss curves while it runs."""

import time
from collections import defaultdict

from ml.messages import Message
from ml.progress import Progress
from ml.protocols.units import Curve
from server.evaluations import units
from server.evaluations.models import Unit
from workers.context import JobContext
from workers.patience import patiently

SECONDS_BETWEEN_NOTES = 1


class UnitWatcher:
    """The `Progress` of one unit. It tells `whole` how far the run has come, on all workers."""

    def __init__(self, job: JobContext, whole: Progress, unit: Unit, title: Message) -> None:
        self._job, self._whole, self._unit, self._title = job, whole, unit, title
        self._curves: dict[str, Curve] = defaultdict(list)
        self._done, self._step = 0.0, title
        self._quiet_until = 0.0
        self._tell()

    def advance(self, done: float, step: Message) -> None:
        self._done = min(max(0, float(done)), 1)
        self._step = Message("{unit}: {step}", unit=self._title, step=step)
        self._tell()

    def log(self, line: Message) -> None:
        self._whole.log(line)

    def plot(self, name: str, step: int, loss: float) -> None:
        self._curves[name].append((step, loss))
        self._tell()

    def _tell(self) -> None:
        if time.monotonic() < self._quiet_until:
            return
        self._whole.advance(patiently(self._note), self._step)
        self._quiet_until = time.monotonic() + SECONDS_BETWEEN_NOTES

    def _note(self) -> float:
        with self._job.transaction():
            units.note(self._unit, self._done, self._curves)
        return units.standing(self._unit.run).progress
