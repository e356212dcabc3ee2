"""The formats in which labels come in and studies go out. A new one is a module and a line here."""

from collections.abc import Callable
from dataclasses import dataclass

from ml.answers import Kind
from server.exchange.claims import Claims, Wanted
from server.exchange.formats import (
    bbox_label_tool,
    coco,
    cvat,
    folder,
    glossa_json,
    label_studio,
    labelme,
    masks,
    table,
    voc,
    yolo,
)
from server.exchange.formats.package import Files
from server.exchange.selection import Capacity, Selection
from server.exchange.sources import Source


@dataclass(frozen=True, slots=True)
class Reader:
    recognizes: Callable[[list[Source]], bool]
    read: Callable[[list[Source], Wanted], Claims]


@dataclass(frozen=True, slots=True)
class Writer:
    """`suffix` is that of its first file, where that one is of use by itself.

    A format of `one_file` has no other.
    """

    write: Callable[[Selection], Files]
    capacity: Capacity
    suffix: str = ""
    one_file: bool = False


# Unless a format is named, the first that recognizes the files reads them.
READERS = {
    "json": Reader(glossa_json.recognizes, glossa_json.read),
    "label-studio": Reader(label_studio.recognizes, label_studio.read),
    "labelme": Reader(labelme.recognizes, labelme.read),
    "coco": Reader(coco.recognizes, coco.read),
    "cvat": Reader(cvat.recognizes, cvat.read),
    "voc": Reader(voc.recognizes, voc.read),
    "yolo": Reader(yolo.recognizes, yolo.read),
    "yolo-seg": Reader(yolo.recognizes, yolo.read),
    "bbox-label-tool": Reader(bbox_label_tool.recognizes, bbox_label_tool.read),
    "masks": Reader(masks.recognizes, masks.read),
    "table": Reader(table.recognizes, table.read),
    "csv": Reader(table.recognizes, table.read),
    "xlsx": Reader(table.recognizes, table.read),
    "folder": Reader(folder.recognizes, folder.read),
}

_TABLES = Capacity([Kind.CHOICE, Kind.BOXES], photos=False)
WRITERS = {
    "folder": Writer(folder.write, Capacity()),
    "coco": Writer(coco.write, Capacity(), ".json"),
    "yolo": Writer(yolo.write, Capacity([Kind.BOXES], needs_all=True)),
    "yolo-seg": Writer(yolo.write, Capacity([Kind.MASK], needs_all=True)),
    "masks": Writer(masks.write, Capacity([Kind.MASK])),
    "csv": Writer(table.write_csv, _TABLES, ".csv"),
    "xlsx": Writer(table.write_xlsx, _TABLES, ".xlsx", one_file=True),
    "json": Writer(glossa_json.write, Capacity(photos=False, history=True), ".json", one_file=True),
}


def recognize(files: list[Source]) -> str:
    return next(name for name, reader in READERS.items() if reader.recognizes(files))
