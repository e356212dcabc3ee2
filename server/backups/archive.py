"""The backup file: named members in a SQLite file, followed by the SHA-256 of all before it.

Unlike a zip it needs no list of its members in memory, and unlike a tar it can drop one again.
SQLite is only the container: no table of Glossa's is a table here.
"""

import hashlib
import os
import sqlite3
import struct
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from urllib.parse import quote

from ml.messages import Message, Refusal
from ml.progress import Progress

FORMAT = 1
MARK = b"Glos"
PART = 4 * 2**20
_SEAL = hashlib.sha256().digest_size
_SQLITE = b"SQLite format 3\0"
# Of SQLite's header: its name, page size, pages, "user version" and "application id".
_HEADER = struct.Struct(">16sH10xI28xI4x4s")
_SCHEMA = f"""
    PRAGMA page_size = 16384;
    PRAGMA journal_mode = OFF;
    PRAGMA synchronous = OFF;
    PRAGMA secure_delete = ON;
    PRAGMA user_version = {FORMAT};
    PRAGMA application_id = {int.from_bytes(MARK)};
    CREATE TABLE members (id INTEGER PRIMARY KEY, name TEXT UNIQUE, sha256 TEXT);
    CREATE TABLE parts (member INTEGER, number INTEGER, content BLOB, PRIMARY KEY (member, number));
"""


class Archive:
    def __init__(self, file: sqlite3.Connection) -> None:
        self._file = file

    def __contains__(self, name: str) -> bool:
        return bool(self._file.execute("SELECT 1 FROM members WHERE name = ?", [name]).fetchone())

    def names(self, prefix: str) -> Iterator[str]:
        """Those that start so, in the order in which they lie in the file."""
        rows = self._file.execute("SELECT name FROM members ORDER BY id")
        return (name for (name,) in rows if name.startswith(prefix))

    def add(self, name: str, parts: Iterable[bytes]) -> str:
        """Gives the SHA-256 of all its parts."""
        member = self._file.execute("INSERT INTO members (name) VALUES (?)", [name]).lastrowid
        digest = hashlib.sha256()
        for number, part in enumerate(parts):
            digest.update(part)
            self._file.execute("INSERT INTO parts VALUES (?, ?, ?)", [member, number, part])
        sha256 = digest.hexdigest()
        self._file.execute("UPDATE members SET sha256 = ? WHERE id = ?", [sha256, member])
        return sha256

    def drop(self, name: str) -> None:
        """Its bytes are written over with zeros."""
        member = "(SELECT id FROM members WHERE name = ?)"
        self._file.execute(f"DELETE FROM parts WHERE member = {member}", [name])
        self._file.execute("DELETE FROM members WHERE name = ?", [name])

    def parts(self, name: str) -> Iterator[bytes]:
        find = "SELECT id, sha256 FROM members WHERE name = ?"
        member, sha256 = self._file.execute(find, [name]).fetchone() or (None, None)
        digest = hashlib.sha256()
        read = "SELECT content FROM parts WHERE member = ? ORDER BY number"
        for (part,) in self._file.execute(read, [member]):
            digest.update(part)
            yield part
        if digest.hexdigest() != sha256:
            raise _damaged(Message("{name} in it does not match its checksum", name=name))


@contextmanager
def writing(path: Path, progress: Progress) -> Iterator[Archive]:
    """`path` is an empty file, which nobody else uses."""
    try:
        # Network shares often lack the locks that SQLite would take.
        with closing(_connect(path, "nolock=1")) as file:
            file.executescript(_SCHEMA)
            yield Archive(file)
            file.commit()
    except sqlite3.Error as error:
        raise Refusal(
            "The backup could not be written in {folder}: {cause}. Check the space there, and in "
            "the temporary folder.",
            folder=str(path.parent),
            cause=str(error),
        ) from error
    seal = _digest(path, path.stat().st_size, progress)
    with path.open("ab") as end:
        end.write(seal)


@contextmanager
def reading(path: Path, progress: Progress) -> Iterator[Archive]:
    """Every byte is checked before any is used."""
    length = _check_header(path)
    with path.open("rb") as end:
        end.seek(length)
        seal = end.read(_SEAL + 1)
    if seal != _digest(path, length, progress):
        raise _damaged(Message("it does not match its checksum"))
    try:
        with closing(_connect(path, "immutable=1")) as file:
            yield Archive(file)
    except sqlite3.Error as error:
        raise _damaged(str(error)) from error


def from_newer_release() -> Refusal:
    return Refusal("A newer release of Glossa made this backup. Upgrade Glossa, then restore it.")


def _connect(path: Path, options: str) -> sqlite3.Connection:
    return sqlite3.connect(f"file:{quote(os.fsencode(path), safe='')}?{options}", uri=True)


def _check_header(path: Path) -> int:
    """Gives the length of what the seal covers."""
    with path.open("rb") as file:
        header = file.read(_HEADER.size).ljust(_HEADER.size, b"\0")
    name, page_size, pages, version, mark = _HEADER.unpack(header)
    if (name, mark) != (_SQLITE, MARK):
        raise Refusal(
            "{file} is not a Glossa backup, or its start is damaged. Give a file that "
            "glossa backup wrote.",
            file=str(path),
        )
    if version > FORMAT:
        raise from_newer_release()
    length: int = page_size * pages
    if (size := path.stat().st_size) < length + _SEAL:
        raise Refusal(
            "The backup is cut short: it has {size} of {whole} bytes. Copy it again, or use "
            "another backup.",
            size=size,
            whole=length + _SEAL,
        )
    return length


def _digest(path: Path, length: int, progress: Progress) -> bytes:
    digest = hashlib.sha256()
    with path.open("rb") as file:
        for start in range(0, length, PART):
            progress.advance(start / length, Message("Working out the checksum"))
            digest.update(file.read(min(PART, length - start)))
    return digest.digest()


def _damaged(cause: Message | str) -> Refusal:
    return Refusal(
        "The backup is damaged: {cause}. Copy it again, or use another backup.", cause=cause
    )
