"""The store against the database. Both change meanwhile, so a suspect is looked at twice."""

import hashlib
import re
import time
from collections.abc import Iterator
from io import BufferedReader
from typing import cast

from django.core.files.storage import default_storage
from django.utils import timezone

from ml.messages import Message
from ml.progress import Progress
from server.backups.findings import Finding, Kind, Verdict, damaged, missing
from server.backups.inventory import Inventory, Named
from server.backups.snapshots import snapshot
from server.config.storage import StoredFile, store
from server.exchange.parallel import work_ahead
from server.jobs.models import PendingFile
from server.photos.storing import LONGEST_UPLOAD
from server.registry.models import Checkpoint
from server.studies.models import Study

# A photo's files come before its row, for which the upload may wait behind others.
SECONDS_BETWEEN_LOOKS = 0.5
_OF_A_PHOTO = re.compile(r"studies/\d+/photos/[0-9a-f]{2}/[0-9a-f]{32}\.")


def check_files(verdict: Verdict, progress: Progress, *, quick: bool, delete_orphans: bool) -> None:
    flaws, unnamed = _first_look(verdict, progress, quick)
    if not (flaws or unnamed):
        return
    # A file goes from pending to named and back in transactions, so one moment shows it as either.
    with snapshot():
        at_work = {
            *PendingFile.objects.values_list("name", flat=True),
            *Checkpoint.objects.values_list("stored", flat=True),
        }
        inventory = Inventory()
    with inventory:
        for flaw in flaws:
            if flaw.subject in inventory:
                verdict.add(flaw)
        strays = [f for f in unnamed if f.name not in inventory and f.name not in at_work]
    _judge([file for file in strays if default_storage.exists(file.name)], verdict, delete_orphans)


def _first_look(
    verdict: Verdict, progress: Progress, quick: bool
) -> tuple[list[Finding], list[StoredFile]]:
    unnamed: list[StoredFile] = []
    step = Message("Checking files")

    def listed(inventory: Inventory) -> Iterator[Named]:
        for file in _everything_stored():
            if named := inventory.pop(file.name):
                verdict.files += 1
                verdict.bytes += file.size
                progress.advance(verdict.files / total, step)
                yield named
            else:
                unnamed.append(file)

    with Inventory() as inventory:
        total = len(inventory)
        to_read = (named for named in listed(inventory) if not quick)
        flaws = [flaw for _, read in work_ahead(_flaw, to_read) if (flaw := read.result())]
        flaws += filter(None, map(_flaw, inventory))
    return flaws, unnamed


def _everything_stored() -> Iterator[StoredFile]:
    folders, files = default_storage.listdir("")
    for name in files:
        yield from (file for file in store.starting_with(name) if file.name == name)
    # A disk of its own has this folder, which only root may read.
    for folder in set(folders) - {"lost+found"}:
        yield from store.starting_with(f"{folder}/")


def _flaw(file: Named) -> Finding | None:
    while (flaw := _read(file)) and file.may_be_on_its_way:
        time.sleep(SECONDS_BETWEEN_LOOKS)
    return flaw


def _read(file: Named) -> Finding | None:
    try:
        with default_storage.open(file.name) as content:
            sha256 = hashlib.file_digest(cast(BufferedReader, content.file), "sha256").hexdigest()
    except FileNotFoundError:
        return missing(file)
    except OSError as error:
        cause = error.strerror or str(error)
        message = Message("The file {name} cannot be read: {cause}.", name=file.name, cause=cause)
        return Finding(Kind.DAMAGED, file.name, message)
    return None if file.sha256 in (None, sha256) else damaged(file)


def _judge(strays: list[StoredFile], verdict: Verdict, delete_orphans: bool) -> None:
    # With a wrong DATABASE_URL, every file looks like an orphan.
    ours = tuple(f"studies/{pk}/" for pk in Study.objects.values_list("pk", flat=True))
    recent = timezone.now() - LONGEST_UPLOAD
    uploading = deleted = 0
    for file in strays:
        if file.saved_at > recent and _OF_A_PHOTO.match(file.name):
            uploading += 1
        elif delete_orphans and file.name.startswith(ours):
            default_storage.delete(file.name)
            deleted += 1
        else:
            message = Message("The file {name} belongs to nothing.", name=file.name)
            verdict.add(Finding(Kind.ORPHAN, file.name, message))
    if uploading:
        verdict.notes.append(
            Message("Files of uploads that may still be under way: {n}.", n=uploading)
        )
    if deleted:
        verdict.notes.append(Message("Orphans deleted: {n}.", n=deleted))
