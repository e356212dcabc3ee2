"""Statements that the database parses and plans once for each connection."""

from collections.abc import Sequence
from functools import cache
from typing import Any

from django.db import DEFAULT_DB_ALIAS, connections, models

# Beside the work on more rows than this, compiling a statement costs little.
FEW = 16


def execute(connection: Any, sql: str, parameters: Sequence[Any]) -> Any:
    """Gives the open cursor. SQLite keeps its statements without being asked."""
    if connection.vendor == "postgresql":
        # Django's own cursor writes the values into the text, so that no plan can be kept.
        connection.ensure_connection()
        cursor = connection._prepare_cursor(connection.Database.Cursor(connection.connection))
    else:
        cursor = connection.cursor()
    cursor.execute(sql, parameters)
    return cursor


def insert(*rows: models.Model) -> None:
    """As `bulk_create`, for rows of one table. Each gets its id."""
    if not rows:
        return
    model = type(rows[0])
    if len(rows) > FEW:
        model._base_manager.bulk_create(rows, batch_size=2000)
        return
    connection = connections[DEFAULT_DB_ALIAS]
    sql, fields = _insertion(model, len(rows))
    values = [
        field.get_db_prep_save(field.pre_save(row, True), connection)
        for row in rows
        for field in fields
    ]
    with execute(connection, sql, values) as cursor:
        # Ids rise from row to row, but SQLite promises no order for what it returns.
        for row, (pk,) in zip(rows, sorted(cursor.fetchall()), strict=True):
            row.pk, row._state.adding, row._state.db = pk, False, DEFAULT_DB_ALIAS


def save(row: models.Model, *names: str) -> None:
    """As `row.save(update_fields=names)`."""
    connection = connections[DEFAULT_DB_ALIAS]
    sql, fields = _change(type(row), names)
    values = [field.get_db_prep_save(field.pre_save(row, False), connection) for field in fields]
    execute(connection, sql, values).close()


@cache
def _insertion(model: type[models.Model], rows: int) -> tuple[str, list[Any]]:
    table = model._meta
    fields = [field for field in table.concrete_fields if not field.primary_key]
    columns = ", ".join(f'"{field.column}"' for field in fields)
    values = ", ".join([f"({', '.join(['%s'] * len(fields))})"] * rows)
    return f'INSERT INTO "{table.db_table}" ({columns}) VALUES {values} RETURNING id', fields


@cache
def _change(model: type[models.Model], names: tuple[str, ...]) -> tuple[str, list[Any]]:
    table = model._meta
    fields: list[Any] = [table.get_field(name) for name in names]
    columns = ", ".join(f'"{field.column}" = %s' for field in fields)
    return f'UPDATE "{table.db_table}" SET {columns} WHERE id = %s', [*fields, table.pk]
