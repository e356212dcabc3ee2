"""Multiplying the rows that a block of photos left, whichever tables they are in.

A copy's ids are shifted, and so is each reference to a row of the block. `_distinct` gives the
columns that a copy may not share with its original.
"""

import hashlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

from django.apps import apps
from django.core.management.color import no_style
from django.db import connection, models, transaction

from server.audit.models import Event, Mention, Thing
from server.labeling.models import Case
from server.patients.models import Patient
from server.photos.models import Band, Likeness, Photo

Table = type[models.Model]

THINGS: dict[str, Table] = {Thing.PATIENT: Patient, Thing.PHOTO: Photo, Thing.CASE: Case}
# The index of near-duplicates stops filing a signature that many photos share.
NOT_COPIED = (Band, Likeness)
MARK_LENGTH = 8


@dataclass(frozen=True, slots=True)
class Span:
    """The ids above `before`, up to `last`."""

    before: int
    last: int

    def shift(self, copy: int) -> int:
        return copy * (self.last - self.before)


def last_ids() -> dict[Table, int]:
    return {
        table: table._base_manager.aggregate(last=models.Max("pk"))["last"] or 0
        for table in apps.get_models()
        if isinstance(table._meta.pk, models.AutoField) and table not in NOT_COPIED
    }


def mark(copy: int) -> str:
    """The hex digits with which a copy's keys and digests start."""
    return hashlib.sha256(str(copy).encode()).hexdigest()[:MARK_LENGTH]


def multiply(before: dict[Table, int], copies: int) -> None:
    """Have the rows added since `before` so many times over, an hour apart and ending now."""
    spans = {t: Span(before[t], last) for t, last in last_ids().items() if last > before[t]}
    # A table whose rows belong to no photo or patient, such as a study's next splits, stays as is.
    spans = {
        t: span for t, span in spans.items() if _hangs_on_a_patient(t) or t in (Event, Mention)
    }
    with _unchecked(), connection.cursor() as cursor:
        for table, span in spans.items():
            name, fields = table._meta.db_table, table._meta.concrete_fields
            columns = [connection.ops.quote_name(str(field.column)) for field in fields]
            for field, column in zip(fields, columns, strict=True):
                if isinstance(field, models.DateTimeField):
                    earlier = _later(column, 1 - copies)
                    cursor.execute(
                        f"UPDATE {name} SET {column} = {earlier} WHERE id > {span.before}"
                    )
            rows = f"SELECT * FROM {name} WHERE id > {span.before} ORDER BY id"
            cursor.execute(f"CREATE TEMP TABLE block AS {rows}")
            for copy in range(1, copies):
                values = ", ".join(_copied(field, copy, spans) for field in fields)
                cursor.execute(
                    f"INSERT INTO {name} ({', '.join(columns)}) SELECT {values} FROM block"
                )
            cursor.execute("DROP TABLE block")
        for statement in connection.ops.sequence_reset_sql(no_style(), list(spans)):
            cursor.execute(statement)


def _hangs_on_a_patient(table: Table) -> bool:
    owners = (
        field.related_model
        for field in table._meta.concrete_fields
        if isinstance(field, models.ForeignKey) and not field.null
    )
    return table is Patient or any(map(_hangs_on_a_patient, owners))


@contextmanager
def _unchecked() -> Iterator[None]:
    """Checking each reference and keeping a journal would take most of the time."""
    with connection.cursor() as cursor:
        if connection.vendor == "sqlite":
            for pragma in "foreign_keys=OFF", "journal_mode=OFF", "cache_size=-200000":
                cursor.execute(f"PRAGMA {pragma}")
        with transaction.atomic():
            if connection.vendor == "postgresql":
                cursor.execute("SET LOCAL session_replication_role = replica")
            yield
    # The next connection has the product's settings.
    connection.close()


def _copied(field: "models.Field[Any, Any]", copy: int, spans: dict[Table, Span]) -> str:
    """The SQL for a column's value in a copy."""
    column = connection.ops.quote_name(str(field.column))
    target = field.model if field.primary_key else field.related_model
    if target in spans:
        span = spans[target]
        return f"{column} + CASE WHEN {column} > {span.before} THEN {span.shift(copy)} ELSE 0 END"
    if isinstance(field, models.DateTimeField):
        return _later(column, copy)
    if isinstance(field, models.UUIDField):
        digits = _marked(f"replace(CAST({column} AS text), '-', '')", copy)
        return f"CAST({digits} AS {field.db_type(connection)})"
    return _distinct(f"{field.model.__name__}.{field.name}", column, copy, spans)


def _distinct(field: str, column: str, copy: int, spans: dict[Table, Span]) -> str:
    shifts = {thing: spans[table].shift(copy) for thing, table in THINGS.items()}
    match field:
        case "Photo.name" | "Patient.code":
            return f"'{copy:05}/' || {column}"
        case "Photo.sha256":
            return _marked(column, copy)
        case "Case.rank":
            turn = int(mark(copy), 16) / 16**MARK_LENGTH
            return f"{column} + {turn} - CASE WHEN {column} + {turn} < 1 THEN 0 ELSE 1 END"
        case "Mention.number":
            whens = " ".join(f"WHEN '{thing}' THEN {shift}" for thing, shift in shifts.items())
            return f"{column} + CASE thing {whens} END"
        case "Event.subject":
            return _subject(shifts)
    return column


def _marked(digits: str, copy: int) -> str:
    return f"'{mark(copy)}' || substr({digits}, {MARK_LENGTH + 1})"


def _later(column: str, hours: int) -> str:
    if connection.vendor == "sqlite":
        return f"datetime({column}, '{hours} hours') || substr({column}, 20)"
    return f"{column} + interval '{hours} hours'"


def _subject(shifts: dict[str, int]) -> str:
    """An event's subject, with its patient, its photo and its list of cases shifted."""
    single, case = (Thing.PATIENT, Thing.PHOTO), shifts[Thing.CASE]
    if connection.vendor == "sqlite":
        pairs = [f"'{t}', json_extract(subject, '$.{t}') + {shifts[t]}" for t in single]
        cases = f"SELECT json_group_array(value + {case}) FROM json_each(subject, '$.cases')"
        pairs.append(f"'cases', json(nullif(({cases}), '[]'))")
        return f"json_patch(subject, json_object({', '.join(pairs)}))"
    pairs = [f"'{t}', (subject -> '{t}')::bigint + {shifts[t]}" for t in single]
    cases = (
        f"SELECT jsonb_agg(value::bigint + {case}) FROM jsonb_array_elements(subject -> 'cases')"
    )
    pairs.append(f"'cases', ({cases})")
    return f"subject || jsonb_strip_nulls(jsonb_build_object({', '.join(pairs)}))"
