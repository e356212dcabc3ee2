"""COCO's JSON. Masks leave as run lengths, and come as run lengths or polygons.

COCO has no place for two things. Choices are an image's `attributes`, as in Datumaro, and "read,
and nothing there" is its `neg_category_ids`, as in LVIS.
"""

import json
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from itertools import count
from typing import Any

import numpy as np
from msgspec import Raw, Struct
from numpy.typing import NDArray

from ml.answers import Answer, Box, Boxes, Kind, Mask
from ml.imaging.polygons import Points, as_points
from ml.imaging.runs import row_span, transposed
from ml.messages import Refusal
from server.exchange.claims import Claims, Size, Wanted
from server.exchange.documents import Signature, damaged, parse_json, read_json
from server.exchange.formats.package import (
    Files,
    description_files,
    json_array,
    photo_files,
    reader_folder,
)
from server.exchange.formats.pages import Found, Offered, read_pages
from server.exchange.formats.table import option_key
from server.exchange.marks import Bitmap, Mark, Page, run_pixels, stated_size
from server.exchange.selection import Selection, Shared
from server.exchange.sources import Source

_SIGNATURE = Signature(".json", rb'"(category_id|file_name)"\s*:')
recognizes = _SIGNATURE.found_in

# Of each character of packed counts: five bits of a number, the highest also being its sign.
_DIGIT, _SIGN, _MORE, _ZERO = 0x1F, 0x10, 0x20, 48
_LONGEST_NUMBER = 40
_ENCODER = json.JSONEncoder(separators=(",", ":"))


class RunLengths(Struct):
    size: tuple[int, int]
    counts: Raw


class Annotation(Struct):
    image_id: int | str
    category_id: int | str
    bbox: list[float] | None = None
    segmentation: list[list[float]] | RunLengths | None = None
    score: float | None = None
    attributes: Any = None


class Picture(Struct):
    id: int | str
    file_name: str
    width: float | None = None
    height: float | None = None
    attributes: Any = None
    neg_category_ids: list[int | str] | None = None


class Category(Struct):
    id: int | str
    name: str


class Document(Struct):
    images: list[Picture]
    categories: list[Category]
    annotations: list[Annotation] = []


def read(files: list[Source], wanted: Wanted) -> Claims:
    return read_pages(files, wanted, _SIGNATURE.suffix, _pages)


def _pages(file: Source) -> Found:
    document = read_json(file, Document)
    labels = _by_id("categories", [(one.id, one.name) for one in document.categories])
    pictures = _by_id("images", [(one.id, one) for one in document.images])
    marks: dict[int | str, list[Mark]] = defaultdict(list)
    for annotation in document.annotations:
        picture = _listed("images", pictures, annotation.image_id)
        marks[picture.id] += _marks(
            annotation, _listed("categories", labels, annotation.category_id)
        )
    yield Offered(list(labels.values()))
    for picture in document.images:
        empty = picture.neg_category_ids
        yield Page(
            file.name,
            picture.file_name,
            [*marks[picture.id], *_choices(picture.attributes)],
            stated_size(picture.width, picture.height),
            empty=None if empty is None else [_listed("categories", labels, one) for one in empty],
        )


def _by_id(part: str, pairs: list[tuple[int | str, Any]]) -> dict[str, Any]:
    listed = {str(key): one for key, one in pairs}
    if len(listed) < len(pairs):
        raise Refusal('Two entries of "{part}" have the same id. Export the file again.', part=part)
    return listed


def _listed(part: str, listed: Mapping[str, Any], key: int | str) -> Any:
    if str(key) not in listed:
        raise Refusal(
            'An annotation names the id {id}, which "{part}" lacks. Export the file again.',
            id=key,
            part=part,
        )
    return listed[str(key)]


def _marks(annotation: Annotation, label: str) -> Iterator[Mark]:
    region, mark = _region(annotation.segmentation), Mark(label)
    if annotation.bbox and len(annotation.bbox) == 4:
        # CVAT keeps a box's turn among its attributes.
        match annotation.attributes:
            case {"rotation": int(degrees) | float(degrees)} if not region:
                mark = Mark.of_box(label, Box(*annotation.bbox), degrees)
            case _:
                mark = Mark.of_box(label, Box(*annotation.bbox))
    elif not region:
        raise Refusal(
            'An annotation of "{label}" has neither a segmentation nor a bbox of four numbers. '
            "Export the file again.",
            label=label,
        )
    yield replace(mark, region=region, confidence=annotation.score)
    yield from _choices(annotation.attributes)


def _choices(attributes: object) -> list[Mark]:
    named = attributes.items() if isinstance(attributes, dict) else ()
    return [Mark(value, name) for name, value in named if isinstance(value, str) and value]


