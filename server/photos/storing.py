"""Putting a photo's files and its row in place, both or neither."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from datetime import timedelta

from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from django.db import transaction
from django.db.models import QuerySet
from django.db.models.functions import Now

from ml.messages import Refusal
from server.jobs.models import PendingFile
from server.photos.models import Photo
from server.photos.pictures import ORIGINAL, Prepared, fingerprint
from server.studies.models import Study

LONGEST_NAME = 500
LONGEST_UPLOAD = timedelta(minutes=10)


@contextmanager
def storing(study: Study, name: str, prepared: Prepared) -> Iterator[Photo]:
    """Write the files, then yield the unsaved photo inside a transaction that locks the study.

    The files are removed again unless the block saves the photo and commits.
    """
    if not (0 < len(name) <= LONGEST_NAME) or "\0" in name:
        raise Refusal("A photo's name needs 1 to {most} characters.", most=LONGEST_NAME)
    photo = Photo(
        study=study,
        name=name,
        sha256=prepared.sha256,
        picture_hashes={n: fingerprint(c) for n, c in prepared.files.items() if n != ORIGINAL},
        width=prepared.width,
        height=prepared.height,
        device=prepared.device,
    )
    pending = _pending(map(photo.file, prepared.files))
    kept = False
    try:
        for suffix, content in prepared.files.items():
            default_storage.save(photo.file(suffix), ContentFile(content))
        with transaction.atomic():
            study.lock()
            yield photo
            if photo.pk and pending.filter(due_at__gt=Now()).delete()[0] < len(prepared.files):
                raise Refusal("Storing the photo took too long. Send it again.")
        kept = photo.pk is not None
    finally:
        if photo.pk and not kept:
            # A commit can succeed although its connection drops before the answer comes.
            kept = Photo.objects.filter(pk=photo.pk, storage_id=photo.storage_id).exists()
        if not kept:
            # The rows stay for the sweeper: a failing store may finish a write after this.
            for suffix in prepared.files:
                default_storage.delete(photo.file(suffix))


def _pending(names: Iterable[str]) -> QuerySet[PendingFile]:
    """A process that dies while it writes must not leave a photo that erasure cannot find."""
    due_at = Now() + LONGEST_UPLOAD
    rows = (PendingFile(name=name, due_at=due_at) for name in names)
    return PendingFile.objects.filter(
        pk__in=[row.pk for row in PendingFile.objects.bulk_create(rows)]
    )
