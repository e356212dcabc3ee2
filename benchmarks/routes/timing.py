"""The time and the queries of one call, which leaves the study as it found it."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass

from django.db import transaction

from tests.server.queries import count_queries

MOST_CALLS = 4
SECONDS_FOR_REPEATS = 0.5


@dataclass(frozen=True, slots=True)
class Timing:
    """Seconds. The first call also pays for imports and for what is kept for later calls."""

    name: str
    first: float = 0
    best: float = 0
    queries: int = 0
    excuse: str = ""
    """Why the route is left out on purpose."""
    fault: str = ""

    @property
    def untimed(self) -> str:
        return self.excuse or self.fault


def measure(name: str, call: Callable[[], object], clock: Callable[[], float]) -> Timing:
    """A change is rolled back, so its time holds no commit. What a GET keeps for later stays."""
    seconds: list[float] = []
    reads = name.startswith("GET ")
    while len(seconds) <= reads or (
        len(seconds) < MOST_CALLS and sum(seconds) < SECONDS_FOR_REPEATS
    ):
        try:
            with nullcontext() if reads else _undone():
                began = clock()
                _, queries = count_queries(call)
                seconds.append(clock() - began)
        except Exception as error:  # noqa: BLE001 - One route's fault must not lose the others.
            return Timing(name, fault=f"{type(error).__name__}: {error}"[:200])
    return Timing(name, seconds[0], min(seconds), queries)


@contextmanager
def _undone() -> Iterator[None]:
    with transaction.atomic():
        yield
        transaction.set_rollback(True)
