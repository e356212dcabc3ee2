"""Figures for Prometheus. They are the installation's, whichever web process gives them.

No label names a study or a person.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from itertools import accumulate
from typing import Any

from django.db.models import Count
from prometheus_client import CollectorRegistry, generate_latest
from prometheus_client.core import (
    CounterMetricFamily,
    GaugeMetricFamily,
    HistogramMetricFamily,
    Metric,
)
from prometheus_client.registry import Collector
from prometheus_client.utils import floatToGoString

from server.backups.history import last_backup
from server.jobs.models import UNFINISHED, Job, Worker
from server.operations.disks import database_bytes, disks
from server.operations.health import Service, can_read, what_is_down
from server.operations.models import Tally
from server.operations.overview import backlogs
from server.operations.traffic import BOUNDS, counts

_QUEUE_FIGURES = {
    "workers": ("workers", "Workers that are alive."),
    "jobs_running": ("running", "Jobs that a worker holds."),
    "jobs_waiting": ("waiting", "Jobs that are queued."),
    "longest_wait_seconds": ("longest_wait", "Of the jobs that are queued."),
}
_WORKER_FIGURES = {
    "memory": "Of the worker's host or container.",
    "memory_used": "By the worker and its training process.",
    "gpu_memory": "Of the worker's GPU.",
    "disk_free": "In the worker's data folder.",
}


def exposition() -> bytes:
    registry = CollectorRegistry()
    registry.register(_Installation())
    return generate_latest(registry)


class _Installation(Collector):
    def collect(self) -> Iterator[Metric]:
        down = what_is_down()
        yield _gauge("ready", "Whether reading works.", [], [(can_read(down),)])
        parts = [(service, service not in down) for service in Service]
        yield _gauge("up", "Whether a part works.", ["part"], parts)
        backup = None if Service.DATABASE in down else last_backup()
        yield from _disks(backup.path if backup else None)
        if Service.DATABASE not in down:
            yield _gauge("database_bytes", "The database's size.", [], [(database_bytes(),)])
            made_at = backup.made_at.timestamp() if backup else 0
            yield _gauge("backup_timestamp_seconds", "Of the last backup.", [], [(made_at,)])
            yield from _jobs()
            yield from _workers()
            yield from _requests()


def _gauge(name: str, about: str, labels: list[str], rows: Iterable[tuple[Any, ...]]) -> Metric:
    """Each row is the labels' values, and then the figure."""
    family = GaugeMetricFamily(f"glossa_{name}", about, labels=labels)
    for *values, figure in rows:
        family.add_metric(list(map(str, values)), float(figure))
    return family


def _disks(backup: str | None) -> Iterator[Metric]:
    found = [(use, disk) for disk in disks(backup) for use in disk.uses]
    for figure in ("free", "total"):
        rows = [(use, getattr(disk, figure)) for use, disk in found]
        yield _gauge(f"disk_{figure}_bytes", "As this web process sees it.", ["use"], rows)


def _jobs() -> Iterator[Metric]:
    queues = backlogs()
    for name, (figure, about) in _QUEUE_FIGURES.items():
        yield _gauge(name, about, ["queue"], [(one.queue, getattr(one, figure)) for one in queues])
    family = CounterMetricFamily("glossa_jobs_ended", "Jobs that ended.", labels=["kind", "state"])
    ended = Job.objects.exclude(state__in=UNFINISHED).values_list("kind", "state")
    for kind, state, count in ended.annotate(count=Count("pk")):
        family.add_metric([kind, state], count)
    yield family


def _workers() -> Iterator[Metric]:
    workers = list(Worker.objects.alive())
    for figure, about in _WORKER_FIGURES.items():
        rows = [(one.name, one.device, getattr(one, figure) or 0) for one in workers]
        yield _gauge(f"worker_{figure}_bytes", about, ["worker", "device"], rows)


def _requests() -> Iterator[Metric]:
    counts.save()
    answered: Counter[tuple[str, str, str]] = Counter()
    buckets: dict[str, list[int]] = defaultdict(lambda: [0] * len(BOUNDS))
    seconds: dict[str, float] = defaultdict(float)
    for tally in Tally.objects.all():
        answered[tally.route, tally.method, str(tally.status)] += tally.count
        buckets[tally.route][tally.bucket] += tally.count
        seconds[tally.route] += tally.seconds

    labels = ["route", "method", "status"]
    total = CounterMetricFamily("glossa_requests", "Requests answered.", labels=labels)
    for values, count in answered.items():
        total.add_metric(values, count)
    about = "Time until the answer began."
    took = HistogramMetricFamily("glossa_request_seconds", about, labels=["route"])
    bounds = list(map(floatToGoString, BOUNDS))
    for route, each in buckets.items():
        took.add_metric([route], list(zip(bounds, accumulate(each), strict=True)), seconds[route])
    yield from (total, took)
