"""How full the disks are that this process can see."""

import shutil
from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path

from django.conf import settings
from django.core.files.storage import default_storage
from django.db import connection

from server.config.storage import FolderStorage

LOW_BYTES = 2 * 10**9
LOW_SHARE = 0.05


class Use(StrEnum):
    DATA = "data"
    FILES = "files"
    BACKUPS = "backups"


@dataclass(frozen=True, slots=True)
class Disk:
    """A file system, and which of Glossa's folders lie on it."""

    uses: list[Use]
    free: int
    total: int

    @property
    def low(self) -> bool:
        return self.free < min(LOW_BYTES, LOW_SHARE * self.total)


def disks(backup: str | None = None) -> list[Disk]:
    """The data folder's comes first. `backup` is the last one's path. S3 tells no free space."""
    folders = {Use.DATA: Path(settings.DATA_DIR)}
    if isinstance(default_storage, FolderStorage):
        folders[Use.FILES] = Path(default_storage.location)
    if backup:
        folders[Use.BACKUPS] = Path(backup).parent
    found: dict[int, Disk] = {}
    for use, folder in folders.items():
        if folder.is_dir():
            usage = shutil.disk_usage(folder)
            disk = found.setdefault(folder.stat().st_dev, Disk([], usage.free, usage.total))
            disk.uses.append(use)
    return list(found.values())


def database_bytes() -> int:
    with connection.cursor() as cursor:
        cursor.execute(
            "SELECT page_count * page_size FROM pragma_page_count(), pragma_page_size()"
            if connection.vendor == "sqlite"
            else "SELECT pg_database_size(current_database())"
        )
        return int(cursor.fetchone()[0])
