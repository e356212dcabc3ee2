"""How every process starts Django, and how the first one sets up the data folder.

Django is imported inside the functions, so that `glossa --help` does not wait for it.
"""

import atexit
import gc
import importlib
import os
import stat
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from types import ModuleType
from typing import cast

from ml.messages import Refusal

# DRF imports each of these that is installed, for features that Glossa does not use.
SLOW_EXTRAS = {"django.contrib.postgres", "pygments", "requests", "yaml"}


@contextmanager
def loading() -> Iterator[None]:
    """For imports. What they make lasts as long as the process, so no garbage is sought in it.

    That search takes a quarter of a start, and would later stall a request for 70 ms at a time.
    """
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        gc.freeze()
        if was_enabled:
            gc.enable()


@loading()
def start_django() -> None:
    import django
    from django.db import connections

    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "server.config.settings")
    hidden = SLOW_EXTRAS - sys.modules.keys()
    # This is Python's own way to make an import fail.
    sys.modules.update(dict.fromkeys(hidden, cast(ModuleType, None)))
    try:
        importlib.import_module("rest_framework.compat")
    finally:
        for name in hidden:
            del sys.modules[name]
    django.setup()
    # What `loading` has set aside is never finalized, and SQLite folds its log in only on closing.
    atexit.register(connections.close_all)


def prepare_data(*, to_restore: bool = False) -> None:
    """Bring the database up to date, in a data folder that only its owner can read."""
    from django.conf import settings
    from django.db import DatabaseError

    from server.config.upgrades import exclusively, is_current, is_restoring, upgrade

    _make_private(settings.DATA_DIR)
    with ExitStack() as stack:
        try:
            # Looking needs the lock too: two first connections to SQLite race to switch it to WAL.
            stack.enter_context(exclusively("setup"))
            current = is_current()
        except DatabaseError as error:
            raise Refusal(
                "The database cannot be opened: {cause}. Check GLOSSA_DATA and DATABASE_URL.",
                cause=str(error),
            ) from error
        if is_restoring() and not to_restore:
            raise Refusal(
                "A restore is under way here, or was cut short. Wait for it, or run "
                "glossa restore again."
            )
        if not current:
            upgrade()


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