def _region(segmentation: list[list[float]] | RunLengths | None) -> list[Points | Bitmap]:
    if isinstance(segmentation, RunLengths):
        return [Bitmap(partial(_pixels, segmentation), whole=True)]
    if any(len(polygon) % 2 for polygon in segmentation or ()):
        raise Refusal("A polygon has an x without its y. Export the file again.")
    return [as_points(polygon) for polygon in segmentation or () if polygon]


def _pixels(mask: RunLengths) -> NDArray[np.bool_]:
    """COCO's runs go column by column, and its size is height first."""
    counts: str | list[int] = parse_json(mask.counts, str | list[int])  # type: ignore[arg-type]
    return run_pixels(_unpack(counts) if isinstance(counts, str) else counts, Size(*mask.size)).T


def _unpack(text: str) -> list[int]:
    runs: list[int] = []
    number = shift = 0
    for code in (ord(character) - _ZERO for character in text):
        number |= (code & _DIGIT) << shift
        shift += 5
        if shift > _LONGEST_NUMBER:
            raise damaged(ValueError("counts"))
        if not code & _MORE:
            number -= (1 << shift) if code & _SIGN else 0
            runs.append(number + (runs[-2] if len(runs) > 2 else 0))
            number = shift = 0
    return runs


def _pack(runs: Sequence[int]) -> str:
    """From the fourth on, a run is stored as its difference from the one before the last."""
    numbers = np.array(runs)
    numbers[3:] = numbers[3:] - numbers[1:-2]
    rests = numbers[:, None] >> np.arange(0, _LONGEST_NUMBER, 5)
    more = (rests < -_SIGN) | (rests >= _SIGN)
    needed = np.roll(more, 1, axis=1)
    needed[:, 0] = True
    return bytes((_ZERO + (rests & _DIGIT) + _MORE * more)[needed].astype(np.uint8)).decode()


def write(selection: Selection) -> Files:
    yield from photo_files(selection, "images")
    for reader in selection.readers:
        yield f"{reader_folder(reader)}annotations.json", _document(selection, reader)
    yield from description_files(selection)


def _document(selection: Selection, reader: str) -> Iterator[bytes]:
    # A category's id is its question's place in the study, which never changes.
    places = {q.key: place for place, q in enumerate(selection.study.questions.all(), start=1)}
    ids = {q.key: places[q.key] for q in selection.questions if q.kind != Kind.CHOICE}
    manifest, numbers = selection.manifest, count(1)
    info = {"description": manifest.study, "version": manifest.fingerprint, **manifest.notes}
    categories = [{"id": number, "name": key, "supercategory": ""} for key, number in ids.items()]
    described = selection.answered(reader, Kind.CHOICE, Kind.BOXES, others_too=True)
    annotations = (
        {"id": next(numbers), "image_id": photo.number, "category_id": ids[key], "iscrowd": 0} | one
        for photo in selection.answered(reader, Kind.MASK, Kind.BOXES)
        for key, answer in photo.answers.items()
        for one in _shapes(answer)
    )
    yield b'{"info":%b,"licenses":[],"categories":%b' % (_encode(info), _encode(categories))
    images = (_image(photo, selection.picture_suffix, ids) for photo in described)
    yield from json_array("images", map(_encode, images))
    yield from json_array("annotations", map(_encode, annotations))
    yield b"}\n"


def _image(photo: Shared, suffix: str, ids: Mapping[str, int]) -> dict[str, object]:
    answers = photo.answers.items()
    return {
        "id": photo.number,
        "file_name": photo.id + suffix,
        "width": photo.width,
        "height": photo.height,
        "patient": photo.patient,
        "split": photo.split,
        "attributes": {key: option_key(answer) for key, answer in answers if key not in ids},
        "neg_category_ids": [ids[key] for key, answer in answers if answer == Boxes(())],
    }


def _shapes(answer: Answer) -> Iterator[dict[str, object]]:
    if isinstance(answer, Boxes):
        for box in answer.boxes:
            yield {"bbox": _sides(box), "area": box.width * box.height, "segmentation": []}
    elif isinstance(answer, Mask):
        by_column = transposed(answer)
        (top, bottom), (left, right) = row_span(answer), row_span(by_column)
        yield {
            "bbox": (left, top, right - left, bottom - top),
            "area": answer.area,
            "segmentation": {
                "size": (answer.height, answer.width),
                "counts": _pack(by_column.runs),
            },
        }


def _sides(box: Box) -> tuple[float, ...]:
    return box.x, box.y, box.width, box.height


def _encode(value: object) -> bytes:
    """In ASCII: pycocotools opens the file in the system's encoding."""
    return _ENCODER.encode(value).encode()
