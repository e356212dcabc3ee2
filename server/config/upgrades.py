"""Bringing the database up to this release, with a way back."""

import pkgutil
import time
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path

from django.apps import apps
from django.conf import settings
from django.core.management import call_command
from django.db import connection
from django.db.migrations.executor import MigrationExecutor
from django.db.migrations.loader import MigrationLoader
from django.db.migrations.recorder import MigrationRecorder
from filelock import FileLock

from ml.messages import Refusal
from server.config.counters import raise_counters, read_counters
from server.config.drafts import drafted

KEPT_FOR = timedelta(days=30)
RESTORING = "glossa_restoring"
"""A table that exists from the start of a restore until it commits. No migration knows it."""


@contextmanager
def exclusively(task: str) -> Iterator[None]:
    """Wait until no other process of this installation, on any host, is at this task."""
    with FileLock(settings.DATA_DIR / f"{task}.lock"):
        if connection.vendor != "postgresql":
            yield
            return
        key = [zlib.crc32(f"glossa {task}".encode())]
        with connection.cursor() as cursor:
            cursor.execute("SELECT pg_advisory_lock(%s)", key)
            try:
                yield
            finally:
                cursor.execute("SELECT pg_advisory_unlock(%s)", key)


def is_restoring() -> bool:
    return RESTORING in connection.introspection.table_names()


def copies_folder() -> Path:
    """It holds SQLite databases as they were before upgrades. An erasure deletes it."""
    return Path(settings.DATA_DIR) / "before-upgrade"


def is_current() -> bool:
    """By the migrations' names alone, since every command asks and loading them is slow."""
    on_disk = {
        (app.label, module.name)
        for app in apps.get_app_configs()
        if (package := find_spec(MigrationLoader.migrations_module(app.label)[0] or ""))
        for module in pkgutil.iter_modules(import_module(package.name).__path__)
    }
    return on_disk == MigrationRecorder(connection).applied_migrations().keys()


def upgrade() -> None:
    executor = MigrationExecutor(connection)
    loader = executor.loader
    if unknown := loader.applied_migrations.keys() - loader.disk_migrations.keys():
        raise Refusal(
            "A newer release of Glossa has changed this database ({change}), and this one would "
            "damage it. Install the newer release again, or restore a backup made with this one.",
            change=".".join(min(unknown)),
        )
    if not executor.migration_plan(loader.graph.leaf_nodes()):
        return
    if not loader.applied_migrations or connection.vendor != "sqlite":
        migrate()
        return
    # An upgrade that fails halfway and is tried again must not write over the first copy.
    copy = copies_folder() / f"glossa-{len(loader.applied_migrations)}.sqlite3"
    _copy_database(copy)
    try:
        migrate()
    except Exception as error:
        raise Refusal(
            "The upgrade of the database failed: {cause}. The database as it was before is {copy}.",
            cause=str(error),
            copy=str(copy),
        ) from error
    for older in copies_folder().iterdir():
        if older.stat().st_mtime < time.time() - KEPT_FOR.total_seconds():
            older.unlink()


def migrate() -> None:
    tables = connection.introspection.table_names()
    # SQLite changes a table by making a new one, whose counter starts at its highest row.
    counters = read_counters(tables) if tables else {}
    try:
        call_command("migrate", interactive=False, verbosity=0)
    finally:
        if counters and connection.vendor == "sqlite":
            raise_counters(counters)


def _copy_database(copy: Path) -> None:
    copy.parent.mkdir(mode=0o700, exist_ok=True)
    with drafted(copy, "unfinished.part") as draft, connection.cursor() as cursor:
        cursor.execute("VACUUM INTO %s", [str(draft)])
