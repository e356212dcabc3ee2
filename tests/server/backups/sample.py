"""Writes this release's sample backup, which every later release must restore.

python -m tests.server.backups.sample
"""

import os
import shutil
import tempfile
from importlib.metadata import version
from pathlib import Path

SAMPLES = Path(__file__).with_name("samples")


def write(folder):
    from ml.answers import Choice
    from ml.progress import Silent
    from server.backups.backing_up import back_up
    from server.labeling.imported import import_reading, reader_named
    from server.withdrawal.erasing import erase
    from tests.server.clinic import Clinic

    clinic = Clinic()
    kept, erased_after, erased_before = (clinic.photo(age=age) for age in (41.5, 52, 63))
    for reader in ("王", "lee"):
        import_reading(clinic.case(kept).pk, reader_named(reader), Choice("red"))
    erase(erased_before.patient, None)
    back_up(folder / "backup.glossa", Silent())
    erase(erased_after.patient, None)


if __name__ == "__main__":
    from server.config.bootstrap import prepare_data, start_django

    with tempfile.TemporaryDirectory() as data, tempfile.TemporaryDirectory() as shelf:
        os.environ["GLOSSA_DATA"] = data
        for name in ("DATABASE_URL", "GLOSSA_STORAGE_URL", "REDIS_URL"):
            os.environ.pop(name, None)
        start_django()
        prepare_data()
        write(Path(shelf))
        hidden = shutil.ignore_patterns(".*")
        shutil.copytree(shelf, SAMPLES / version("glossa"), ignore=hidden, dirs_exist_ok=True)
