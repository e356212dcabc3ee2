"""Background work that goes on while a job keeps the main thread busy."""

import logging
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from django.conf import settings
from django.db import connection

BEATS_PER_LEASE = 6

logger = logging.getLogger(__name__)


@contextmanager
def every_beat(action: Callable[[], object]) -> Iterator[None]:
    """Run `action` in a thread, several times a lease, for as long as the block lasts."""
    ended = threading.Event()

    def repeat() -> None:
        while not ended.wait(settings.JOB_LEASE_SECONDS / BEATS_PER_LEASE):
            try:
                action()
            except Exception:
                # The database or the storage may be back by the next beat.
                logger.exception("A worker's background task failed")
            finally:
                connection.close()

    thread = threading.Thread(target=repeat, daemon=True)
    thread.start()
    try:
        yield
    finally:
        ended.set()
        thread.join()
