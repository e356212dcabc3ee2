"""The key that signs sessions and links, generated once for each data folder."""

import secrets
from pathlib import Path

from filelock import FileLock


def secret_key(data_dir: Path) -> str:
    path = data_dir / "secret-key"
    with FileLock(path.with_suffix(".lock")):
        if not path.exists():
            draft = path.with_suffix(".new")
            draft.touch(mode=0o600)
            draft.write_text(secrets.token_urlsafe(50), encoding="utf-8")
            draft.replace(path)
    return path.read_text(encoding="utf-8")
