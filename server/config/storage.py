"""Where files are kept: in a folder, or in an S3 store, as GLOSSA_STORAGE_URL says.

Both behave alike. Saving replaces a file of the same name, a missing file is a
`FileNotFoundError`, a missing folder lists as empty, and deleting twice does no harm.
"""

import os
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, Protocol, cast
from urllib.parse import SplitResult, parse_qsl, unquote, urlsplit

from django.core.exceptions import ImproperlyConfigured
from django.core.files.storage import FileSystemStorage, default_storage

from server.config.file_cache import FileCache
from server.config.outages import StoreAway

CACHE_GB = 10
S3_FORM = "s3://KEY:SECRET@BUCKET/PREFIX?endpoint=https://HOST:PORT&region=REGION"


@dataclass(frozen=True, slots=True)
class StoredFile:
    name: str
    size: int
    saved_at: datetime


class Store(Protocol):
    """What Glossa needs beyond Django's `Storage`."""

    cache: FileCache | None
    """Workers set it. A folder has no use for one."""

    def starting_with(self, prefix: str) -> Iterator[StoredFile]:
        """Every file whose name starts so, at any depth, in no promised order."""

    def probe(self) -> None:
        """Raise unless the store answers. `outages.outage` tells the cause."""


store = cast(Store, default_storage)


class FolderStorage(FileSystemStorage):
    def __init__(self, location: str | None = None) -> None:
        super().__init__(location, allow_overwrite=True)
        self._must_exist = location is not None

    def path(self, name: str) -> str:
        """Every use asks this. A disk that is no longer mounted must not pass for an empty one."""
        if self._must_exist and not Path(self.location).is_dir():
            raise StoreAway("NoSuchFolder")
        return super().path(name)

    def _save(self, name: str, content: Any) -> str:
        try:
            saved: str = super()._save(name, content)  # type: ignore[misc]
            # The row that names the file outlives a power cut, so the file must too.
            with Path(self.path(saved)).open("r+b") as file:
                os.fsync(file.fileno())
        except OSError:
            self.delete(name)
            raise
        return saved

    def listdir(self, path: str) -> tuple[list[str], list[str]]:
        try:
            return super().listdir(path)
        except FileNotFoundError:
            return [], []

    def starting_with(self, prefix: str) -> Iterator[StoredFile]:
        folder, slash, start = prefix.rpartition("/")
        folders, files = self.listdir(folder)
        for name in (f"{folder}{slash}{each}" for each in files if each.startswith(start)):
            try:
                found = Path(self.path(name)).stat()
            except FileNotFoundError:
                continue
            yield StoredFile(name, found.st_size, datetime.fromtimestamp(found.st_mtime, UTC))
        for each in folders:
            if each.startswith(start):
                yield from self.starting_with(f"{folder}{slash}{each}/")

    def probe(self) -> None:
        Path(self.path("")).mkdir(mode=0o700, exist_ok=True)


def storages(environment: Mapping[str, str] = os.environ) -> dict[str, Any]:
    """The `STORAGES` setting. Its errors never quote the address, which may hold a secret."""
    cache_bytes(environment)
    return {
        "default": _backend(environment),
        "staticfiles": {"BACKEND": "django.contrib.staticfiles.storage.StaticFilesStorage"},
    }


def cache_bytes(environment: Mapping[str, str] = os.environ) -> int:
    """The most that a worker keeps of the files in an S3 store. Those in a folder need no cache."""
    try:
        most = max(0, int(float(environment.get("GLOSSA_CACHE_GB") or CACHE_GB) * 1e9))
    except (ValueError, OverflowError):
        raise ImproperlyConfigured("GLOSSA_CACHE_GB must be a number, such as 10.") from None
    return most if environment.get("GLOSSA_STORAGE_URL", "").startswith("s3://") else 0


def _backend(environment: Mapping[str, str]) -> dict[str, Any]:
    address = environment.get("GLOSSA_STORAGE_URL", "")
    if address.startswith("s3://"):
        options = _s3_options(urlsplit(address), environment)
        return {"BACKEND": "server.config.s3.BucketStorage", "OPTIONS": options}
    location = _folder(address) if address else None
    return {"BACKEND": "server.config.storage.FolderStorage", "OPTIONS": {"location": location}}


def _folder(address: str) -> str:
    if address.startswith("file:///"):
        from urllib.request import url2pathname

        address = url2pathname(urlsplit(address).path)
    if not Path(address).is_absolute():
        raise ImproperlyConfigured(
            f"GLOSSA_STORAGE_URL must be the whole path of a folder, or {S3_FORM}."
        )
    # Making the folder would hide that its disk is not mounted.
    if not Path(address).is_dir():
        raise ImproperlyConfigured(
            f"GLOSSA_STORAGE_URL names {address}, which is no folder. Make it, or mount its disk."
        )
    return address


def _s3_options(url: SplitResult, environment: Mapping[str, str]) -> dict[str, Any]:
    query = dict(parse_qsl(url.query))
    bucket = url.netloc.rpartition("@")[2]
    endpoint = query.pop("endpoint", None)
    region = query.pop("region", None)
    is_web_address = endpoint is None or endpoint.startswith(("http://", "https://"))
    if query or not bucket or ":" in bucket or not is_web_address:
        raise ImproperlyConfigured(
            f"GLOSSA_STORAGE_URL must have the form {S3_FORM}, with a slash in the secret as %2F."
        )
    key = unquote(url.username or "") or environment.get("AWS_ACCESS_KEY_ID")
    secret = unquote(url.password or "") or environment.get("AWS_SECRET_ACCESS_KEY")
    # Without keys, boto3 would ask the network for some.
    if not (key and secret):
        raise ImproperlyConfigured(
            "GLOSSA_STORAGE_URL names an S3 store but no keys. Write s3://KEY:SECRET@BUCKET, or "
            "set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY."
        )
    return {
        "bucket_name": bucket,
        "location": unquote(url.path).strip("/"),
        "endpoint_url": endpoint,
        "region_name": region,
        "access_key": key,
        "secret_key": secret,
    }
