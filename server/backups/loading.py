"""Putting a backup's rows into the database, whichever release made them.

The tables are made as they were in that release, filled, and then taken through the later
migrations like any database that is upgraded.
"""

from django.apps import apps
from django.apps.registry import Apps
from django.db import DataError, IntegrityError, connection
from django.db.migrations.executor import MigrationExecutor
from django.db.migrations.recorder import MigrationRecorder

from ml.messages import Message, Refusal
from ml.progress import Progress
from server.backups import tables
from server.backups.archive import Archive, from_newer_release
from server.backups.manifest import TABLES, Manifest
from server.config.counters import raise_counters
from server.config.upgrades import migrate


def check_release(manifest: Manifest) -> None:
    if not set(manifest.migrations) <= MigrationRecorder(connection).applied_migrations().keys():
        raise from_newer_release()


def load_rows(archive: Archive, manifest: Manifest, progress: Progress) -> None:
    """Call it in a transaction, and on SQLite with foreign keys turned off before that."""
    is_older = set(manifest.migrations) < MigrationRecorder(connection).applied_migrations().keys()
    then = _tables_as_of(manifest) if is_older else apps
    known = {table._meta.db_table: table for table in then.get_models(include_auto_created=True)}
    loaded = 0
    for name, columns in manifest.columns.items():
        if name not in known or set(columns) != tables.fields_of(known[name]).keys():
            raise Refusal(
                "The backup's table {table} is unlike that of any release. Restore it with the "
                "very version of Glossa that made it ({release}).",
                table=name,
                release=manifest.release,
            )
        try:
            for count in tables.load(known[name], columns, archive.parts(TABLES + name)):
                loaded += count
                progress.advance(loaded / manifest.rows, Message("Filling the database"))
        except (DataError, IntegrityError) as error:
            raise _not_taken(error) from error
    try:
        connection.check_constraints()
    except IntegrityError as error:
        raise _not_taken(error) from error
    raise_counters(manifest.counters)
    if connection.vendor == "postgresql":
        with connection.cursor() as cursor:
            cursor.execute("ANALYZE")
    if is_older:
        progress.advance(0, Message("Upgrading the database"))
        _migrate_in_transaction()


def _tables_as_of(manifest: Manifest) -> Apps:
    introspection = connection.introspection
    ours = introspection.django_table_names(only_existing=True)
    with connection.schema_editor() as editor:
        for table in (*ours, MigrationRecorder.Migration._meta.db_table):
            editor.execute(editor.sql_delete_table % {"table": editor.quote_name(table)})
    executor = MigrationExecutor(connection)
    whole = executor.migration_plan(executor.loader.graph.leaf_nodes())
    plan = [step for step in whole if (step[0].app_label, step[0].name) in manifest.migrations]
    return executor.migrate(None, plan).apps


def _migrate_in_transaction() -> None:
    if connection.vendor != "postgresql":
        migrate()
        return
    # PostgreSQL alters no table with checks pending, such as an earlier migration's rows leave.
    executor = MigrationExecutor(connection, lambda *step: connection.check_constraints())
    executor.migrate(executor.loader.graph.leaf_nodes())


def _not_taken(error: Exception) -> Refusal:
    return Refusal(
        "The database does not take the backup's rows: {cause}. Correct that where the backup was "
        "made, and make another.",
        cause=str(error),
    )
