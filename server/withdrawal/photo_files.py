"""Finding a patient's photo files by looking at the storage, so that no kind is overlooked."""

from pathlib import PurePosixPath

from django.core.files.storage import default_storage

from server.config.storage import store
from server.patients.models import Patient
from server.photos.pictures import ORIGINAL, fingerprint


def files_of(patient: Patient) -> list[str]:
    prefixes = [photo.file("") for photo in patient.photos.all()]
    return [name for prefix in prefixes for name in _starting_with(prefix)]


def stray_copies(patient: Patient) -> list[str]:
    """What an upload of the same photos left behind when it was killed before it had a row."""
    photos = list(patient.photos.all())
    if not photos:
        return []
    digests = {photo.sha256 for photo in photos}
    known = {key.hex for key in patient.study.photos.values_list("storage_id", flat=True)}
    root = PurePosixPath(photos[0].file("")).parents[1]
    strays = [
        name
        for name in _starting_with(f"{root}/")
        if name.endswith(f".{ORIGINAL}") and PurePosixPath(name).name.partition(".")[0] not in known
    ]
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
