"""Putting a photo's files and its row in place, both or neither."""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from datetime import timedelta

from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from django.db import transaction
from django.db.models.functions import Now

from ml.messages import Refusal
from server.jobs.models import PendingFile
from server.photos.models import Photo
from server.photos.names import rough_stem
from server.photos.pictures import FILES, ORIGINAL, Prepared, fingerprint
from server.studies.models import Study

LONGEST_NAME = 500
LONGEST_UPLOAD = timedelta(minutes=10)


class Upload:
    """One photo on its way in: `write`, which any thread may, `finishing`, and always `close`."""

    def __init__(self, study: Study, name: str) -> None:
        if not (0 < len(name) <= LONGEST_NAME) or "\0" in name:
            raise Refusal("A photo's name needs 1 to {most} characters.", most=LONGEST_NAME)
        self._photo = photo = Photo(study=study, name=name, stem=rough_stem(name))
        self._written: list[str] = []
        self._kept = False
        # A process that dies while it writes must not leave a photo that erasure cannot find.
        due_at = Now() + LONGEST_UPLOAD
        rows = [PendingFile(name=photo.file(each), due_at=due_at) for each in FILES]
        PendingFile.objects.bulk_create(rows)
        self._pending = PendingFile.objects.filter(pk__in=[row.pk for row in rows])

    def write(self, prepared: Prepared) -> None:
        photo, files = self._photo, prepared.files
        photo.sha256, photo.device = prepared.sha256, prepared.device
        photo.width, photo.height = prepared.width, prepared.height
        photo.picture_hashes = {n: fingerprint(c) for n, c in files.items() if n != ORIGINAL}
        for name, content in files.items():
            self._written.append(photo.file(name))
            default_storage.save(photo.file(name), ContentFile(content))

    @contextmanager
    def finishing(self) -> Iterator[Photo]:
        """Yield the unsaved photo inside a transaction that locks the study."""
        photo = self._photo
        with transaction.atomic():
            photo.study.lock()
            yield photo
            if photo.pk and self._pending.filter(due_at__gt=Now()).delete()[0] < len(FILES):
                raise Refusal("Storing the photo took too long. Send it again.")
        self._kept = photo.pk is not None

    def close(self) -> None:
        """Remove the files, unless the photo was saved."""
        photo = self._photo
        if self._kept:
            return
        if not self._written:
            self._pending.delete()
        # A commit can succeed although its connection drops before the answer comes.
        elif not (photo.pk and Photo.objects.filter(pk=photo.pk, storage_id=photo.storage_id)):
            # The rows stay for the sweeper: a failing store may finish a write after this.
            for name in self._written:
                default_storage.delete(name)


@contextmanager
def storing(study: Study, name: str, prepared: Prepared) -> Iterator[Photo]:
    """A whole `Upload`. The files are removed again unless the block saves the photo."""
    with closing(Upload(study, name)) as upload:
        upload.write(prepared)
        with upload.finishing() as photo:
            yield photo
