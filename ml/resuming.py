"""Letting any work that trains networks go on from where it was, with no code of its own for that.

The work is simply begun again. Each network that it trains is known by its place in the order, its
schedule and its first weights, and takes up its checkpoint. A finished one is not trained twice.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol


class Keeper(Protocol):
    """Holds the checkpoints of one piece of work, on one dataset with one seed."""

    def fetch(self, network: str) -> Path | None:
        """Is called as each network's training begins."""

    def is_due(self, *, finished: bool) -> bool:
        """Is asked after every step."""

    def keep(self, network: str, write: Callable[[Path], None]) -> None:
        """Replace the network's checkpoint. It may raise, to end the work there."""


@dataclass(slots=True)
class Resumption:
    keeper: Keeper
    networks: int = 0
    # The CPU time of earlier attempts that this one did not have to spend again.
    seconds_spared: float = 0


current: ContextVar[Resumption | None] = ContextVar("resumption", default=None)


@contextmanager
def resumable(keeper: Keeper) -> Iterator[Resumption]:
    token = current.set(resumption := Resumption(keeper))
    try:
        yield resumption
    finally:
        current.reset(token)
