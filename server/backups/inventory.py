"""The stored files that the database names, with what it knows of their content."""

import sqlite3
import time
from collections.abc import Iterator
from typing import NamedTuple, Self

from django.apps import apps

from server.config.file_names import hash_in
from server.patients.models import ConsentForm
from server.photos.models import Photo
from server.photos.pictures import FILES, ORIGINAL
from server.registry.models import Checkpoint, ModelFile

SECONDS_TO_STORE_A_FORM = 30


class Named(NamedTuple):
    """`owner` is the row, as "photo 12". Until the time `due`, the file may be on its way."""

    name: str
    owner: str
    sha256: str | None
    due: float = 0

    @property
    def may_be_on_its_way(self) -> bool:
        return time.time() < self.due


class Inventory:
    """It lies in a temporary file, since a million photos' names would take a gigabyte."""

    def __init__(self) -> None:
        self._list = sqlite3.connect("")
        self._list.execute("CREATE TABLE named (name PRIMARY KEY, owner, sha256, due)")
        self._list.executemany("INSERT OR IGNORE INTO named VALUES (?, ?, ?, ?)", _named())

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self._list.close()

    def __len__(self) -> int:
        return int(self._list.execute("SELECT count(*) FROM named").fetchone()[0])

    def __iter__(self) -> Iterator[Named]:
        return map(Named._make, self._list.execute("SELECT * FROM named"))

    def __contains__(self, name: object) -> bool:
        return bool(self._list.execute("SELECT 1 FROM named WHERE name = ?", [name]).fetchone())

    def pop(self, name: str) -> Named | None:
        row = self._list.execute("SELECT * FROM named WHERE name = ?", [name]).fetchone()
        self._list.execute("DELETE FROM named WHERE name = ?", [name])
        return Named(*row) if row else None


def _named() -> Iterator[Named]:
    for photo in Photo.objects.order_by("pk").iterator():
        owner = f"photo {photo.pk}"
        hashes = {ORIGINAL: photo.sha256, **photo.picture_hashes}
        yield from (Named(photo.file(name), owner, hashes.get(name)) for name in FILES)
    # A training does without a checkpoint that is gone.
    tables = [t for t in apps.get_models() if hasattr(t, "stored") and t is not Checkpoint]
    for table in tables:
        for row in table._base_manager.exclude(stored="").order_by("pk").iterator(100):
            name: str = row.stored
            named = Named(name, f"{table._meta.verbose_name} {row.pk}", hash_in(name))
            match row:
                case ModelFile():
                    yield named._replace(owner=f"model {row.model_id}", sha256=row.sha256)
                case ConsentForm():
                    # Its row alone comes before its file.
                    yield named._replace(due=row.created_at.timestamp() + SECONDS_TO_STORE_A_FORM)
                case _:
                    yield named
