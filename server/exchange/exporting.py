"""Sending a study out, as a folder, a zip or one file, a piece at a time."""

import shutil
import stat
import tempfile
import zlib
from collections.abc import Collection, Iterable
from dataclasses import replace
from pathlib import Path

from django.utils import timezone

from ml.answers import Kind
from ml.messages import Refusal
from ml.progress import Progress
from server.exchange.formats import WRITERS
from server.exchange.formats.package import Files
from server.exchange.selection import Scope, Selection
from server.patients.releases import Release, record_release
from server.studies.models import Member, Study

_PACKED = (".png", ".jpg")


class Export:
    """With `one_file`, only the format's first file leaves, such as COCO's JSON."""

    def __init__(
        self,
        study: Study,
        viewer: Member | None,
        format_name: str,
        scope: Scope,
        *,
        one_file: bool = False,
        progress: Progress | None = None,
    ) -> None:
        self.format, self.writer = format_name, WRITERS[format_name]
        self.one_file = one_file
        capacity = self.writer.capacity
        if one_file:
            if scope.readings and capacity.photos:
                raise Refusal(
                    "Each reader gets a file. Give a folder, or a name that ends in .zip."
                )
            capacity = replace(capacity, kinds=self._kinds_in_one_file(study, scope), photos=False)
        self.selection = Selection(study, viewer, scope, capacity, progress)

    def _kinds_in_one_file(self, study: Study, scope: Scope) -> Collection[Kind]:
        """A CSV file is one table: that of the choices, if there are any to export."""
        if self.writer.suffix != ".csv":
            return self.writer.capacity.kinds
        asked = [scope.question] if scope.question else study.questions.all()
        return [Kind.CHOICE if any(q.kind == Kind.CHOICE for q in asked) else Kind.BOXES]

    @property
    def obstacle(self) -> Refusal | None:
        """Why nothing would leave."""
        selection = self.selection
        if selection.lack_of_consent:
            return selection.lack_of_consent
        if not selection.photo_count or (self.one_file and not selection.questions):
            return Refusal(
                "There is nothing to export: none of the answers that you may see fits the format "
                "{format}. Choose another format or question.",
                format=self.format,
            )
        return None

    def files(self) -> Files:
        """The export is on record, with its patients, before its first byte leaves."""
        if obstacle := self.obstacle:
            raise obstacle
        selection = self.selection
        record_release(
            selection.study.pk,
            selection.viewer.user if selection.viewer else None,
            Release.EXPORT,
            selection.patient_ids,
            format=self.format,
            readings=selection.scope.readings,
            identified=selection.scope.identified,
            with_photos=selection.with_pictures,
            fingerprint=selection.manifest.fingerprint,
        )
        return self.writer.write(selection)

    def chunks(self) -> Iterable[bytes]:
        """The one file, or else a zip of all."""
        files = self.files()
        return _pieces(next(files)[1]) if self.one_file else zipped(files)

    def save(self, path: Path) -> None:
        """As one file, a zip if the path says so, or a folder. It appears whole or not at all."""
        # Files left from an earlier export could be those of someone who has withdrawn since.
        if path.exists() and (path.is_file() or any(path.iterdir())):
            raise Refusal("{path} exists and is not empty. Choose a new place.", path=str(path))
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            with tempfile.TemporaryDirectory(prefix=".export-", dir=path.parent) as scratch:
                draft = Path(scratch) / "export"
                if self.one_file or path.suffix.lower() == ".zip":
                    _write(draft, self.chunks())
                else:
                    for name, content in self.files():
                        _write(draft / name, _pieces(content))
                if path.exists():
                    path.rmdir()
                shutil.move(draft, path)
        except OSError as error:
            raise Refusal(
                "The export to {path} failed: {cause}. Check the place and its free space.",
                path=str(path),
                cause=error.strerror or str(error),
            ) from error


def _pieces(content: bytes | Iterable[bytes]) -> Iterable[bytes]:
    return [content] if isinstance(content, bytes) else content


def _write(path: Path, chunks: Iterable[bytes]) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("wb") as file:
        file.writelines(chunks)


def zipped(files: Files) -> Iterable[bytes]:
    from stream_zip import NO_COMPRESSION_64, ZIP_64, stream_zip  # Slow to import.

    now, mode = timezone.localtime(), stat.S_IFREG | 0o600
    members = (
        (name, now, mode, NO_COMPRESSION_64 if name.endswith(_PACKED) else ZIP_64, _pieces(content))
        for name, content in files
    )
    # The default level takes ten times as long, to save a tenth.
    return stream_zip(members, get_compressobj=lambda: zlib.compressobj(1, wbits=-zlib.MAX_WBITS))
