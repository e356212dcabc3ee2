"""Renewing a job's lease from beside its work, but not for ever while the work hangs."""

import logging
import os
from contextlib import suppress
from datetime import datetime

from django.conf import settings

from ml.messages import Message
from server.jobs.attempts import Attempt, Interrupted
from workers.periodic import BEATS_PER_LEASE

logger = logging.getLogger(__name__)


class Pulse:
    """Each report, log line and transaction of a job renews its lease too, and so shows life.

    Silence is counted in beats, since the clock goes on while a laptop sleeps.
    """

    def __init__(self, attempt: Attempt, *, in_this_process: bool) -> None:
        self._attempt, self._in_this_process = attempt, in_this_process
        self._last_beat: datetime | None = None
        self._silent_beats = 0

    def beat(self) -> None:
        is_silent = self._renewed_at() == self._last_beat
        self._silent_beats = self._silent_beats + 1 if is_silent else 0
        seconds = self._silent_beats * settings.JOB_LEASE_SECONDS / BEATS_PER_LEASE
        if seconds >= 60 * settings.JOB_SILENCE_MINUTES:
            self._give_up()
        with suppress(Interrupted):
            self._attempt.renew()
        self._last_beat = self._renewed_at()

    def _renewed_at(self) -> datetime | None:
        return self._attempt.held.values_list("heartbeat_at", flat=True).first()

    def _give_up(self) -> None:
        logger.error("Job %s hangs", self._attempt.job_id)
        cause = Message(
            "The job gave no sign of life for {minutes} minutes. If it needs longer, raise "
            "GLOSSA_JOB_SILENCE_MINUTES.",
            minutes=f"{settings.JOB_SILENCE_MINUTES:g}",
        )
        try:
            with suppress(Interrupted):
                self._attempt.crash(cause)
        finally:
            if self._in_this_process:
                # Nothing else frees a thread that hangs. Whoever started the worker starts another.
                os._exit(1)
