"""When a long job lets another have its worker: between units, or at a checkpoint."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial

from django.db.models import QuerySet

from ml.messages import Message
from server.jobs.models import Job
from server.jobs.scheduling import is_in_the_way
from workers.context import JobContext

SECONDS_A_TURN = 60
SECONDS_A_TRAINING = 180
SECONDS_IDLE = 5
TURN_PER_SET_UP = 5
"""A turn lasts long enough to be worth what the next one has to do again."""


class Turn:
    """`give_way` does not return. It is never called for the sake of the `own` jobs."""

    def __init__(
        self,
        job: JobContext,
        give_way: Callable[[], None] | None = None,
        own: QuerySet[Job] | None = None,
    ) -> None:
        reason = Message("The job gives way to another, and goes on after it.")
        self._give_way = give_way or partial(job.give_way, reason)
        self._is_in_the_way = partial(is_in_the_way, job.id, own)
        self._worked_at, self._set_up = time.monotonic(), 0.0
        self._ends = self._training_ends = self._worked_at + SECONDS_A_TURN

    @contextmanager
    def setting_up(self) -> Iterator[None]:
        began = time.monotonic()
        yield
        self._worked_at = time.monotonic()
        self._set_up = self._worked_at - began
        self._ends = self._worked_at + max(SECONDS_A_TURN, TURN_PER_SET_UP * self._set_up)

    def training_begins(self) -> None:
        now = time.monotonic()
        to_do_again = self._set_up + now - self._worked_at
        self._training_ends = now + max(SECONDS_A_TRAINING, TURN_PER_SET_UP * to_do_again)

    def after_checkpoint(self) -> None:
        self._offer_the_worker(self._training_ends)

    def after_work(self) -> None:
        self._worked_at = time.monotonic()
        self._offer_the_worker(self._ends)

    def while_idle(self) -> None:
        self._offer_the_worker(self._worked_at + SECONDS_IDLE)

    def _offer_the_worker(self, not_before: float) -> None:
        if time.monotonic() >= not_before and self._is_in_the_way():
            self._give_way()
