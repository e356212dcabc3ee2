"""Consent is asked again all through a long job."""

import time
from collections.abc import Callable

from ml.messages import Message
from ml.progress import Progress

SECONDS_BETWEEN_CONSENT_CHECKS = 5


class WhileConsented:
    """Progress that ends the work soon after `check` finds that a patient has withdrawn."""

    def __init__(self, job: Progress, check: Callable[[], None]) -> None:
        self._job, self._check = job, check
        self._check_at = 0.0

    def advance(self, done: float, step: Message) -> None:
        self._job.advance(done, step)
        if time.monotonic() >= self._check_at:
            self._check()
            self._check_at = time.monotonic() + SECONDS_BETWEEN_CONSENT_CHECKS

    def log(self, line: Message) -> None:
        self._job.log(line)
