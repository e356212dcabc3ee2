"""Background work that goes on while a job keeps the main thread busy."""

import logging
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from django.conf import settings
from django.db import connection

from server.config.outages import outage

BEATS_PER_LEASE = 6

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
