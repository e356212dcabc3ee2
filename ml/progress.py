"""How long work tells its caller where it is."""

from collections.abc import Callable
from typing import Protocol

from ml.messages import Message

Watch = Callable[[int, float], None]
"""Is told a step of training, and the loss there."""


class Progress(Protocol):
    def advance(self, done: float, step: Message) -> None:
        """Say what is happening, and what share of the work (0 to 1) is done. Cheap to call."""

    def log(self, line: Message) -> None:
        """Keep a line for people to read afterward."""


class Silent:
    """Progress that nobody watches."""

    def advance(self, done: float, step: Message) -> None:
        pass

    def log(self, line: Message) -> None:
        pass
