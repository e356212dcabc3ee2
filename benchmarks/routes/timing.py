"""The time and the queries of one call, which leaves the study as it found it."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass
from typing import Any

from django.db import connection, transaction

MOST_CALLS = 4
SECONDS_FOR_REPEATS = 0.5


@dataclass(frozen=True, slots=True)
class Timing:
    """Seconds. The first call also pays for imports and for what is kept for later calls."""

    name: str
    first: float = 0
    best: float = 0
    queries: int = 0
    fault: str = ""


def measure(name: str, call: Callable[[], object], clock: Callable[[], float]) -> Timing:
    """A change is rolled back, so its time holds no commit. What a GET keeps for later stays."""
    seconds: list[float] = []
    queries: list[str] = []
    reads = name.startswith("GET ")

    def note(execute: Callable[..., Any], sql: str, *rest: Any) -> Any:
        queries.append(sql)
        return execute(sql, *rest)

    while len(seconds) <= reads or (
        len(seconds) < MOST_CALLS and sum(seconds) < SECONDS_FOR_REPEATS
    ):
        queries.clear()
        try:
            with nullcontext() if reads else _undone(), connection.execute_wrapper(note):
                began = clock()
                call()
                seconds.append(clock() - began)
        except Exception as error:  # noqa: BLE001 - One route's fault must not lose the others.
            return Timing(name, fault=f"{type(error).__name__}: {error}"[:200])
    counted = sum("SAVEPOINT" not in sql for sql in queries)
    return Timing(name, seconds[0], min(seconds), counted)


@contextmanager
def _undone() -> Iterator[None]:
    with transaction.atomic():
        yield
        transaction.set_rollback(True)
