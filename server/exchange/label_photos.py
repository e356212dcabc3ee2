"""Which photo a label is of, also after another tool has renamed the photo."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

from ml.messages import Refusal
from server.exchange.claims import Size
from server.exchange.importer import Importer
from server.exchange.names import Names, export_id
from server.exchange.sources import plain_name

_CANDIDATES_SHOWN = 5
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
    stem = plain_name(name).rpartition("/")[2]
    return uploaded[2] if (uploaded := _UPLOAD_PREFIX.fullmatch(stem)) else stem


class PhotoFinder:
    def __init__(self, importer: Importer, asked_for: Iterable[str]) -> None:
        self._blind = importer.blind
        columns = ("pk", "name", "storage_id", "width", "height", "patient__code")
        self._photos = [
            Known(pk, name, export_id(pk, key), Size(width, height), code)
            for pk, name, key, width, height, code in importer.study.photos.order_by("pk")
            .values_list(*columns)
            .iterator()
        ]
        self._names = Names((name, p) for p in self._photos for name in (p.name, p.export_id))
        self._codes = set(importer.study.patients.values_list("code", flat=True))
        # Eight digits alone are a date: 20260403-1.jpg is not 1.jpg.
        prefixes = (_UPLOAD_PREFIX.fullmatch(plain_name(n).rpartition("/")[2]) for n in asked_for)
        self._uploaded = any(prefix and not prefix[1].isdecimal() for prefix in prefixes)

    def find(self, name: str, other_name: str = "") -> Known:
        found = self._names.find(name, in_any_folder=True)
        if len(found) == 1 and self._is_another_patients(name, found[0]):
            found = []
        elif not found:
            earlier = before_upload(name) if self._uploaded else _ROBOFLOW_SUFFIX.sub("", name)
            for each in filter(None, (other_name, earlier)):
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
        """Label Studio stores `IMG 1 (2).jpg` as `IMG_1_2.jpg`."""
        return Names(
            (re.sub(r"[^\w./-]", "", photo.name.replace(" ", "_")), photo) for photo in self._photos
        )
