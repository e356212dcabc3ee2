"""A small file system of the drill's own, which it may fill."""

import os
import shutil
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

SIZE = 2**30


@contextmanager
def small_disk(folder: Path) -> Iterator[None]:
    """Mount a tmpfs on a new folder. Without the right to mount, it stays a plain folder."""
    folder.mkdir()
    options = f"size={SIZE},mode=0711"
    subprocess.run(["mount", "-t", "tmpfs", "-o", options, "drill", folder], capture_output=True)
    try:
        yield
    finally:
        if is_small_disk(folder):
            subprocess.run(["umount", "--lazy", folder], check=True)


def is_small_disk(folder: Path) -> bool:
    return folder.is_mount() and shutil.disk_usage(folder).total == SIZE


@contextmanager
def filled(folder: Path) -> Iterator[None]:
    if not is_small_disk(folder):
        raise ValueError(f"{folder} is not the drill's own disk.")
    ballast = folder / "ballast"
    try:
        with ballast.open("ab", buffering=0) as file, suppress(OSError):
            # Others write meanwhile, so the last part goes in small pieces.
            os.posix_fallocate(file.fileno(), 0, shutil.disk_usage(folder).free - 2**25)
            while True:
                file.write(bytes(2**16))
        yield
    finally:
        ballast.unlink()
