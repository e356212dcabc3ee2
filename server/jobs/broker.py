"""Wake-up messages: through Redis when REDIS_URL is set, else through a folder."""

import logging
import threading
from functools import cache
from typing import TYPE_CHECKING, Any

from django.conf import settings

if TYPE_CHECKING:
    from celery import Celery

WAKE = "glossa.wake"
MOST_BEING_SENT = 4

logger = logging.getLogger(__name__)
_sending = threading.Semaphore(MOST_BEING_SENT)


def wake_worker(queue: str) -> None:
    """Never waits for Redis, which may hang. Without the message, a job starts a second later."""
    if not settings.REDIS_URL:
        _send(queue)
    elif _sending.acquire(blocking=False):
        threading.Thread(target=_send_aside, args=[queue], daemon=True).start()


def _send_aside(queue: str) -> None:
    try:
        _send(queue)
    finally:
        _sending.release()


def _send(queue: str) -> None:
    from kombu.exceptions import OperationalError

    try:
        celery_app().send_task(WAKE, queue=queue, retry=False, ignore_result=True)
    except (OperationalError, OSError) as error:
        logger.warning("The broker is out of reach: %s", error)


@cache
def celery_app() -> "Celery":
    """Made on first use, so that the web process starts without importing Celery."""
    from celery import Celery

    # Without its Django fix-up, Celery does not import every view to run the system checks.
    app = Celery("glossa", fixups=[])
    app.conf.update(
        task_ignore_result=True,
        # Acknowledged early, a long job is not delivered again by Redis's visibility timeout.
        task_acks_late=False,
        worker_prefetch_multiplier=1,
        worker_enable_remote_control=False,
        broker_connection_retry_on_startup=True,
        broker_connection_max_retries=None,
        **_transport(),
    )
    return app


def _transport() -> dict[str, Any]:
    if settings.REDIS_URL:
        options = {"socket_connect_timeout": 1, "socket_timeout": 3, "max_retries": 0}
        return {"broker_url": settings.REDIS_URL, "broker_transport_options": options}
    return {
        "broker_url": "memory://localhost",
        "broker_transport": "server.jobs.transport:FolderTransport",
        "broker_transport_options": {"folder": settings.DATA_DIR / "queues"},
    }
