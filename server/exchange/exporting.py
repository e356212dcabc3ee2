"""Sending a selection out, as a folder or a zip, one file at a time."""

import shutil
import stat
import tempfile
from collections.abc import Iterable, Iterator
from pathlib import Path

from django.utils import timezone

from ml.messages import Refusal
from server.audit.models import audit
from server.exchange.formats import WRITERS
from server.exchange.selection import Selection

Files = Iterator[tuple[str, bytes]]


def export_files(selection: Selection, format_name: str) -> Files:
    """The export is on record, with its patients, before its first byte leaves."""
    if not selection.photo_count:
        raise Refusal(
            "There is nothing to export: no photo has a patient who consents to sharing. Patients "
            'left out: {n}. Record consent for the purpose "share" first.',
            n=len(selection.left_out),
        )
    audit(
        selection.study.pk,
        selection.viewer.user if selection.viewer else None,
        "study.export",
        format=format_name,
        identified=selection.identified,
        fingerprint=selection.manifest.fingerprint,
        patients=selection.patient_ids,
    )
    return WRITERS[format_name](selection)


def zipped(files: Files) -> Iterable[bytes]:
    """Pictures are packed already, so nothing is packed again."""
    from stream_zip import NO_COMPRESSION_64, stream_zip  # Slow to import, and rarely needed.

    now, mode = timezone.localtime(), stat.S_IFREG | 0o600
    return stream_zip((name, now, mode, NO_COMPRESSION_64, [content]) for name, content in files)


def export_to(path: Path, selection: Selection, format_name: str) -> None:
    """Write a zip if the path ends in .zip, and else a folder. It appears whole or not at all."""
    # Files left from an earlier export could be those of someone who has withdrawn since.
    if path.exists() and (path.is_file() or any(path.iterdir())):
        raise Refusal("{path} exists and is not empty. Choose a new place.", path=str(path))
    files = export_files(selection, format_name)
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(prefix=".export-", dir=path.parent) as scratch:
            draft = Path(scratch) / "export"
            if path.suffix.lower() == ".zip":
                with draft.open("wb") as archive:
                    archive.writelines(zipped(files))
            else:
                for name, content in files:
                    (draft / name).parent.mkdir(parents=True, exist_ok=True)
                    (draft / name).write_bytes(content)
            if path.exists():
                path.rmdir()
            shutil.move(draft, path)
    except OSError as error:
        raise Refusal(
            "The export to {path} failed: {cause}. Check the place and its free space.",
            path=str(path),
            cause=error.strerror or str(error),
        ) from error
