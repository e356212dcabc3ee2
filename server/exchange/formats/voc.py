"""Pascal VOC's XML, a file of boxes for each photo.

Corners count from 0, as labelImg and CVAT write them. The challenge's own files count from 1.
"""

import math
from xml.etree.ElementTree import Element

from ml.answers import Box
from ml.messages import Refusal
from server.exchange.claims import Claims, Wanted
from server.exchange.documents import Signature, numbers, read_xml
from server.exchange.formats.pages import Found, read_pages
from server.exchange.marks import Mark, Page, stated_size
from server.exchange.sources import Source

_SIGNATURE = Signature(".xml", rb"<(\w+:)?annotation[\s>]")
recognizes = _SIGNATURE.found_in


def read(files: list[Source], wanted: Wanted) -> Claims:
    return read_pages(files, wanted, _SIGNATURE.suffix, _pages)


def _pages(file: Source) -> Found:
    root = Element("annotation")
    root.extend(list(read_xml(file, root.tag)))
    sides = (root.findtext(f"size/{side}") or "0" for side in ("width", "height"))
    # Files are renamed together with their photos, and the name inside them then goes stale.
    yield Page(
        file.name,
        file.name[: -len(file.suffix)],
        list(map(_mark, root.iterfind("object"))),
        stated_size(*numbers(sides)),
        other_name=root.findtext("filename", "").strip(),
    )


def _mark(found: Element) -> Mark:
    label = found.findtext("name", "").strip()
    if (box := found.find("robndbox")) is not None:
        x, y, width, height, angle = numbers(map(box.findtext, ("cx", "cy", "w", "h", "angle")))
        upright = Box(x - width / 2, y - height / 2, width, height)
        return Mark.of_box(label, upright, math.degrees(angle))
    if (box := found.find("bndbox")) is None:
        raise Refusal(
            'The object "{label}" has no <bndbox>. Draw its box, or delete it.', label=label
        )
    left, top, right, bottom = numbers(map(box.findtext, ("xmin", "ymin", "xmax", "ymax")))
    (degrees,) = numbers([found.findtext("attributes/attribute[name='rotation']/value", "0")])
    return Mark.of_box(label, Box(left, top, right - left, bottom - top), degrees)
