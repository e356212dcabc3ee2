"""How long work tells its caller where it is."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Protocol, TypeVar

from ml.messages import Message

T = TypeVar("T")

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


@dataclass(frozen=True, slots=True)
class Stage:
    """Progress of one part of the work, which runs from `start` to `end` of the whole."""

    whole: Progress
    start: float
    end: float

    def advance(self, done: float, step: Message) -> None:
        self.whole.advance(self.start + done * (self.end - self.start), step)

    def log(self, line: Message) -> None:
        self.whole.log(line)


def reading(photos: Sequence[T], progress: Progress) -> Iterator[tuple[int, T]]:
    """Number the photos from 0, and report each as its turn comes."""
    for index, photo in enumerate(photos):
        step = Message("Reading photo {number} of {count}", number=index + 1, count=len(photos))
        progress.advance(index / len(photos), step)
        yield index, photo
