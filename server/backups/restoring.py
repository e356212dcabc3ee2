"""Filling an empty installation from a backup.

The files come first, while no row names them. The rows and the ledger are then one transaction,
so that even a server that runs meanwhile never shows half a study, or an erased patient.
"""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from tempfile import SpooledTemporaryFile
from typing import IO

from django.core.files import File
from django.core.files.storage import default_storage
from django.db import connection, transaction

from ml.messages import Message, Refusal
from ml.progress import Progress
from server.accounts.models import User
from server.audit.models import audit
from server.backups.archive import PART, Archive, reading
from server.backups.ledger import LEDGER, Ledger, join, read_ledger, update_ledgers
from server.backups.loading import check_release, load_rows
from server.backups.manifest import FILES, Manifest, read_manifest
from server.backups.models import Backup, LedgerFolder
from server.backups.replaying import Replayed, replay
from server.config.storage import store
from server.config.upgrades import RESTORING, exclusively, is_restoring
from server.exchange.parallel import work_ahead
from server.jobs.attempts import Attempt
from server.jobs.models import Job, State
from server.studies.models import Study

STUDIES = "studies/"


@dataclass(frozen=True, slots=True)
class Source:
    """A backup whose checksum is right, and what the ledgers in `folders` say of its studies."""

    path: Path
    archive: Archive
    manifest: Manifest
    ledger: Ledger
    folders: list[Path]
    # Why nothing is known of erasures since the backup, if so.
    doubts: list[Message]


@contextmanager
def opened(path: Path, progress: Progress, other_folders: Sequence[Path] = ()) -> Iterator[Source]:
    with reading(path, progress) as archive:
        manifest = read_manifest(archive)
        check_release(manifest)
        ledger: Ledger = {}
        folders, doubts = [], []
        for folder in dict.fromkeys([path.parent, *other_folders]):
            try:
                ledger = join(ledger, _ledger_for(manifest, folder))
                folders.append(folder)
            except Refusal as refusal:
                if folder in other_folders:
                    raise
                doubts.append(refusal.message)
        yield Source(path, archive, manifest, ledger, folders, [] if folders else doubts)


def _ledger_for(manifest: Manifest, folder: Path) -> Ledger:
    ledger, file = read_ledger(folder), str(folder / LEDGER)
    if manifest.studies and not ledger:
        raise Refusal("There is no ledger {file}.", file=file)
    if not all(mark in ledger for mark in manifest.studies):
        raise Refusal("The ledger {file} is not that of this backup's studies.", file=file)
    if any(ledger[mark].written_at < manifest.made_at for mark in manifest.studies):
        raise Refusal("The ledger {file} is older than the backup.", file=file)
    return {mark: ledger[mark] for mark in manifest.studies}


def check_empty() -> None:
    if Study.objects.exists() or User.objects.exists():
        raise Refusal(
            "This installation has studies or accounts, and a restore takes only an empty one. "
            "Set GLOSSA_DATA to a new folder, or DATABASE_URL to a new database."
        )
    # They may be all that is left of an installation, or belong to one that is in use.
    if not is_restoring() and next(store.starting_with(STUDIES), None):
        raise Refusal(
            "The file store holds studies' files, and a restore takes only an empty one. Move "
            "them aside, or set GLOSSA_DATA or GLOSSA_STORAGE_URL to a new place."
        )


def restore(source: Source, progress: Progress, *, trial: bool = False) -> Replayed:
    """A `trial` is a copy beside the real installation, and never writes to the ledger."""
    with exclusively("restore"):
        check_empty()
        # Only a restore that was cut short can have left these.
        _delete(file.name for file in store.starting_with(STUDIES))
        _execute(f"CREATE TABLE IF NOT EXISTS {RESTORING} (unused integer)")
        try:
            _store_files(source, progress)
            replayed = _commit(source, progress, trial)
        except BaseException:
            # What cannot be cleared now, the next restore clears.
            with suppress(Exception):
                _clear_away(source.archive)
            raise
    update_ledgers()
    return replayed


def _store_files(source: Source, progress: Progress) -> None:
    def unpacked() -> Iterator[tuple[str, IO[bytes]]]:
        for number, name in enumerate(source.archive.names(FILES)):
            progress.advance(number / source.manifest.files, Message("Copying files"))
            content = SpooledTemporaryFile(4 * PART)  # noqa: SIM115 (`_save` closes it.)
            for part in source.archive.parts(name):
                content.write(part)
            yield name.removeprefix(FILES), content

    for _, saving in work_ahead(lambda file: _save(*file), unpacked()):
        saving.result()


def _save(name: str, content: IO[bytes]) -> None:
    with content:
        content.seek(0)
        default_storage.save(name, File(content))


def _commit(source: Source, progress: Progress, trial: bool) -> Replayed:
    manifest = source.manifest
    with connection.constraint_checks_disabled(), transaction.atomic(durable=True):
        if connection.vendor == "postgresql":
            _execute("SET LOCAL idle_in_transaction_session_timeout = 0")
            _execute(f"LOCK {User._meta.db_table}, {Study._meta.db_table} IN EXCLUSIVE MODE")
        check_empty()
        load_rows(source.archive, manifest, progress)
        running = Job.objects.filter(state=State.RUNNING).values_list("pk", "attempt")
        for held in list(running):
            Attempt(*held).hand_back(Message("A backup was restored. The job starts again."))
        for study in Study.objects.all():
            ledger = bool(source.folders)
            audit(study.pk, None, "backup.restore", of=manifest.made_at.isoformat(), ledger=ledger)
        progress.advance(0, Message("Applying the ledger"))
        replayed = replay(source.ledger)
        if not trial:
            Backup.objects.create(
                path=str(source.path),
                made_at=manifest.made_at,
                size=source.path.stat().st_size,
                flaws=manifest.flaws,
            )
            for folder in source.folders:
                LedgerFolder.objects.get_or_create(path=str(folder))
        _execute(f"DROP TABLE {RESTORING}")
    return replayed


def _clear_away(archive: Archive) -> None:
    # If the table is gone, the transaction was committed after all.
    if is_restoring():
        if Study.objects.exists():
            _delete(name.removeprefix(FILES) for name in archive.names(FILES))
        else:
            _delete(file.name for file in store.starting_with(STUDIES))
        _execute(f"DROP TABLE {RESTORING}")


def _delete(names: Iterable[str]) -> None:
    for _, deleting in work_ahead(default_storage.delete, names):
        deleting.result()


def _execute(statement: str) -> None:
    with connection.cursor() as cursor:
        cursor.execute(statement)
