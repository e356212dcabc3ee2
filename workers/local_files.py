"""What a worker keeps on its own disk, and how an erasure reaches that.

The cache's folder is named after the erasures so far, so each new one leaves all of it behind.
A worker clears its disk before each job and at each beat: one that was off does so first of all.
"""

import hashlib
import shutil
import time
from pathlib import Path

from django.conf import settings
from django.db.models import Count, Max

from ml.messages import Message, Refusal
from server.config.file_cache import FileCache
from server.config.storage import cache_bytes, store
from server.jobs.models import Job, Worker
from server.jobs.sweeper import discard_scratch
from server.withdrawal.models import Erasure
from workers.context import JobContext

SECONDS_BETWEEN_LOOKS = 0.25
LEASES_TO_WAIT = 2


def clear_disk() -> bool:
    """Delete all that may hold an erased patient, and say whether all of it could be."""
    # Listed first, so that the folder of a still newer erasure is not taken for an old one.
    caches = set(_cache_root().glob("*")) - {_cache_folder()}
    for folder in caches:
        shutil.rmtree(folder, ignore_errors=True)
    return not discard_scratch() and not any(folder.exists() for folder in caches)


def make_cache() -> None:
    """Only a worker that stays makes one. A command's own would not be there to clear it."""
    if cache_bytes():
        _cache_folder().mkdir(mode=0o700, parents=True, exist_ok=True)


def use_cache() -> None:
    """A job keeps to the folder that it began with, and caches nothing once that is gone."""
    folder = _cache_folder()
    store.cache = FileCache(folder, cache_bytes()) if folder.is_dir() else None


def wait_until_workers_are_clear(job: JobContext) -> None:
    """For the job that finishes erasures: wait for each running worker to clear its own disk."""
    clear_disk()
    job.attempt.renew()
    now = Job.objects.get(pk=job.id).heartbeat_at
    behind = Worker.objects.alive().exclude(cleared_at__gte=now)
    ends = time.monotonic() + LEASES_TO_WAIT * settings.JOB_LEASE_SECONDS
    while worker := behind.first():
        if time.monotonic() > ends:
            raise Refusal(
                "The worker {name} could not clear its cache and scratch folders, which may hold "
                "an erased patient. See its log. Glossa tries again by itself.",
                name=worker.name,
            )
        job.advance(0.9, Message("Waiting for the workers to clear their disks"))
        time.sleep(SECONDS_BETWEEN_LOOKS)


def _cache_root() -> Path:
    return Path(settings.DATA_DIR) / "cache"


def _cache_folder() -> Path:
    # Ids would not do: a database that is restored from a backup hands them out again.
    erasures = Erasure.objects.aggregate(Count("pk"), Max("created_at"))
    return _cache_root() / hashlib.sha256(repr(erasures).encode()).hexdigest()[:16]
