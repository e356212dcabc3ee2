"""Rows in a form that belongs to no database: batches of MessagePack, deflated.

A row is a list in the order of the manifest's columns. JSON stays text, which tells a JSON null
from no value. Times keep their microseconds.
"""

import zlib
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from typing import Any

import msgspec
from django.apps import apps
from django.db import connection, models
from django.db.models.functions import Cast

from server.config.json_text import JSONText

Table = type[models.Model]

LEFT_OUT = {
    # Django makes these anew.
    *("auth", "contenttypes"),
    # Ways in that were good once or for a while, and must not open again.
    *("sessions", "accounts.Attempt", "accounts.Reset", "studies.Invitation"),
    # About the machines and their work of the moment.
    *("backups", "operations", "jobs.PendingFile", "jobs.Worker", "registry.Checkpoint"),
    # Caches.
    *("clicks", "labeling.Comparison", "labeling.Snapshot"),
}
ROWS_A_BATCH = 500
ROWS_A_BATCH_WITH_BYTES = 50


def backed_up() -> list[Table]:
    tables = apps.get_models(include_auto_created=True)
    return [t for t in tables if LEFT_OUT.isdisjoint({t._meta.app_label, t._meta.label})]


def fields_of(table: Table) -> dict[str, "models.Field[Any, Any]"]:
    """By column."""
    return {str(field.column): field for field in table._meta.concrete_fields}


def dump(table: Table) -> Iterator[bytes]:
    fields = fields_of(table).values()
    values = [
        Cast(field.name, models.TextField())
        if isinstance(field, models.JSONField | JSONText)
        else field.name
        for field in fields
    ]
    has_bytes = any(isinstance(field, models.BinaryField) for field in fields)
    size = ROWS_A_BATCH_WITH_BYTES if has_bytes else ROWS_A_BATCH
    rows = table._base_manager.order_by("pk").values_list(*values).iterator(size)
    while batch := list(islice(rows, size)):
        yield zlib.compress(msgspec.msgpack.encode(batch), 1)


def load(table: Table, columns: Sequence[str], batches: Iterable[bytes]) -> Iterator[int]:
    """Yields the size of each batch. It goes round the ORM, which would stamp rows with today."""
    fields = fields_of(table)
    adapted = [
        (place, fields[column])
        for place, column in enumerate(columns)
        if isinstance(fields[column], models.DateField | models.UUIDField)
    ]
    quoted = connection.ops.quote_name
    target = f"{quoted(table._meta.db_table)} ({', '.join(map(quoted, columns))})"
    with connection.cursor() as cursor:
        # A migration may have put rows there, which the backup has too.
        cursor.execute(f"DELETE FROM {quoted(table._meta.db_table)}")
        for batch in batches:
            rows = msgspec.msgpack.decode(zlib.decompress(batch))
            for row in rows:
                for place, field in adapted:
                    row[place] = field.get_db_prep_save(row[place], cursor.db)
            if connection.vendor == "postgresql":
                with (
                    connection.wrap_database_errors,
                    cursor.copy(f"COPY {target} FROM STDIN") as to,
                ):
                    for row in rows:
                        to.write_row(row)
            else:
                places = ", ".join(["%s"] * len(columns))
                cursor.executemany(f"INSERT INTO {target} VALUES ({places})", rows)
            yield len(rows)
