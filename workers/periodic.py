"""Background work that goes on while a job keeps the main thread busy."""

import logging
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TypeVar

from django.conf import settings
from django.db import connection

from server.config.outages import outage

BEATS_PER_LEASE = 6
SECONDS_A_BEAT = 0.05
LONGEST_REST = 24

Found = TypeVar("Found")

logger = logging.getLogger(__name__)


@contextmanager
def every_beat(action: Callable[[], object], seconds: float | None = None) -> Iterator[None]:
    """Run `action` in a thread, by default several times a lease, while the block lasts."""
    ended = threading.Event()

    def repeat() -> None:
        while not ended.wait(seconds or settings.JOB_LEASE_SECONDS / BEATS_PER_LEASE):
            with surviving():
                action()

    thread = threading.Thread(target=repeat, daemon=True)
    thread.start()
    try:
        yield
    finally:
        ended.set()
        thread.join()


@contextmanager
def surviving() -> Iterator[None]:
    """For work that a worker comes back to anyway: no error in it ends the worker."""
    try:
        yield
    except Exception as error:
        if found := outage(error):
            logger.warning("The %s is out, and the worker tries again", found.part)
        else:
            logger.exception("A worker's background task failed")
    finally:
        connection.close()


def sparingly(check: Callable[[], Found]) -> Callable[[], Found | None]:
    """A check that grows with the studies sits out a beat for each `SECONDS_A_BEAT` that it took.

    So it comes at every beat in a small study, and takes a hundredth of a core in a large one.
    """
    rest = 0

    def when_rested() -> Found | None:
        nonlocal rest
        if rest:
            rest -= 1
            return None
        began = time.monotonic()
        found = check()
        rest = min(int((time.monotonic() - began) / SECONDS_A_BEAT), LONGEST_REST)
        return found

    return when_rested
