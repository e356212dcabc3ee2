"""The order in which training draws its photos, as a checkpoint needs it."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Protocol

from torch import Tensor


class Dealer(Protocol):
    left: Tensor
    """What it has shuffled and not yet dealt."""


_dealers: ContextVar[list[Dealer] | None] = ContextVar("dealers", default=None)


def note_dealer(dealer: Dealer) -> None:
    dealers = _dealers.get()
    if dealers is not None and dealer not in dealers:
        dealers.append(dealer)


@contextmanager
def noting_dealers() -> Iterator[list[Dealer]]:
    """Lists those who deal inside the block. A loss function keeps its own out of sight."""
    dealers: list[Dealer] = []
    token = _dealers.set(dealers)
    try:
        yield dealers
    finally:
        _dealers.reset(token)
