"""The files that someone brings, in a folder, in a zip or one by one, by relative name."""

import io
import re
import stat
import struct
import unicodedata
import zipfile
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager, nullcontext
from dataclasses import dataclass
from functools import partial
from pathlib import Path, PurePosixPath
from typing import IO, Any

from ml.imaging.pictures import MAX_BYTES, check_bytes
from ml.messages import Refusal
from server.config.text import decode_text
from server.exchange.sheets import is_workbook
from server.exchange.tables import TEXT_SUFFIXES, located

MAX_ZIP_FILES = 100_000
MAX_ZIP_BYTES = 200_000_000_000
# Photos hardly shrink in a zip, and even blank bitmap masks shrink less than this.
MAX_ZIP_RATIO = 1100
# Python holds a zip's list of files in memory, at about ten times its size.
MAX_ZIP_LISTING = 25_000_000
_SYSTEM_NAMES = {
    *("__macosx", "thumbs.db", "ehthumbs.db", "desktop.ini", "@eadir", "dicomdir"),
    *("$recycle.bin", "system volume information", "lost+found"),
}
_UTF8_NAME_FLAG = 0x800
_PASSWORD_FLAG = 0x1
# A zip's last record, in the 64-bit form and the plain one: how many files, in how long a list.
_END_RECORDS = {b"PK\x06\x06": struct.Struct("<32xQQ"), b"PK\x05\x06": struct.Struct("<10xHL")}
_LONGEST_END = 2**16 + 128


@dataclass(frozen=True, slots=True)
class Source:
    """A file that is read only when its turn comes. `name` has forward slashes on every system."""

    name: str
    size: int
    open: Callable[[], AbstractContextManager[IO[bytes]]]
    # Why it will not be read, where that is known beforehand.
    refusal: Refusal | None = None
    # Where the sender states it, a file that the study has already need not be sent.
    sha256: str = ""

    @property
    def suffix(self) -> str:
        return PurePosixPath(self.name).suffix.lower()

    def read(self, most_bytes: int = MAX_BYTES) -> bytes:
        check_bytes(self.size, most_bytes)
        try:
            with self.open() as file:
                return file.read(self.size)
        except (OSError, EOFError, zipfile.BadZipFile, zlib.error) as error:
            raise _unreadable() from error


def plain_name(path: str) -> str:
    """One spelling for a relative path, whichever system wrote it."""
    # Bytes that are no text in a file's name arrive as lone surrogates, which no database stores.
    text = re.sub(r"[\x00-\x1f\ud800-\udfff]", "\ufffd", unicodedata.normalize("NFC", path))
    return "/".join(part for part in re.split(r"[\\/]", text) if part not in ("", ".", ".."))


def source_of_path(path: Path, name: str | None = None) -> Source:
    return Source(plain_name(name or path.name), path.stat().st_size, lambda: path.open("rb"))


def source_of_stream(name: str, size: int, stream: IO[bytes]) -> Source:
    def rewound() -> AbstractContextManager[IO[bytes]]:
        stream.seek(0)
        return nullcontext(stream)

    return Source(plain_name(name), size, rewound)


def in_encoding(source: Source, encoding: str | None) -> Source:
    """A text table whose encoding a person has stated, as UTF-8. Other files stay as they are."""
    if (
        not encoding
        or source.suffix not in TEXT_SUFFIXES
        or is_workbook(data := read_named(source))
    ):
        return source
    try:
        text = decode_text(data, encoding).encode()
    except Refusal as refusal:
        raise located(source.name, refusal.message) from refusal
    return source_of_stream(source.name, len(text), io.BytesIO(text))


def sources_under(path: Path) -> list[Source]:
    """One file, or all files below a folder. What cannot be looked into is refused by name."""
    return list(_below(path, "", (path.resolve(),))) if path.is_dir() else [source_of_path(path)]


def _below(folder: Path, prefix: str, above: tuple[Path, ...]) -> Iterator[Source]:
    """Links are followed, but not back to a folder `above` or one that holds it."""
    for path in sorted(folder.iterdir()):
        name = prefix + path.name
        try:
            mode = path.stat().st_mode
            if stat.S_ISREG(mode):
                yield source_of_path(path, name)
            elif stat.S_ISDIR(mode):
                real = path.resolve()
                if not any(passed.is_relative_to(real) for passed in above):
                    yield from _below(path, f"{name}/", (*above, real))
        except FileNotFoundError:
            cause = Refusal("The link leads to nothing. Mend it, or mount the disk that it names.")
            yield refused_source(plain_name(name), cause)
        except OSError:
            yield refused_source(plain_name(name), _unreadable())


def _unreadable() -> Refusal:
    return Refusal("The file cannot be read: it is damaged, or you may not open it. Copy it again.")


@contextmanager
def unpacked(sources: Iterable[Source]) -> Iterator[list[Source]]:
    """The files that people meant: zips give up theirs, and system files are passed over.

    Nothing is written to disk, so no name in a zip can reach a path. A zip that is refused stays in
    the list as a file that refuses to be read, and so gets its result like any other.
    """
    with ExitStack() as stack:
        files = []
        for source in sources:
            try:
                files += _members(source, stack) if source.suffix == ".zip" else [source]
            except Refusal as refusal:
                files.append(refused_source(source.name, refusal))
        yield [file for file in files if not _is_system_file(file.name)]


