"""Decoding on every core, with only a few pictures in memory."""

import os
from collections import deque
from collections.abc import Callable, Generator, Iterable
from concurrent.futures import Future, ThreadPoolExecutor
from typing import TypeVar

import psutil
from threadpoolctl import threadpool_limits

# What decoding the largest photo that is accepted takes, with room to spare.
_MEMORY_PER_THREAD = 2 * 2**30

Item = TypeVar("Item")
Done = TypeVar("Done")


def work_ahead(
    work: Callable[[Item], Done], items: Iterable[Item]
) -> Generator[tuple[Item, Future[Done]], None, None]:
    """Yield each item with its work, in order, while the next few are under way.

    `items` is drawn in the caller's thread and may use the database; `work` may not.
    """
    threads = max(1, min(os.cpu_count() or 1, psutil.virtual_memory().total // _MEMORY_PER_THREAD))
    started: deque[tuple[Item, Future[Done]]] = deque()
    # After each product of matrices, BLAS's own threads spin on the cores that these need.
    with threadpool_limits(1, "blas"), ThreadPoolExecutor(threads) as pool:
        for item in items:
            started.append((item, pool.submit(work, item)))
            if len(started) > threads:
                yield started.popleft()
        yield from started
