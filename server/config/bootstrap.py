"""How every process starts Django, and how the first one sets up the data folder.

Django is imported inside the functions, so that `glossa --help` does not wait for it.
"""

import os

from ml.messages import Refusal


def start_django() -> None:
    import django

    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "server.config.settings")
    django.setup()


def prepare_data() -> None:
    """Create the data folder, for its owner alone, and bring the database up to date."""
    from django.conf import settings
    from django.core.management import call_command
    from django.db import OperationalError, connection
    from django.db.migrations.executor import MigrationExecutor
    from filelock import FileLock

    settings.DATA_DIR.mkdir(mode=0o700, parents=True, exist_ok=True)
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
            settings.DATA_DIR.chmod(0o700)
            call_command("migrate", interactive=False, verbosity=0)