def read_named(source: Source) -> bytes:
    """Read a file on which everything else depends, so that a refusal has to name it."""
    try:
        return source.read()
    except Refusal as refusal:
        raise located(source.name, refusal.message) from refusal


def refused_source(name: str, refusal: Refusal) -> Source:
    return Source(name, 1, partial(_refuse, refusal), refusal)


def source_unsent(name: str, size: int = 1, sha256: str = "") -> Source:
    """A file that a browser has only named."""
    cause = Refusal("The file was named but not sent. Upload it again.")
    return Source(plain_name(name), size, partial(_refuse, cause), sha256=sha256)


def source_of_end(name: str, size: int, end: IO[bytes], length: int) -> Source:
    """A file of which only the last `length` bytes were sent. A zip lists its files there."""
    return source_of_stream(name, size, io.BufferedReader(_End(end, size - length, size)))


class _End(io.RawIOBase):
    def __init__(self, end: IO[bytes], start: int, size: int) -> None:
        self._end, self._start, self._size, self._at = end, start, size, 0

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        self._at = offset + (0, self._at, self._size)[whence]
        return self._at

    def readinto(self, buffer: Any) -> int:
        if self._at < self._start:
            raise Refusal("Only the end of the zip was sent, which is not enough for a preview.")
        self._end.seek(self._at - self._start)
        data = self._end.read(len(buffer))
        buffer[: len(data)] = data
        self._at += len(data)
        return len(data)


def _refuse(refusal: Refusal) -> IO[bytes]:
    raise refusal


def _is_system_file(name: str) -> bool:
    parts = name.casefold().split("/")
    return any(part.startswith((".", "~$")) or part in _SYSTEM_NAMES for part in parts)


def _members(source: Source, stack: ExitStack) -> list[Source]:
    try:
        file = stack.enter_context(source.open())
        _check_listing(file, source.size)
        archive = stack.enter_context(zipfile.ZipFile(file))
    except (zipfile.BadZipFile, OSError, ValueError, NotImplementedError) as error:
        raise Refusal("The zip is damaged or cut short. Copy it again from its source.") from error
    members = [member for member in archive.infolist() if not member.is_dir()]
    _check_members(members, source.size)
    folder = PurePosixPath(source.name).parent
    return [
        _member(archive, member, f"{folder}/{name}")
        for member, name in zip(members, _names(members), strict=True)
    ]


def _member(archive: zipfile.ZipFile, member: zipfile.ZipInfo, path: str) -> Source:
    name = plain_name(path)
    if ".." in re.split(r"[\\/]", path):
        cause = Refusal("The file's path leads out of its zip. Pack the zip again from one folder.")
    elif name.lower().endswith(".zip"):
        cause = Refusal("This is a zip inside a zip. Unpack the outer one, and import the folder.")
    else:
        return Source(name, member.file_size, partial(archive.open, member))
    return refused_source(name, cause)


def _check_listing(file: IO[bytes], size: int) -> None:
    """Refuse a vast zip by what its end says, before Python reads its whole list of files."""
    file.seek(max(0, size - _LONGEST_END))
    end = file.read(_LONGEST_END)
    for mark, record in _END_RECORDS.items():
        if 0 <= (start := end.rfind(mark)) <= len(end) - record.size:
            entries, length = record.unpack_from(end, start)
            # Folders are entries too.
            if entries > 2 * MAX_ZIP_FILES or length > MAX_ZIP_LISTING:
                raise _too_large()
            return


def _too_large() -> Refusal:
    return Refusal(
        "The zip holds more than {files} files or {gigabytes} GB, or unpacks to far more than "
        "its size. Unpack it, and import the folder.",
        files=MAX_ZIP_FILES,
        gigabytes=MAX_ZIP_BYTES // 10**9,
    )


def _check_members(members: list[zipfile.ZipInfo], packed_size: int) -> None:
    size = sum(member.file_size for member in members)
    if len(members) > MAX_ZIP_FILES or size > min(MAX_ZIP_BYTES, MAX_ZIP_RATIO * packed_size):
        raise _too_large()
    if any(member.flag_bits & _PASSWORD_FLAG for member in members):
        raise Refusal("The zip is locked by a password. Unpack it, and import the folder.")
    # Python unpacks the other methods without a bound on memory.
    if {member.compress_type for member in members} - {zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED}:
        raise Refusal("The zip is packed by an unusual method. Unpack it, and import the folder.")


def _names(members: list[zipfile.ZipInfo]) -> list[str]:
    """Windows and macOS write names in an encoding that they do not state; Python reads CP437."""
    unstated = [member for member in members if not member.flag_bits & _UTF8_NAME_FLAG]
    raw = b"\0".join(member.filename.encode("cp437", "replace") for member in unstated)
    try:
        decoded = dict(zip(unstated, decode_text(raw, western=False).split("\0"), strict=False))
    except Refusal:
        # Neither UTF-8 nor plainly Chinese, so CP437 stands, which the zip format prescribes.
        decoded = {}
    return [decoded.get(member, member.filename) for member in members]
