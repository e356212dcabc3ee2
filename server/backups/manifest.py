"""What a backup says about itself."""

from datetime import datetime

import msgspec

from server.backups.archive import Archive

MANIFEST = "manifest.json"
FILES = "files/"
TABLES = "tables/"


class Manifest(msgspec.Struct, frozen=True):
    """A later release may add fields, with defaults, so that it still reads this."""

    release: str
    made_at: datetime
    # The applied ones, as (app, name). They say what the tables and their columns mean.
    migrations: list[tuple[str, str]]
    # By the table's name in the database.
    columns: dict[str, list[str]]
    counters: dict[str, int]
    # As `ledger.mark_of` gives them.
    studies: list[str]
    rows: int
    files: int
    # How many files were missing or damaged in the store.
    flaws: int

    def add_to(self, archive: Archive) -> None:
        archive.add(MANIFEST, [msgspec.json.encode(self)])


def read_manifest(archive: Archive) -> Manifest:
    return msgspec.json.decode(b"".join(archive.parts(MANIFEST)), type=Manifest)
