"""CVAT's XML for images, version 1.1. Tags and attributes give choices."""

from collections.abc import Iterator
from functools import partial
from xml.etree.ElementTree import Element

import numpy as np
from numpy.typing import NDArray

from ml.answers import Box, Kind
from ml.imaging.polygons import Points, as_points, ellipse, turned
from ml.messages import Message, Refusal
from server.exchange.claims import Claims, Size, Wanted
from server.exchange.documents import Signature, numbers, read_xml
from server.exchange.formats.pages import Found, Offered, read_pages
from server.exchange.marks import Bitmap, Mark, Page, run_pixels, stated_size
from server.exchange.results import Result, Verdict
from server.exchange.sources import Source

_SIGNATURE = Signature(".xml", rb"<(\w+:)?annotations[\s>]")
recognizes = _SIGNATURE.found_in

_NOT_CHOSEN = ("", "__undefined__")


def read(files: list[Source], wanted: Wanted) -> Claims:
    return read_pages(files, wanted, _SIGNATURE.suffix, partial(_pages, wanted))


def _pages(wanted: Wanted, file: Source) -> Found:
    for part in read_xml(file, "annotations"):
        match part.tag:
            case "track":
                raise Refusal(
                    'The file holds tracks of a video. In CVAT, export as "CVAT for images".'
                )
            case "meta":
                yield Offered([name.text or "" for name in part.iterfind(".//labels/label/name")])
            case "image":
                yield from _image(wanted, file, part)


def _image(wanted: Wanted, file: Source, image: Element) -> Found:
    name = image.get("name", "")
    marks = [mark for shape in image for mark in (*_shape(shape), *_choices(shape, wanted))]
    size = stated_size(*numbers(image.get(side, "0") for side in ("width", "height")))
    yield Page(file.name, name, marks, size)
    for shape in (*image.iterfind("cuboid"), *image.iterfind("skeleton")):
        cause = Message("{photo}: no question takes a <{shape}>.", photo=name, shape=shape.tag)
        yield Result(file.name, Verdict.SKIPPED, cause)


def _shape(shape: Element) -> Iterator[Mark]:
    label = shape.get("label", "")
    (degrees,) = numbers([shape.get("rotation", "0")])
    match shape.tag:
        case "box":
            left, top, right, bottom = numbers(map(shape.get, ("xtl", "ytl", "xbr", "ybr")))
            yield Mark.of_box(label, Box(left, top, right - left, bottom - top), degrees)
        case "polygon":
            yield Mark(label, region=[_points(shape)])
        case "ellipse":
            ring = ellipse(*numbers(map(shape.get, ("cx", "cy", "rx", "ry"))))
            yield Mark(label, region=[turned(ring, degrees)])
        case "mask":
            left, top, *size = map(int, numbers(map(shape.get, ("left", "top", "width", "height"))))
            decode = partial(_pixels, shape.get("rle", ""), Size(*size))
            yield Mark(label, region=[Bitmap(decode, left, top)])
        case "polyline" | "points":
            yield Mark.around(label, _points(shape))


def _choices(shape: Element, wanted: Wanted) -> Iterator[Mark]:
    """A tag is an option itself, or is named after a question and has the option as attribute."""
    tag = shape.get("label", "") if shape.tag == "tag" else ""
    is_question = wanted.named(tag, Kind.CHOICE) is not None
    if tag and not is_question:
        yield Mark(tag)
    for attribute in shape.iterfind("attribute"):
        if (option := (attribute.text or "").strip()) not in _NOT_CHOSEN:
            yield Mark(option, tag if is_question else attribute.get("name", ""))


def _points(shape: Element) -> Points:
    pairs = (pair.partition(",")[::2] for pair in shape.get("points", "").split(";"))
    return as_points([numbers(pair) for pair in pairs])


def _pixels(rle: str, size: Size) -> NDArray[np.bool_]:
    return run_pixels(numbers(rle.split(",")), size)
