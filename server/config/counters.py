"""The last id that each table has handed out. No id may come twice: the audit log outlives rows."""

from collections.abc import Iterable, Mapping

from django.db import connection


def read_counters(tables: Iterable[str]) -> dict[str, int]:
    """By the table's name. One that has handed out none is left out."""
    with connection.cursor() as cursor:
        if connection.vendor == "sqlite":
            counters = dict(cursor.execute("SELECT name, seq FROM sqlite_sequence").fetchall())
            return {table: counters[table] for table in tables if table in counters}
        found = {}
        for table in tables:
            for sequence in connection.introspection.get_sequences(cursor, table):
                cursor.execute("SELECT pg_sequence_last_value(%s::regclass)", [sequence["name"]])
                if last := cursor.fetchone()[0]:
                    found[table] = last
        return found


def raise_counters(counters: Mapping[str, int]) -> None:
    """None is lowered, and tables that no longer exist are passed over."""
    tables = counters.keys() & connection.introspection.table_names()
    now = read_counters(tables)
    with connection.cursor() as cursor:
        for table in tables:
            if (last := counters[table]) <= now.get(table, 0):
                continue
            if connection.vendor == "sqlite":
                cursor.execute("DELETE FROM sqlite_sequence WHERE name = %s", [table])
                cursor.execute("INSERT INTO sqlite_sequence VALUES (%s, %s)", [table, last])
            else:
                for sequence in connection.introspection.get_sequences(cursor, table):
                    cursor.execute("SELECT setval(%s, %s)", [sequence["name"], last])
