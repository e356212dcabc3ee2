"""Showing a unit's progress and loss curves while it runs."""

import logging
import time
from collections import defaultdict

from django.db import OperationalError, connection

from ml.messages import Message
from ml.progress import Progress
from ml.protocols.units import Curve
from server.evaluations import units
from server.evaluations.models import Unit
from workers.context import JobContext

SECONDS_BETWEEN_NOTES = 1

logger = logging.getLogger(__name__)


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
        try:
            with self._job.transaction():
                units.note(self._unit, self._done, self._curves)
            self._whole.advance(units.standing(self._unit.run).progress, self._step)
        except OperationalError as error:
            # A unit is worth more than one note.
            logger.warning("Job %s could not report its progress: %s", self._job.id, error)
            connection.close()
        self._quiet_until = time.monotonic() + SECONDS_BETWEEN_NOTES
