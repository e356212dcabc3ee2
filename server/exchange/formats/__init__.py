"""The formats in which labels come in and studies go out. A new one is a module and a line here."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

from server.exchange.claims import Claims, Wanted
from server.exchange.formats import folder, masks, table
from server.exchange.selection import Selection
from server.exchange.sources import Source


@dataclass(frozen=True, slots=True)
class Reader:
    recognizes: Callable[[list[Source]], bool]
    read: Callable[[list[Source], Wanted], Claims]


# Unless a format is named, the first that recognizes the files reads them.
READERS = {
    "masks": Reader(masks.recognizes, masks.read),
    "table": Reader(table.recognizes, table.read),
    "folder": Reader(folder.recognizes, folder.read),
}

# Each yields the relative path and the content of one file at a time.
WRITERS: dict[str, Callable[[Selection], Iterator[tuple[str, bytes]]]] = {
    "folder": folder.write,
}
