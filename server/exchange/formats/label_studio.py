"""Label Studio's JSON export. Coordinates are percentages, and each annotation has its author."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from typing import Annotated, Any
from urllib.parse import parse_qs, unquote

import numpy as np
from msgspec import Meta, Raw, Struct
from numpy.typing import NDArray

from ml.answers import Box
from ml.imaging.polygons import as_points, corners, ellipse, turned
from ml.messages import Message, Refusal
from server.exchange.claims import Claims, Size, Standing, Wanted
from server.exchange.documents import Signature, damaged, parse_json, read_json
from server.exchange.formats.masks import embedded_mask
from server.exchange.formats.pages import Found, read_pages
from server.exchange.label_photos import before_upload
from server.exchange.marks import Bitmap, Mark, Page, stated_size
from server.exchange.results import Result, Verdict
from server.exchange.sources import Source
from server.photos.names import without_suffix

_SIGNATURE = Signature(".json", rb'"(from_name|completed_by|annotation_id)"\s*:')
recognizes = _SIGNATURE.found_in

_CHANNELS = 4


class Value(Struct):
    rle: Raw = Raw()
    imageDataURL: str = ""
    points: list[tuple[float, float]] | None = None
    x: float | None = None
    y: float = 0
    width: float = 0
    height: float | None = None
    radiusX: float | None = None
    radiusY: float = 0
    rotation: float = 0
    choices: list[str] = []


class Region(Struct):
    type: str
    value: Raw = Raw(b"{}")
    id: str | int | None = None
    from_name: str = ""
    original_width: float | None = None
    original_height: float | None = None
    score: float | None = None


class Person(Struct):
    id: int = 0
    email: str = ""


class Annotation(Struct):
    result: list[Region] = []
    completed_by: int | str | Person | None = None
    was_cancelled: bool = False
    ground_truth: bool = False
    score: float | None = None

    @property
    def author(self) -> str:
        by = self.completed_by
        name = (by.email or by.id) if isinstance(by, Person) else by
        return f"label-studio-{name}" if isinstance(name, int) else name or ""


class Task(Struct):
    data: dict[str, Any] | None = None
    annotations: list[Annotation] = []
    predictions: list[Annotation | int] = []


def read(files: list[Source], wanted: Wanted) -> Claims:
    return read_pages(files, wanted, _SIGNATURE.suffix, partial(_pages, wanted.one_voice))


def _pages(one_voice: Standing | None, file: Source) -> Found:
    raw = read_json(file, Raw)
    tasks = (
        parse_json(raw, list[Task]) if memoryview(raw)[0] == ord("[") else [parse_json(raw, Task)]
    )
    predicted = one_voice is Standing.PROPOSALS and any(map(_predictions, tasks))
    for task in tasks:
        photo = _photo(task)
        annotations = _predictions(task)[-1:] if predicted else task.annotations
        if one_voice is Standing.FINAL:
            annotations = [one for one in annotations if one.ground_truth] or annotations
        for annotation in annotations:
            if annotation.was_cancelled:
                cause = Message("{reader} skipped {photo}.", reader=annotation.author, photo=photo)
                yield Result(file.name, Verdict.SKIPPED, cause)
                continue
            sizes = (stated_size(r.original_width, r.original_height) for r in annotation.result)
            size = next(filter(None, sizes), None)
            yield Page(
                file.name,
                photo,
                list(_marks(annotation, size)),
                size,
                relative=True,
                reader="" if one_voice else annotation.author,
                other_name=before_upload(photo) if "data/upload/" in photo else "",
            )


def _predictions(task: Task) -> list[Annotation]:
    """Some exports list only their ids."""
    return [one for one in task.predictions if isinstance(one, Annotation)]


def _photo(task: Task) -> str:
    if task.data is None:
        raise Refusal(
            'This export leaves out part of each task. In Label Studio, export as "JSON".'
        )
    links = [
        link for link in (task.data.get("image"), *task.data.values()) if isinstance(link, str)
    ]
    for link in links:
        path, _, query = link.partition("?")
        path = parse_qs(query).get("d", [unquote(path)])[0]
        if without_suffix(path) != path:
            return path
    raise Refusal("A task names no picture file, or several. Export a project of single photos.")


def _marks(annotation: Annotation, size: Size | None) -> Iterator[Mark]:
    # A shape and the labels that a separate control gave it come as two results with one id.
    labeled = {region.id for region in annotation.result if region.type == "labels"} - {None}
    for region in annotation.result:
        value = parse_json(region.value, Value)
        if region.type == "choices":
            yield from (Mark(choice, region.from_name) for choice in value.choices)
        elif region.type.endswith("labels") or region.id not in labeled:
            named = parse_json(region.value, dict[str, Raw]).get(region.type, Raw(b"[]"))
            labels = parse_json(named, list[str]) if region.type.endswith("labels") else []
            if shape := _shape(value, size):
                score = annotation.score if region.score is None else region.score
                for label in labels or [region.from_name]:
                    yield replace(shape, label=label, group=region.from_name, confidence=score)


def _shape(value: Value, size: Size | None) -> Mark | None:
    """In shares of the picture. Turning needs pixels, since a share of each side differs."""
    if value.imageDataURL:
        return Mark("", region=[Bitmap(partial(embedded_mask, value.imageDataURL))])
    if value.points:
        return Mark("", region=[as_points(value.points) / 100])
    if not size and (len(value.rle) or value.rotation):
        raise Refusal("A brush mask or a turned shape lacks its picture's size. Export it again.")
    if size and len(value.rle):
        return Mark("", region=[Bitmap(partial(_brush, value.rle, size))])
    if value.x is None:
        return None
    x, y, pixels = value.x / 100, value.y / 100, np.array(size or (1, 1))
    if value.radiusX is not None:
        ring = ellipse(x, y, value.radiusX / 100, value.radiusY / 100)
        return Mark("", region=[turned(ring * pixels, value.rotation) / pixels])
    if value.height is None:
        return Mark.around("", as_points([x, y]))
    box = Box(x, y, value.width / 100, value.height / 100)
    if value.rotation % 360:
        points = corners(box) * pixels
        return Mark.around("", turned(points, value.rotation, pivot=points[0]) / pixels)
    return Mark("", box=box)


def _brush(rle: Raw, size: Size) -> NDArray[np.bool_]:
    """The fourth channel of an RGBA picture, cut in the middle of its soft edge.

    The bits hold a count, a word's width and four widths of a length. Each block after them is a
    flag, which width, a length, and one word to repeat or that many words.
    """
    packed = parse_json(rle, list[Annotated[int, Meta(ge=0, le=255)]])
    bits = (np.unpackbits(np.array(packed, np.uint8)) + ord("0")).tobytes()
    position = 0

    def take(width: int) -> int:
        nonlocal position
        position += width
        if position > len(bits):
            raise damaged(EOFError("rle"))
        return int(bits[position - width : position], 2)

    count, word = take(32), take(5) + 1
    widths = [take(4) + 1 for _ in range(4)]
    if count != size.width * size.height * _CHANNELS:
        raise Refusal(
            "A mask's run lengths do not add up to its {size} pixels. Export the file again.",
            size=str(size),
        )
    inside, done = np.zeros(size.width * size.height, bool), 0
    while done < count:
        repeats, length = take(1), take(widths[take(2)]) + 1
        for run in [length] if repeats else [1] * length:
            if take(word) > 127:
                inside[done // _CHANNELS : (done + run) // _CHANNELS] = True
            done += run
    return inside.reshape(size.height, size.width)
