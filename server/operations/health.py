"""Which parts of the installation work."""

import os
import socket
from collections.abc import Callable
from enum import StrEnum
from functools import partial

from django.conf import settings
from django.db import Error, connection

from server.config.outages import StoreAway
from server.config.storage import store
from server.jobs.models import Queue, Worker
from server.operations.disks import disks

BYTES_TO_WRITE = 2**20
SECONDS_FOR_REDIS = 0.5


class Service(StrEnum):
    DATABASE = "database"
    STORE = "store"
    DISK = "disk"
    BROKER = "broker"
    QUICK = "quick"
    TRAIN = "train"


def is_up(service: Service) -> bool:
    try:
        return _CHECKS[service]()
    except (Error, StoreAway, OSError):
        return False


def what_is_down() -> list[Service]:
    """Workers report to the database, so without it they count as down and are not waited for."""
    down: list[Service] = []
    for service in Service:
        if (service in Queue.values and Service.DATABASE in down) or not is_up(service):
            down.append(service)
    return down


def can_read(down: list[Service]) -> bool:
    """Readers need pictures, and a place for their answers. They need no broker and no worker."""
    has_room = connection.vendor != "sqlite" or disks()[0].free >= BYTES_TO_WRITE
    return has_room and Service.DATABASE not in down and Service.STORE not in down


def has_a_worker_here() -> bool:
    return Worker.objects.alive().filter(name__endswith=f"@{socket.gethostname()}").exists()


def _database_answers() -> bool:
    with connection.cursor() as cursor:
        cursor.execute("SELECT 1")
    return True


def _store_answers() -> bool:
    store.probe()
    return True


def _broker_answers() -> bool:
    if not settings.REDIS_URL:
        return os.access(settings.DATA_DIR, os.W_OK)
    import redis

    patience = {"socket_connect_timeout": SECONDS_FOR_REDIS, "socket_timeout": SECONDS_FOR_REDIS}
    try:
        with redis.Redis.from_url(settings.REDIS_URL, retry=None, **patience) as client:
            return bool(client.ping())
    except redis.RedisError:
        return False


def _has_a_worker(queue: Queue) -> bool:
    return Worker.objects.alive().filter(queue=queue).exists()


_CHECKS: dict[Service, Callable[[], bool]] = {
    Service.DATABASE: _database_answers,
    Service.STORE: _store_answers,
    Service.DISK: lambda: not any(disk.low for disk in disks()),
    Service.BROKER: _broker_answers,
    Service.QUICK: partial(_has_a_worker, Queue.QUICK),
    Service.TRAIN: partial(_has_a_worker, Queue.TRAIN),
}
