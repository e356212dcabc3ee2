"""When a long run lets another job have its worker."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from server.evaluations.models import Run
from server.evaluations.sharing import is_in_the_way, training_workers
from server.registry.loop import start_due_training

SECONDS_A_TURN = 60
SECONDS_IDLE = 5
TURN_PER_SET_UP = 5
"""A turn lasts long enough to be worth writing the dataset for."""


class Turn:
    """`give_way` does not return."""

    def __init__(self, run: Run, give_way: Callable[[], None]) -> None:
        self._run, self._give_way = run, give_way
        self._worked_at = time.monotonic()
        self._ends = self._retrain_at = self._worked_at + SECONDS_A_TURN

    @contextmanager
    def setting_up(self) -> Iterator[None]:
        began = time.monotonic()
        yield
        self._worked_at = time.monotonic()
        length = max(SECONDS_A_TURN, TURN_PER_SET_UP * (self._worked_at - began))
        self._ends = self._worked_at + length

    def after_work(self) -> None:
        self._worked_at = time.monotonic()
        if self._worked_at >= self._ends:
            self._offer_the_worker()

    def while_idle(self) -> None:
        if time.monotonic() >= self._worked_at + SECONDS_IDLE:
            self._offer_the_worker()

    def _offer_the_worker(self) -> None:
        # The loop's retrains are started by idle workers, of which a long run may leave none.
        if time.monotonic() >= self._retrain_at and training_workers():
            start_due_training()
            self._retrain_at = time.monotonic() + SECONDS_A_TURN
        if is_in_the_way(self._run):
            self._give_way()
