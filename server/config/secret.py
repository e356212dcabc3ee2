"""The key that signs sessions and links, generated once for each data folder."""

import secrets
from pathlib import Path

from filelock import FileLock

from server.config.drafts import write_private


def secret_key(data_dir: Path) -> str:
    path = data_dir / "secret-key"
    with FileLock(path.with_suffix(".lock")):
        if not path.exists():
            write_private(path, secrets.token_urlsafe(50).encode())
    return path.read_text(encoding="utf-8")
