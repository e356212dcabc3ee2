"""Waiting for the database or the store to return, where that is cheaper than starting again."""

import logging
import threading
import time
from collections.abc import Callable
from typing import TypeVar

from django.db import connection

from server.config.outages import outage

SECONDS_OF_PATIENCE = 120
LONGEST_PAUSE = 4

_Result = TypeVar("_Result")

logger = logging.getLogger(__name__)

# Set when this process has been asked to stop.
stopping = threading.Event()


def patiently(action: Callable[[], _Result]) -> _Result:
    """Repeat `action` through an outage. Inside a transaction, only the whole can be repeated."""
    ends, pause = time.monotonic() + SECONDS_OF_PATIENCE, 0.25
    while True:
        try:
            return action()
        except Exception as error:
            found = outage(error)
            if not found or connection.in_atomic_block:
                raise
            connection.close()
            logger.warning("The %s is out, and the job waits for it", found.part)
            if time.monotonic() >= ends or stopping.wait(pause):
                raise
        pause = min(2 * pause, LONGEST_PAUSE)
