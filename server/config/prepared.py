"""Queries that are compiled once, for the requests that readers make all day.

Building and compiling a queryset costs ten times what the database takes to answer it. A prepared
query is still written as a queryset, from the same conditions as any other.
"""

from collections.abc import Callable, Hashable, Sequence
from copy import copy
from dataclasses import dataclass
from datetime import date, datetime
from functools import lru_cache, wraps
from typing import Any, NamedTuple, ParamSpec, TypeVar
from uuid import UUID

from django.core.exceptions import EmptyResultSet
from django.db import DEFAULT_DB_ALIAS, connections, models, transaction
from django.db.models.expressions import ExpressionList
from django.db.models.sql import UpdateQuery
from django.utils import timezone

from server.config.statements import FEW, execute

_Arguments = ParamSpec("_Arguments")
_Row = TypeVar("_Row")
_Result = TypeVar("_Result")

_FIELDS: "dict[type, models.Field[Any, Any]]" = {
    int: models.BigIntegerField(),
    float: models.FloatField(),
    str: models.TextField(),
    datetime: models.DateTimeField(),
    UUID: models.UUIDField(),
}


class Update(NamedTuple):
    rows: models.QuerySet[Any]
    values: dict[str, Any]

    def run(self) -> int:
        return self.rows.update(**self.values)


def prepared(
    build: Callable[_Arguments, models.QuerySet[Any, _Row]],
) -> Callable[_Arguments, list[_Row]]:
    """Make a function that builds a queryset give that queryset's rows.

    A number, text, time or UUID, alone or in a list, reaches `build` as a stand-in that can
    only be put into the query. Any other argument, such as an enum, a tuple or None, shapes the
    query, and must be hashable. `build` may depend on nothing else but today's date.
    Arguments go by position, and whole numbers must fit in 64 bits. Each length of a list is
    another query, so one with a long list is not kept.
    """
    return _prepare(build, _select, list)


def prepared_update(build: Callable[_Arguments, Update]) -> Callable[_Arguments, int]:
    """As `prepared`, for a change. Gives the number of rows."""
    return _prepare(build, _update, Update.run)


class _StandIn(models.Expression):
    def __init__(self, place: int, kind: type) -> None:
        super().__init__(output_field=_FIELDS[kind])
        self.place = place

    def as_sql(self, compiler: Any, connection: Any) -> tuple[str, list[Any]]:
        return "%s", [self]


@dataclass(frozen=True, slots=True)
class _Values:
    """The place of a value, or of a list of them, in a query's shape."""

    kinds: tuple[type, ...]
    listed: bool

    def stand_in(self, first: int) -> object:
        each = [_StandIn(place, kind) for place, kind in enumerate(self.kinds, first)]
        if not self.listed:
            return each[0]
        return ExpressionList(*each) if each else []


_Runner = Callable[[Sequence[Any]], _Result]


def _prepare(
    build: Callable[_Arguments, Any],
    compile_: Callable[[Any], _Runner[_Result]],
    run_once: Callable[[Any], _Result],
) -> Callable[_Arguments, _Result]:
    @lru_cache(maxsize=256)
    def compiled(shape: tuple[Hashable, ...], today: date) -> _Runner[_Result]:
        arguments: list[Any] = []
        used = 0
        for part in shape:
            if isinstance(part, _Values):
                arguments.append(part.stand_in(first=used))
                used += len(part.kinds)
            else:
                arguments.append(part)
        return compile_(build(*arguments))  # type: ignore[call-arg]

    @wraps(build)
    def run(*arguments: Any) -> _Result:
        shape: list[Hashable] = []
        values: list[Any] = []
        for argument in arguments:
            if (listed := type(argument) is list) or type(argument) in _FIELDS:
                given = argument if listed else [argument]
                if len(given) > FEW:
                    return run_once(build(*arguments))  # type: ignore[call-arg]
                values += given
                shape.append(_Values(tuple(map(type, given)), listed))
            else:
                shape.append(argument)
        return compiled(tuple(shape), timezone.localdate())(values)

    return run  # type: ignore[return-value]


class _Statement:
    """Constants stand in the text: only then can a plan that is kept use a partial index."""

    def __init__(self, compiler: Any) -> None:
        sql, parameters = compiler.as_sql()
        quote = compiler.connection.schema_editor().quote_value
        constant = int | str
        pieces = (
            quote(one).replace("%", "%%") if isinstance(one, constant) else "%s"
            for one in parameters
        )
        self._sql = sql.replace("%%", "%%%%") % tuple(pieces)
        self._parameters = [one for one in parameters if not isinstance(one, constant)]

    def execute(self, values: Sequence[Any]) -> Any:
        connection = connections[DEFAULT_DB_ALIAS]
        parameters = [
            one.output_field.get_db_prep_value(values[one.place], connection)
            if isinstance(one, _StandIn)
            else one
            for one in self._parameters
        ]
        return execute(connection, self._sql, parameters)


def _select(queryset: models.QuerySet[Any, _Row]) -> _Runner[list[_Row]]:
    compiler: Any = queryset.query.get_compiler(DEFAULT_DB_ALIAS)
    try:
        statement = _Statement(compiler)
    except EmptyResultSet:
        return lambda values: []
    converters = compiler.get_converters([column for column, *_ in compiler.select])
    compiler.get_converters = lambda columns: converters

    def run(values: Sequence[Any]) -> list[_Row]:
        if queryset.query.select_for_update and transaction.get_autocommit():
            raise transaction.TransactionManagementError("A lock needs a transaction.")
        with statement.execute(values) as cursor:
            rows = cursor.fetchall()
        if not rows:
            return []
        # Django makes the objects, from a compiler that has its rows already.
        answered, fresh = copy(compiler), queryset.all()
        answered.execute_sql = lambda *args, **kwargs: [rows]
        fresh.query.get_compiler = lambda *args, **kwargs: answered  # type: ignore[method-assign]
        return list(fresh)

    return run


def _update(update: Update) -> _Runner[int]:
    query: Any = update.rows.query.chain(UpdateQuery)
    query.add_update_values(update.values)
    try:
        statement = _Statement(query.get_compiler(DEFAULT_DB_ALIAS))
    except EmptyResultSet:
        return lambda values: 0

    def run(values: Sequence[Any]) -> int:
        with statement.execute(values) as cursor:
            return int(cursor.rowcount)

    return run
