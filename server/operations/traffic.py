"""Requests, logged and counted by the pattern of their route and never by their address.

Each web process adds its counts to the database, so whichever one Prometheus reaches has the sum.
"""

import logging
import math
import secrets
import threading
import time
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator
from http import HTTPMethod
from typing import Any, NamedTuple

from django.db import Error, connection, transaction
from django.db.models import F
from django.http import FileResponse, HttpRequest, HttpResponseBase, StreamingHttpResponse

from server.config.logs import request_id
from server.config.policy import Handler
from server.operations.models import Tally

BOUNDS = (0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 10, math.inf)
SECONDS_BETWEEN_SAVES = 15
PROBES = ("healthz", "metrics")

logger = logging.getLogger(__name__)


class Kind(NamedTuple):
    route: str
    method: str
    status: int
    bucket: int


class Counts:
    """What this process has answered and not yet saved."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._unsaved: dict[Kind, tuple[int, float]] = defaultdict(lambda: (0, 0.0))

    def add(self, kind: Kind, count: int, seconds: float) -> None:
        with self._lock:
            so_far, took = self._unsaved[kind]
            self._unsaved[kind] = so_far + count, took + seconds

    def save(self) -> None:
        """While the database is away the counts wait here, since those matter most."""
        with self._lock:
            # In one order, so that two processes never wait for each other's rows.
            taken = sorted(self._unsaved.items())
            self._unsaved.clear()
        try:
            if taken:
                _add_to_tallies(taken)
        except Error:
            for kind, amounts in taken:
                self.add(kind, *amounts)

    def keep_saving(self) -> None:
        while True:
            time.sleep(SECONDS_BETWEEN_SAVES)
            self.save()
            connection.close()


@transaction.atomic
def _add_to_tallies(taken: list[tuple[Kind, tuple[int, float]]]) -> None:
    Tally.objects.bulk_create((Tally(**kind._asdict()) for kind, _ in taken), ignore_conflicts=True)
    for kind, (count, seconds) in taken:
        rows = Tally.objects.filter(**kind._asdict())
        rows.update(count=F("count") + count, seconds=F("seconds") + seconds)


counts = Counts()


def observed(get_response: Handler) -> Handler:
    """Middleware. A request's id is in each line that it logs, and in its answer."""

    def observe(request: HttpRequest) -> HttpResponseBase:
        began, own = time.perf_counter(), secrets.token_hex(8)
        before = request_id.set(own)
        try:
            response = get_response(request)
            _note(request, response.status_code, time.perf_counter() - began)
        finally:
            request_id.reset(before)
        response.headers["X-Request-ID"] = own
        if isinstance(response, StreamingHttpResponse) and not isinstance(response, FileResponse):
            response.streaming_content = _watched(response.streaming_content, own)
        return response

    return observe


def _note(request: HttpRequest, status: int, seconds: float) -> None:
    match = request.resolver_match
    route = match.route if match else None
    if route and route.startswith(PROBES):
        return
    # Labels come from a closed set, so that no caller can make the table grow.
    route = "static" if route is None else route or "app"
    method = str(request.method) if request.method in HTTPMethod.__members__ else "OTHER"
    counts.add(Kind(route, method, status, bisect_left(BOUNDS, seconds)), 1, seconds)
    facts = {"method": method, "route": route, "status": status, "ms": round(1000 * seconds)}
    logger.log(logging.ERROR if status >= 500 else logging.INFO, "request", extra={"facts": facts})


def _watched(chunks: Any, request: str) -> Iterator[bytes]:
    """A download goes on after Django has stopped looking for errors."""
    try:
        yield from chunks
    except Exception:
        logger.exception("A download broke off", extra={"facts": {"request": request}})
        raise
