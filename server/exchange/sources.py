"""The files that someone brings, in a folder, in a zip or one by one, by relative name."""

import re
import unicodedata
import zipfile
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager, nullcontext
from dataclasses import dataclass
from functools import partial
from pathlib import Path, PurePosixPath
from typing import IO

from ml.imaging.pictures import check_bytes
from ml.messages import Refusal
from server.exchange.tables import decode_text, located

MAX_ZIP_FILES = 100_000
MAX_ZIP_BYTES = 200_000_000_000
# Photos hardly shrink in a zip, and even blank bitmap masks shrink less than this.
MAX_ZIP_RATIO = 1100
_SYSTEM_NAMES = {"__macosx", "thumbs.db", "ehthumbs.db", "desktop.ini", "@eadir", "dicomdir"}
_UTF8_NAME_FLAG = 0x800
_PASSWORD_FLAG = 0x1


@dataclass(frozen=True, slots=True)
class Source:
    """A file that is read only when its turn comes. `name` has forward slashes on every system."""

    name: str
    size: int
    open: Callable[[], AbstractContextManager[IO[bytes]]]

    @property
    def suffix(self) -> str:
        return PurePosixPath(self.name).suffix.lower()

    def read(self) -> bytes:
        check_bytes(self.size)
        try:
            with self.open() as file:
                return file.read(self.size)
        except (OSError, EOFError, zipfile.BadZipFile, zlib.error) as error:
            raise Refusal(
                "The file cannot be read: it is damaged, or you may not open it. Copy it again."
            ) from error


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


def sources_under(path: Path) -> list[Source]:
    """One file, or all files below a folder."""
    if not path.is_dir():
        return [source_of_path(path)]
    files = sorted(file for file in path.rglob("*") if file.is_file())
    return [source_of_path(file, file.relative_to(path).as_posix()) for file in files]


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
                files.append(Source(source.name, 1, partial(_refuse, refusal)))
        yield [file for file in files if not _is_system_file(file.name)]


def read_named(source: Source) -> bytes:
    """Read a file on which everything else depends, so that a refusal has to name it."""
    try:
        return source.read()
    except Refusal as refusal:
        raise located(source.name, refusal.message) from refusal


def _refuse(refusal: Refusal) -> IO[bytes]:
    raise refusal


def _is_system_file(name: str) -> bool:
    parts = name.casefold().split("/")
    return any(part.startswith((".", "~$")) or part in _SYSTEM_NAMES for part in parts)


def _members(source: Source, stack: ExitStack) -> list[Source]:
    try:
        archive = stack.enter_context(zipfile.ZipFile(stack.enter_context(source.open())))
    except (zipfile.BadZipFile, OSError, ValueError, NotImplementedError) as error:
        raise Refusal("The zip is damaged or cut short. Copy it again from its source.") from error
    members = [member for member in archive.infolist() if not member.is_dir()]
    _check_members(members, source.size)
    folder = PurePosixPath(source.name).parent
    return [
        Source(plain_name(f"{folder}/{name}"), member.file_size, partial(archive.open, member))
        for member, name in zip(members, _names(members), strict=True)
    ]


def _check_members(members: list[zipfile.ZipInfo], packed_size: int) -> None:
    size = sum(member.file_size for member in members)
    if len(members) > MAX_ZIP_FILES or size > min(MAX_ZIP_BYTES, MAX_ZIP_RATIO * packed_size):
        raise Refusal(
            "The zip holds more than {files} files or {gigabytes} GB, or unpacks to far more than "
            "its size. Unpack it, and import the folder.",
            files=MAX_ZIP_FILES,
            gigabytes=MAX_ZIP_BYTES // 10**9,
        )
    if any(member.flag_bits & _PASSWORD_FLAG for member in members):
        raise Refusal("The zip is locked by a password. Unpack it, and import the folder.")
    # Python unpacks the other methods without a bound on memory.
    if {member.compress_type for member in members} - {zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED}:
        raise Refusal("The zip is packed by an unusual method. Unpack it, and import the folder.")


def _names(members: list[zipfile.ZipInfo]) -> list[str]:
    """Windows and macOS write names in an encoding that they do not state; Python reads CP437."""
    unstated = [member for member in members if not member.flag_bits & _UTF8_NAME_FLAG]
    raw = b"\0".join(member.filename.encode("cp437", "replace") for member in unstated)
    decoded = dict(zip(unstated, decode_text(raw).split("\0"), strict=False))
    return [decoded.get(member, member.filename) for member in members]
