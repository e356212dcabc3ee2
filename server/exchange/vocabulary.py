"""A study's questions, attributes and options, found by their key or their name in any language."""

from collections.abc import Iterable, Sequence
from typing import TypeVar

from ml.messages import Message, Refusal
from server.exchange.cells import NO, YES, fold
from server.exchange.headers import column_key
from server.exchange.tables import Table
from server.studies.definition import CANNOT_ASSESS
from server.studies.models import Attribute, Option, Question

_SAME_WORDS = (
    {"female", "f", "woman", "女", "女性"},
    {"male", "m", "man", "男", "男性"},
    YES,
    NO,
)
_CANNOT_ASSESS = {CANNOT_ASSESS, "无法判断"}

Named = TypeVar("Named", bound=Question | Attribute)


def by_column(named: Sequence[Named]) -> dict[str, Named]:
    """Under each column key that may stand for one. A key outranks another's name."""
    names = {column_key(name): one for one in named for name in (one.en, one.zh)}
    return names | {column_key(one.key): one for one in named}


def find_option(options: Sequence[Option], text: str) -> str | None:
    """The key of the one option that a cell means."""
    word = fold(text)
    words = next((same for same in _SAME_WORDS if word in same), set())
    for matches in (
        [option for option in options if text == option.key],
        [option for option in options if word in map(fold, (option.key, option.en, option.zh))],
        [option for option in options if option.key.isalpha() and fold(option.key) in words],
    ):
        if len(matches) == 1:
            return matches[0].key
    return None


def find_answer(options: Sequence[Option], text: str) -> str | None:
    """As `find_option`, for a question, which also offers "cannot assess"."""
    return find_option(options, text) or (CANNOT_ASSESS if fold(text) in _CANNOT_ASSESS else None)


def unknown_option(options: Sequence[Option], text: str) -> Refusal:
    return Refusal(
        '"{value}" is not one of the options. Write one of: {options}.',
        value=text,
        options=", ".join(option.key for option in options if not option.retired),
    )


def unused_columns(table: Table, used: Iterable[str]) -> list[Message]:
    """A note on the columns that are passed over, if there are any."""
    known = set(used)
    return left_out(table, [name for column, name in table.headers.items() if column not in known])


def left_out(table: Table, headers: Sequence[str]) -> list[Message]:
    note = Message(
        "{file}: these columns were left out: {columns}. A patient table takes the study's "
        "attributes, and a table of labels its questions.",
        file=table.name,
        columns=", ".join(headers),
    )
    return [note] if headers else []
