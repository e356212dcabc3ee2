"""Files that only their owner can read, and that are whole whenever they bear their name."""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path


@contextmanager
def drafted(path: Path, draft_name: str) -> Iterator[Path]:
    """Yield an empty file, which becomes `path` if the block ends well. Hold a lock around it."""
    draft = path.with_name(draft_name)
    draft.unlink(missing_ok=True)
    draft.touch(mode=0o600, exist_ok=False)
    try:
        yield draft
        _sync(draft, os.O_RDWR)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
    # Windows cannot open a folder, and some network shares cannot sync one.
    with suppress(OSError):
        _sync(path.parent, os.O_RDONLY)


def write_private(path: Path, content: bytes) -> None:
    with drafted(path, f"{path.name}.part") as draft:
        draft.write_bytes(content)


def _sync(path: Path, flags: int) -> None:
    descriptor = os.open(path, flags)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)
