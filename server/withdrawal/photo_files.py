"""Finding a patient's photo files by looking at the storage, so that no kind is overlooked."""

from django.core.files.storage import default_storage

from server.config.storage import store
from server.jobs.models import PendingFile
from server.patients.models import Patient
from server.photos.pictures import ORIGINAL, fingerprint


def files_of(patient: Patient) -> list[str]:
    prefixes = [photo.file("") for photo in patient.photos.all()]
    return [name for prefix in prefixes for name in _starting_with(prefix)]


def stray_copies(patient: Patient) -> list[str]:
    """What an upload of the same photos left behind when it was killed before it had a row.

    The sweeper would delete it too, but only after the receipt has said that all is gone.
    """
    digests = set(patient.photos.values_list("sha256", flat=True))
    pending = PendingFile.objects.filter(
        name__startswith=f"studies/{patient.study_id}/", name__endswith=f".{ORIGINAL}"
    )
    strays = list(pending.values_list("name", flat=True))
    copies = [name.removesuffix(ORIGINAL) for name in strays if _digest(name) in digests]
    return [name for prefix in copies for name in _starting_with(prefix)]


def _starting_with(prefix: str) -> list[str]:
    return [file.name for file in store.starting_with(prefix)]


def _digest(name: str) -> str | None:
    """None for a file that its own upload has cleared away meanwhile."""
    try:
        with default_storage.open(name) as file:
            return fingerprint(file.read())
    except FileNotFoundError:
        return None
