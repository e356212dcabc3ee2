"""labelme's JSON, a file for each photo. Flags give choices."""

import math
from functools import partial

from msgspec import Struct

from ml.imaging.polygons import as_points, ellipse, enclosing
from ml.messages import Refusal
from server.exchange.claims import Claims, Wanted
from server.exchange.documents import Signature, read_json
from server.exchange.formats.masks import embedded_mask
from server.exchange.formats.pages import Found, read_pages
from server.exchange.marks import Bitmap, Mark, Page, stated_size
from server.exchange.sources import Source

_SIGNATURE = Signature(".json", rb'"(shapes|imageData)"\s*:')
recognizes = _SIGNATURE.found_in


class Shape(Struct):
    label: str
    points: list[tuple[float, float]]
    shape_type: str | None = None
    mask: str | None = None
    flags: dict[str, bool] | None = None


class Document(Struct, rename="camel"):
    shapes: list[Shape]
    flags: dict[str, bool] | None = None
    image_path: str = ""
    image_width: float | None = None
    image_height: float | None = None


def read(files: list[Source], wanted: Wanted) -> Claims:
    return read_pages(files, wanted, _SIGNATURE.suffix, _pages)


def _pages(file: Source) -> Found:
    document = read_json(file, Document)
    flags = [document.flags, *(shape.flags for shape in document.shapes)]
    ticks = [Mark(name) for some in flags for name, is_set in (some or {}).items() if is_set]
    # Files are renamed together with their photos, and the name inside them then goes stale.
    yield Page(
        file.name,
        file.name[: -len(file.suffix)],
        [*map(_mark, document.shapes), *ticks],
        stated_size(document.image_width, document.image_height),
        other_name=document.image_path,
    )


def _mark(shape: Shape) -> Mark:
    label, points = shape.label, as_points(shape.points)
    match shape.shape_type, shape.points:
        case "polygon" | None, _:
            return Mark(label, region=[points])
        case "rectangle", [_, _, *_]:
            return Mark(label, box=enclosing(points))
        case "circle", [center, rim]:
            radius = math.dist(center, rim)
            return Mark(label, region=[ellipse(*center, radius, radius)])
        case "mask", [(left, top), _] if shape.mask and math.isfinite(left + top):
            bitmap = Bitmap(partial(embedded_mask, shape.mask), int(left), int(top))
            return Mark(label, region=[bitmap])
        case "line" | "linestrip" | "point" | "points" | "oriented_rectangle" | "rotation", _:
            return Mark.around(label, points)
    raise Refusal(
        'The shape "{label}" is of the unknown type "{shape}", or lacks points. Draw it again.',
        label=label,
        shape=str(shape.shape_type),
    )
