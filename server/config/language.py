"""Messages in the language of the person who asked, and in the words of their screen."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache

from django.utils.translation import get_language, gettext

from ml.messages import Message, on_screen

_Names = Callable[[], Mapping[str, Mapping[str, str]]]

_names: ContextVar[_Names] = ContextVar("names", default=dict)


def say(message: Message) -> str:
    return on_screen(message, _title).render(gettext)


@contextmanager
def using_titles(names: _Names) -> Iterator[None]:
    """`names` gives a study's titles by key and language. It is called once a message needs one."""
    before = _names.set(cache(names))
    try:
        yield
    finally:
        _names.reset(before)


def _title(path: str) -> str | None:
    return _names.get()().get(path, {}).get(get_language().partition("-")[0])
