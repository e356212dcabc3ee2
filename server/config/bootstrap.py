"""How every process starts Django, and how the first one sets up the data folder.

Django is imported inside the functions, so that `glossa --help` does not wait for it.
"""

import os
import stat
from contextlib import suppress
from pathlib import Path

from ml.messages import Refusal


def start_django() -> None:
    import django

    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "server.config.settings")
    django.setup()


def prepare_data() -> None:
    """Bring the database up to date, in a data folder that only its owner can read."""
    from django.conf import settings
    from django.core.management import call_command
    from django.db import OperationalError, connection
    from django.db.migrations.executor import MigrationExecutor
    from filelock import FileLock

    _make_private(settings.DATA_DIR)
    # Looking needs the lock too: two first connections to SQLite race to switch it to WAL.
    with FileLock(settings.DATA_DIR / "setup.lock"):
        try:
            executor = MigrationExecutor(connection)
        except OperationalError as error:
            raise Refusal(
                "The database cannot be opened: {cause}. Check GLOSSA_DATA and DATABASE_URL.",
                cause=str(error),
            ) from error
        if executor.migration_plan(executor.loader.graph.leaf_nodes()):
            call_command("migrate", interactive=False, verbosity=0)


def _make_private(folder: Path) -> None:
    """At every start, since copying or unpacking a folder opens it up again."""
    if folder.stat().st_mode & stat.S_ISVTX:
        raise Refusal(
            "All users of this machine share {folder}. Set GLOSSA_DATA to a folder of its own.",
            folder=str(folder),
        )
    # A volume that belongs to someone else keeps the rights that they gave it.
    with suppress(PermissionError):
        folder.chmod(0o700)
