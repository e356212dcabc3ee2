"""A report's files in a folder, which may hold an earlier report and people's own files."""

import json
from collections.abc import Iterable
from pathlib import Path

LISTING = ".glossa-files.json"


def write_report(folder: Path, files: Iterable[tuple[str, bytes]]) -> None:
    """Write files by path. An earlier report's files go, or they would pass for this one's."""
    listing, contents = folder / LISTING, dict(files)
    earlier = set(json.loads(listing.read_bytes())) if listing.is_file() else set()
    # Only what is found inside the folder is deleted, whatever the listing names.
    for path in [*folder.glob("*"), *folder.glob("*/*")]:
        if path.relative_to(folder).as_posix() in earlier and path.is_file():
            path.unlink()
    write_whole(listing, json.dumps(list(contents)).encode())
    for name, content in contents.items():
        write_whole(folder / name, content)


def write_whole(path: Path, content: bytes) -> None:
    """A file that exists is whole, wherever the process is stopped."""
    path.parent.mkdir(parents=True, exist_ok=True)
    part = path.with_name(f"{path.name}.part")
    part.write_bytes(content)
    part.replace(path)
