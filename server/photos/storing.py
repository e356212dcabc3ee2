"""Putting a photo's files and its row in place, both or neither."""

from collections.abc import Iterator
from contextlib import contextmanager

from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from django.db import transaction

from ml.messages import Refusal
from server.photos.models import Photo
from server.photos.pictures import ORIGINAL, Prepared, fingerprint
from server.studies.models import Study

LONGEST_NAME = 500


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
    kept = False
    try:
        for suffix, content in prepared.files.items():
            default_storage.save(photo.file(suffix), ContentFile(content))
        with transaction.atomic():
            study.lock()
            yield photo
        kept = photo.pk is not None
    finally:
        if photo.pk and not kept:
            # A commit can succeed although its connection drops before the answer comes.
            kept = Photo.objects.filter(pk=photo.pk, storage_id=photo.storage_id).exists()
        for suffix in () if kept else prepared.files:
            default_storage.delete(photo.file(suffix))
