"""Who may see a photo's analysis sheet.

A sheet is made of labels, of models' answers, and of measurements that rest on masks and speak to
the very questions that readers are asked. So it is hidden whole while any case of its photo is.
"""

from django.db.models import OuterRef

from ml.messages import Refusal
from server.labeling.blinding import has_hidden_case
from server.patients.models import Purpose
from server.photos.models import Photo, PhotoQuerySet
from server.studies.models import Member, Study


def open_photos(study: Study, viewer: Member | None) -> PhotoQuerySet:
    """A viewer of None is the machine's owner."""
    photos = study.photos.consented_to(Purpose.LABEL).select_related("patient")
    return photos.exclude(has_hidden_case(viewer, photo=OuterRef("pk")))


def is_open(photo: Photo, viewer: Member | None) -> bool:
    return open_photos(photo.study, viewer).filter(pk=photo.pk).exists()


def check_consent(photo: Photo) -> None:
    if not is_open(photo, None):
        raise Refusal(
            "Photo {photo} has no sheet: its patient's consent to label is not on record, or the "
            "photo is excluded or an undecided duplicate.",
            photo=photo.pk,
        )


def check_open(photo: Photo, viewer: Member | None) -> None:
    check_consent(photo)
    if not is_open(photo, viewer):
        raise Refusal("You may still read this photo. Reveal it first, which gives that up.")
