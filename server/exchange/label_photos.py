"""Which photo a label is of, also after another tool has renamed the photo."""

import re
from collections.abc import Iterable, Iterator, Set
from dataclasses import dataclass
from functools import cached_property

from ml.messages import Refusal
from server.exchange.claims import Claim, Size
from server.exchange.importer import Importer
from server.exchange.names import Names, export_id, without_suffix
from server.exchange.sources import plain_name
from server.photos.models import Photo
from server.studies.models import Study

_CANDIDATES_SHOWN = 5
_PHOTOS_PER_QUERY = 900
_UNTIDY = re.compile(r"[^\w./-]")
_UPLOAD_PREFIX = re.compile(r"([0-9a-f]{8})-(.+)")
_ROBOFLOW_SUFFIX = re.compile(r"_(jpe?g|png|bmp)\.rf\.\w+(\.\w+)?$", re.IGNORECASE)


@dataclass(frozen=True, slots=True)
class Known:
    id: int
    name: str
    export_id: str
    size: Size
    patient: str


def before_upload(name: str) -> str:
    """Label Studio puts eight hex digits before the name of a file that is uploaded to it."""
    stem = _last_part(name)
    return uploaded[2] if (uploaded := _UPLOAD_PREFIX.fullmatch(stem)) else stem


class PhotoFinder:
    """It holds only the photos that the claims could mean: an upload brings a few at a time."""

    def __init__(self, importer: Importer, claims: Iterable[Claim]) -> None:
        self._blind, study = importer.blind, importer.study
        asked_for = {(claim.photo, claim.other_name) for claim in claims}
        # Eight digits alone are a date: 20260403-1.jpg is not 1.jpg.
        prefixes = (_UPLOAD_PREFIX.fullmatch(_last_part(name)) for name, _ in asked_for)
        self._uploaded = any(prefix and not prefix[1].isdecimal() for prefix in prefixes)
        tried = {plain_name(n) for both in asked_for for n in (*both, self._earlier(both[0]))}
        self._photos = list(_namesakes(study, {_rough_stem(name) for name in tried}))
        self._names = Names((name, p) for p in self._photos for name in (p.name, p.export_id))
        folders = {folder for name in tried for folder in name.split("/")[:-1]}
        codes = study.patients.values_list("code", flat=True).iterator() if folders else ()
        self._codes = folders.intersection(codes)

    def _earlier(self, name: str) -> str:
        """What the photo was called before another tool renamed it."""
        return before_upload(name) if self._uploaded else _ROBOFLOW_SUFFIX.sub("", name)

    def find(self, name: str, other_name: str = "") -> Known:
        found = self._names.find(name, in_any_folder=True)
        if len(found) == 1 and self._is_another_patients(name, found[0]):
            found = []
        elif not found:
            for each in filter(None, (other_name, self._earlier(name))):
                found = found or self._names.find(each, in_any_folder=True)
                found = found or self._tidied.find(each, in_any_folder=True)
        if len(found) == 1:
            return found[0]
        if not found:
            raise Refusal(
                'The study has no photo named "{name}". Import the photo first, or correct the '
                "name.",
                name=name,
            )
        if self._blind:
            raise Refusal('"{name}" fits more than one photo. Write its whole path.', name=name)
        raise Refusal(
            '"{name}" fits {count} photos, such as {photos}. Use the whole path of one, or the id '
            "in brackets.",
            name=name,
            count=len(found),
            photos=", ".join(f"{p.name} ({p.export_id})" for p in found[:_CANDIDATES_SHOWN]),
        )

    def _is_another_patients(self, name: str, photo: Known) -> bool:
        """Cameras reuse names: the label of `P2/IMG_1` is not for `P1/IMG_1.jpg`."""
        asked, stored = (set(plain_name(path).split("/")[:-1]) for path in (name, photo.name))
        return photo.patient in stored - asked and not self._codes.isdisjoint(asked - stored)

    @cached_property
    def _tidied(self) -> Names[Known]:
        return Names((_tidy(photo.name), photo) for photo in self._photos)


def _namesakes(study: Study, stems: Set[str]) -> Iterator[Known]:
    """The photos whose name, or name in an export, may have one of these stems."""
    numbers = {stem.partition("-")[0] for stem in stems}
    names = study.photos.order_by("pk").values_list("pk", "name").iterator()
    ids = [pk for pk, name in names if str(pk) in numbers or _rough_stem(name) in stems]
    columns = ("pk", "name", "storage_id", "width", "height", "patient__code")
    for start in range(0, len(ids), _PHOTOS_PER_QUERY):
        photos = Photo.objects.filter(pk__in=ids[start : start + _PHOTOS_PER_QUERY])
        for pk, name, key, width, height, code in photos.order_by("pk").values_list(*columns):
            yield Known(pk, name, export_id(pk, key), Size(width, height), code)


def _last_part(name: str) -> str:
    return plain_name(name).rpartition("/")[2]


def _rough_stem(plain: str) -> str:
    """Names that differ in it never match."""
    return _tidy(without_suffix(plain).rpartition("/")[2].casefold())


def _tidy(name: str) -> str:
    """Label Studio stores `IMG 1 (2).jpg` as `IMG_1_2.jpg`."""
    return _UNTIDY.sub("", name.replace(" ", "_"))
