"""Wake-up messages: through Redis when REDIS_URL is set, else through a folder."""

import logging
from functools import cache
from typing import TYPE_CHECKING, Any

from django.conf import settings

if TYPE_CHECKING:
    from celery import Celery

RUN_JOB = "glossa.run_job"

logger = logging.getLogger(__name__)


def wake_worker(queue: str, job_id: int) -> bool:
    """Say whether the message went out. If not, the job waits in its row for the sweeper."""
    from kombu.exceptions import OperationalError

    try:
        celery_app().send_task(RUN_JOB, [job_id], queue=queue, retry=False, ignore_result=True)
    except (OperationalError, OSError) as error:
        logger.warning("Job %s waits, because the broker is out of reach: %s", job_id, error)
        return False
    return True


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
        # A request that starts a job must not wait long for a Redis that is down.
        options = {"socket_connect_timeout": 1, "socket_timeout": 3, "max_retries": 0}
        return {"broker_url": settings.REDIS_URL, "broker_transport_options": options}
    return {
        "broker_url": "memory://localhost",
        "broker_transport": "server.jobs.transport:FolderTransport",
        "broker_transport_options": {"folder": settings.DATA_DIR / "queues"},
    }
