"""Finding a photo by the name that a table or another file gives it."""

import re
from collections import defaultdict
from collections.abc import Iterable
from typing import Generic, TypeVar
from uuid import UUID

from server.exchange.sources import plain_name
from server.photos.names import without_suffix

Found = TypeVar("Found")


def export_id(photo_id: int, storage_id: UUID) -> str:
    """What an export calls a photo.

    The random part keeps it from being taken for a file named `17.jpg`, or for the photo with the
    same id on another server, when its labels come back.
    """
    return f"{photo_id}-{storage_id.hex[-6:]}"


def is_export_id(name: str) -> bool:
    return bool(re.fullmatch(r"[0-9]{1,18}-[0-9a-f]{6}", _endings(name)[-1]))


class Names(Generic[Found]):
    def __init__(self, named: Iterable[tuple[str, Found]]) -> None:
        self._exact: dict[str, list[Found]] = defaultdict(list)
        self._whole: dict[str, list[Found]] = defaultdict(list)
        self._ending: dict[str, list[Found]] = defaultdict(list)
        for name, found in named:
            self._exact[plain_name(name)].append(found)
            whole, *shorter = _endings(name)
            self._whole[whole].append(found)
            for ending in shorter:
                self._ending[ending].append(found)

    def find(self, name: str, *, in_any_folder: bool = False) -> list[Found]:
        """All that match best: the whole path, or else where one path ends in the other.

        With `in_any_folder`, the stem will do even between folders of different names.
        """
        whole, *shorter = _endings(name)
        matches = [self._exact.get(plain_name(name)), self._whole.get(whole)]
        matches.append(self._ending.get(whole))
        for ending in shorter:
            elsewhere = self._ending.get(ending, []) if in_any_folder else []
            matches.append(self._whole.get(ending, []) + elsewhere)
        return next(filter(None, matches), [])


def _endings(name: str) -> list[str]:
    """`Ward/P1/a.jpg` gives `ward/p1/a`, `p1/a` and `a`."""
    parts = without_suffix(plain_name(name)).casefold().split("/")
    return ["/".join(parts[start:]) for start in range(len(parts))]
