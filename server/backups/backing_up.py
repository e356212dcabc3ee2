"""Making a backup while Glossa is in use. No reader waits, and it keeps nothing from deletion.

A stored file never changes under its name. So the files are copied first, for as long as that
takes, and then a short snapshot adds the few new ones and the rows. If a file of the snapshot is
deleted before it is read, another snapshot is taken. Files that the last one does not name go.
"""

import time
from collections.abc import Iterator
from contextlib import ExitStack
from dataclasses import dataclass
from datetime import datetime
from functools import partial
from importlib.metadata import version
from pathlib import Path

from django.core.files import File
from django.core.files.storage import default_storage
from django.db import connection, transaction
from django.db.migrations.recorder import MigrationRecorder
from django.db.models import Max
from django.utils import timezone
from filelock import FileLock, Timeout

from ml.messages import Message, Refusal
from ml.progress import Progress
from server.backups import tables
from server.backups.archive import PART, Archive, writing
from server.backups.findings import Verdict, damaged, missing
from server.backups.inventory import Inventory, Named
from server.backups.ledger import LEDGER, mark_of, write_ledger
from server.backups.manifest import FILES, TABLES, Manifest
from server.backups.models import Backup
from server.backups.snapshots import snapshot
from server.config.counters import read_counters
from server.config.drafts import drafted
from server.config.outages import outage
from server.exchange.parallel import work_ahead
from server.patients.releases import Release, record_release
from server.studies.models import Study

DRAFT = "unfinished-backup.part"
MOST_SNAPSHOTS = 100
SECONDS_BETWEEN_SNAPSHOTS = 0.5


@dataclass(frozen=True, slots=True)
class Made:
    """`flaws` are the files that were missing or damaged in the store."""

    backup: Backup
    manifest: Manifest
    flaws: Verdict


def back_up(path: Path, progress: Progress) -> Made:
    if not path.parent.is_dir():
        raise Refusal(
            "There is no folder {folder}. Make it, or mount its disk.", folder=str(path.parent)
        )
    with ExitStack() as stack:
        try:
            stack.enter_context(FileLock(path.with_name(".glossa-backup.lock"), timeout=0))
        except Timeout as error:
            raise Refusal(
                "Another backup is being written in {folder}. Wait for it.", folder=str(path.parent)
            ) from error
        if path.exists() or path.name in (LEDGER, DRAFT):
            raise Refusal(
                "The name {file} is taken, and a backup replaces nothing. Give another, or only "
                "the folder.",
                file=str(path),
            )
        with drafted(path, DRAFT) as draft:
            with writing(draft, progress) as archive:
                manifest, flaws = _Filling(archive, progress).fill()
            write_ledger(path.parent)
    backup = Backup.objects.create(
        path=str(path), made_at=manifest.made_at, size=path.stat().st_size, flaws=manifest.flaws
    )
    return Made(backup, manifest, flaws)


class _Filling:
    def __init__(self, archive: Archive, progress: Progress) -> None:
        self._archive, self._progress = archive, progress
        self._damaged: list[Named] = []
        # By study, the last patient whom a release on record covers.
        self._announced: dict[int, int] = {}

    def fill(self) -> tuple[Manifest, Verdict]:
        self._announce()
        with Inventory() as inventory:
            absent = self._copy(inventory)
        for _ in range(MOST_SNAPSHOTS):
            # A file that was absent before a snapshot that names it is lost, and not just deleted.
            lost = {file.name for file in absent if not file.may_be_on_its_way}
            self._announce()
            made_at = timezone.now()
            with ExitStack() as stack:
                with snapshot():
                    inventory = stack.enter_context(Inventory())
                    absent = self._copy(inventory)
                    flaws = self._flaws(inventory, absent)
                    whole = all(file.name in lost for file in absent)
                    files = len(inventory) - len(absent)
                    manifest = self._add_rows(made_at, files, flaws) if whole else None
                if manifest:
                    self._announce()
                    self._drop_all_but(inventory)
                    return manifest, flaws
            time.sleep(SECONDS_BETWEEN_SNAPSHOTS)
        raise Refusal("Files are deleted faster than the backup can follow. Try again later.")

    def _announce(self) -> None:
        """Put on record who is in the backup, so that their erasure's receipt lists it."""
        for study in Study.objects.order_by("pk"):
            with transaction.atomic():
                # Enrolling and erasing hold this lock, so each is clearly before or after.
                study.lock()
                if study.pk not in self._announced:
                    record_release(study.pk, None, Release.BACKUP, None)
                elif late := study.patients.filter(pk__gt=self._announced[study.pk]):
                    record_release(study.pk, None, Release.BACKUP, [each.pk for each in late])
                self._announced[study.pk] = study.patients.aggregate(last=Max("pk"))["last"] or 0

    def _copy(self, inventory: Inventory) -> list[Named]:
        """Add the files that the archive lacks, and give those that the store lacks too."""
        total, step = len(inventory), Message("Copying files")

        def lacking() -> Iterator[Named]:
            for number, file in enumerate(inventory):
                if FILES + file.name not in self._archive:
                    self._progress.advance(number / total, step)
                    yield file

        absent = []
        for file, opening in work_ahead(_open, lacking()):
            unfinished = file.may_be_on_its_way
            try:
                with opening.result() as content:
                    parts = iter(partial(content.read, PART), b"")
                    sha256 = self._archive.add(FILES + file.name, parts)
            except OSError as error:
                # One bad sector must not stand in the way of every backup. A full disk must.
                if outage(error):
                    raise
                sha256 = None
            intact = file.sha256 in (None, sha256)
            if sha256 is None or (unfinished and not intact):
                self._archive.drop(FILES + file.name)
                absent.append(file)
            elif not intact:
                self._damaged.append(file)
        return absent

    def _flaws(self, inventory: Inventory, absent: list[Named]) -> Verdict:
        flaws = Verdict()
        still_named = (file for file in self._damaged if file.name in inventory)
        for finding in (*map(missing, absent), *map(damaged, still_named)):
            flaws.add(finding)
        return flaws

    def _add_rows(self, made_at: datetime, files: int, flaws: Verdict) -> Manifest:
        every = {table._meta.db_table: table for table in tables.backed_up()}
        for number, (name, table) in enumerate(every.items()):
            self._progress.advance(number / len(every), Message("Copying the database"))
            self._archive.add(TABLES + name, tables.dump(table))
        manifest = Manifest(
            release=version("glossa"),
            made_at=made_at,
            migrations=sorted(MigrationRecorder(connection).applied_migrations()),
            columns={name: list(tables.fields_of(table)) for name, table in every.items()},
            counters=read_counters(every),
            studies=[mark_of(study) for study in Study.objects.order_by("pk")],
            rows=sum(table._base_manager.count() for table in every.values()),
            files=files,
            flaws=flaws.counts.total(),
        )
        manifest.add_to(self._archive)
        return manifest

    def _drop_all_but(self, inventory: Inventory) -> None:
        copied = self._archive.names(FILES)
        for name in [name for name in copied if name.removeprefix(FILES) not in inventory]:
            self._archive.drop(name)


def _open(file: Named) -> "File[bytes]":
    return default_storage.open(file.name)
