"""Which photo a label is of, also after another tool has renamed the photo."""

import re
from collections.abc import Iterator, Set
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from typing import Any, TypeVar

from django.db.models import QuerySet

from ml.messages import Refusal
from server.exchange.claims import Size
from server.exchange.names import Names, export_id, is_export_id
from server.exchange.sources import plain_name
from server.photos.names import rough_stem, tidy
from server.studies.models import Study

_CANDIDATES_SHOWN = 5
_VALUES_PER_QUERY = 900
_UPLOAD_PREFIX = re.compile(r"([0-9a-f]{8})-(.+)")
_ROBOFLOW_SUFFIX = re.compile(r"_(jpe?g|png|bmp)\.rf\.\w+(\.\w+)?$", re.IGNORECASE)

_Row = TypeVar("_Row")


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
    """It holds only the photos that could be meant: an upload brings a few labels at a time.

    `asked_for` has the arguments of the calls to `find`.
    """

    def __init__(self, study: Study, asked_for: Set[tuple[str, str]], *, blind: bool) -> None:
        self._blind = blind
        # Eight digits alone are a date: 20260403-1.jpg is not 1.jpg.
        prefixes = (_UPLOAD_PREFIX.fullmatch(_last_part(name)) for name, _ in asked_for)
        self._uploaded = any(prefix and not prefix[1].isdecimal() for prefix in prefixes)
        tried = {plain_name(n) for both in asked_for for n in (*both, self._earlier(both[0]))}
        self._photos = _namesakes(study, {rough_stem(name) for name in tried})
        self._names = Names((name, p) for p in self._photos for name in (p.name, p.export_id))
        codes = study.patients.values_list("code", flat=True)
        self._codes = set(_among(codes, "code", _folders(*tried)))

    def _earlier(self, name: str) -> str:
        """What the photo was called before another tool renamed it."""
        return before_upload(name) if self._uploaded else _ROBOFLOW_SUFFIX.sub("", name)

    def find(self, name: str, other_name: str = "") -> Known:
        found = self._names.find(name, in_any_folder=True)
        for each in filter(None, (other_name, self._earlier(name))):
            found = found or self._names.find(each, in_any_folder=True)
            found = found or self._tidied.find(each, in_any_folder=True)
        if len(found) == 1 and any(self._is_anothers(found[0], n) for n in (name, other_name)):
            found = []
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

    def _is_anothers(self, photo: Known, name: str) -> bool:
        """Cameras reuse names: the label of `P2/IMG_1` is not for `P1/IMG_1.jpg`."""
        asked, stored = _folders(name), _folders(photo.name)
        return photo.patient in stored - asked and not self._codes.isdisjoint(asked - stored)

    @cached_property
    def _tidied(self) -> Names[Known]:
        return Names((tidy(photo.name), photo) for photo in self._photos)


def _namesakes(study: Study, stems: Set[str]) -> list[Known]:
    """The photos whose name, or name in an export, has one of these stems."""
    numbers = {int(stem.partition("-")[0]) for stem in stems if is_export_id(stem)}
    rows = study.photos.values_list("pk", "name", "storage_id", "width", "height", "patient__code")
    found = {*_among(rows, "stem", stems), *_among(rows, "pk", numbers)}
    return [
        Known(pk, name, export_id(pk, key), Size(width, height), code)
        for pk, name, key, width, height, code in sorted(found)
    ]


def _among(rows: QuerySet[Any, _Row], column: str, values: Set[object]) -> Iterator[_Row]:
    remaining = iter(values)
    while some := list(islice(remaining, _VALUES_PER_QUERY)):
        yield from rows.filter(**{f"{column}__in": some})


def _folders(*paths: str) -> set[str]:
    return {folder for path in paths for folder in plain_name(path).split("/")[:-1]}


def _last_part(name: str) -> str:
    return plain_name(name).rpartition("/")[2]
