"""Names for stored files that carry the file's hash, so that damage shows without a record."""

import hashlib
import re
import uuid
from io import BufferedIOBase

_HASHED = re.compile(r"/[0-9a-f]{32}-([0-9a-f]{64})[^/]*$")


def new_name(folder: str, content: BufferedIOBase, suffix: str) -> str:
    """Equal files get different names, so that deleting one never takes the other."""
    sha256 = hashlib.file_digest(content, "sha256").hexdigest()
    return f"{folder}/{uuid.uuid4().hex}-{sha256}{suffix}"


def hash_in(name: str) -> str | None:
    found = _HASHED.search(name)
    return found[1] if found else None
