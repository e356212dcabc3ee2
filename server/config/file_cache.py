"""A worker's copies of stored files, so that each job does not fetch every photo again."""

import hashlib
import os
import shutil
import uuid
from contextlib import suppress
from pathlib import Path
from typing import IO

# These never change, and only an erasure deletes them.
FOLDERS = ("/photos/", "/models/", "/pretrainings/")
# Up to four processes can each add their share between two looks, and stay within the limit.
SHARE_BETWEEN_LOOKS = 0.05
SHARE_KEPT = 0.8


class FileCache:
    """Never makes its folder, so once that is deleted, nothing more is kept. It never raises."""

    def __init__(self, folder: Path, most_bytes: int) -> None:
        self._folder, self._most_bytes = folder, most_bytes
        self._room = 0.0

    def open(self, name: str) -> IO[bytes] | None:
        try:
            os.utime(self._path(name))
            return self._path(name).open("rb")
        except OSError:
            return None

    def add(self, name: str, content: IO[bytes], size: int) -> None:
        share = SHARE_BETWEEN_LOOKS * self._most_bytes
        if size > share or not any(folder in name for folder in FOLDERS):
            return
        draft = self._folder / uuid.uuid4().hex
        try:
            if size > self._room:
                self._trim()
                self._room = share
            self._room -= size
            with draft.open("wb") as copy:
                shutil.copyfileobj(content, copy)
                copy.flush()
                os.fsync(copy.fileno())
            draft.replace(self._path(name))
        except OSError:
            with suppress(OSError):
                draft.unlink()

    def _trim(self) -> None:
        """Keep the files that were used last."""
        found = []
        for entry in os.scandir(self._folder):
            with suppress(FileNotFoundError):
                found.append((entry.stat().st_mtime_ns, entry.stat().st_size, entry.path))
        total = 0
        for _, size, path in sorted(found, reverse=True):
            total += size
            if total > SHARE_KEPT * self._most_bytes:
                Path(path).unlink(missing_ok=True)

    def _path(self, name: str) -> Path:
        return self._folder / hashlib.sha256(name.encode()).hexdigest()
