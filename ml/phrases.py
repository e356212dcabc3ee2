"""Messages joined by the punctuation of each reader's language."""

from collections.abc import Iterable
from functools import reduce

from ml.messages import Message


def paragraph(sentences: Iterable[Message]) -> Message:
    """Of one sentence or more."""
    return reduce(lambda text, last: Message("{text} {last}", text=text, last=last), sentences)


def listed(words: Iterable[Message]) -> Message | str:
    """A dash stands for none."""
    if not (given := list(words)):
        return "-"
    return reduce(lambda text, last: Message("{text}, {last}", text=text, last=last), given)
