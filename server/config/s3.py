"""Files in an S3 store. Django imports this module, and so boto3, only when one is set."""

import shutil
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from tempfile import SpooledTemporaryFile
from typing import Any

from boto3.s3.transfer import TransferConfig
from botocore.config import Config
from botocore.exceptions import BotoCoreError, ClientError, ConnectTimeoutError, ReadTimeoutError
from django.core.files import File
from storages.backends.s3 import S3Storage

from server.config.file_cache import FileCache
from server.config.outages import StoreAway
from server.config.storage import StoredFile

BYTES_IN_MEMORY = 16 * 2**20
BYTES_A_PART = 64 * 2**20

_CLIENT = Config(
    connect_timeout=2,
    read_timeout=10,
    retries={"mode": "standard", "total_max_attempts": 2},
    max_pool_connections=32,
    # Many stores other than Amazon's refuse the newer checksums.
    request_checksum_calculation="when_required",
    response_checksum_validation="when_required",
)


class _NoBucket(StoreAway):
    pass


class BucketStorage(S3Storage):  # type: ignore[misc]
    cache: FileCache | None = None

    def __init__(self, **options: Any) -> None:
        parts = TransferConfig(BYTES_A_PART, multipart_chunksize=BYTES_A_PART, use_threads=False)
        super().__init__(client_config=_CLIENT, transfer_config=parts, **options)
        self._connecting = threading.Lock()
        self._connection: Any = None
        self._hangs, self._trying = False, threading.RLock()

    @contextmanager
    def _asking(self, name: str = "") -> Iterator[None]:
        """Callers know nothing of boto3's errors.

        While the store hangs, one thread at a time waits for it, so the others can take readings.
        """
        is_trial = self._hangs
        if is_trial and not self._trying.acquire(blocking=False):
            raise StoreAway(ReadTimeoutError.__name__)
        hangs = False
        try:
            yield
        except ClientError as error:
            code = error.response.get("Error", {}).get("Code")
            if code == "NoSuchKey":
                raise FileNotFoundError(name) from error
            raise (_NoBucket if code == "NoSuchBucket" else StoreAway)(code) from error
        except BotoCoreError as error:
            hangs = isinstance(error, ConnectTimeoutError | ReadTimeoutError)
            raise StoreAway(type(error).__name__) from error
        finally:
            self._hangs = hangs
            if is_trial:
                self._trying.release()

    @property
    def connection(self) -> Any:
        """One for all threads: each costs tens of megabytes, and its client is safe to share."""
        with self._connecting:
            self._connection = self._connection or super().connection
        return self._connection

    def _open(self, name: str, mode: str = "rb") -> "File[bytes]":
        """Fetch it whole, in one request, so that no later read can fail."""
        if self.cache and (cached := self.cache.open(name)):
            return File(cached, name)
        copy = SpooledTemporaryFile(BYTES_IN_MEMORY)  # noqa: SIM115 (The caller closes it.)
        with (
            self._asking(name),
            self.bucket.Object(self._normalize_name(name)).get()["Body"] as body,
        ):
            shutil.copyfileobj(body, copy, 2**20)
        if self.cache:
            size = copy.tell()
            copy.seek(0)
            self.cache.add(name, copy, size)
        copy.seek(0)
        return File(copy, name)

    def _save(self, name: str, content: Any) -> str:
        try:
            with self._asking():
                super()._save(name, content)
        except _NoBucket:
            with self._asking():
                self._make_bucket()
                super()._save(name, content)
        return name

    def _make_bucket(self) -> None:
        client = self.connection.meta.client
        # Amazon's first region is the one that must not be named.
        named = self.region_name not in (None, "us-east-1")
        place = {"CreateBucketConfiguration": {"LocationConstraint": self.region_name}}
        taken = client.exceptions.BucketAlreadyOwnedByYou, client.exceptions.BucketAlreadyExists
        with suppress(*taken):
            self.bucket.create(**(place if named else {}))

    def delete(self, name: str) -> None:
        with self._asking():
            super().delete(name)

    def exists(self, name: str) -> bool:
        with self._asking():
            return bool(super().exists(name))

    def size(self, name: str) -> int:
        with self._asking():
            return int(super().size(name))

    def listdir(self, name: str) -> tuple[list[str], list[str]]:
        with suppress(_NoBucket), self._asking():
            folders, files = super().listdir(name)
            return folders, files
        return [], []

    def starting_with(self, prefix: str) -> Iterator[StoredFile]:
        root = f"{self.location}/" if self.location else ""
        with suppress(_NoBucket), self._asking():
            for found in self.bucket.objects.filter(Prefix=root + prefix):
                if not found.key.endswith("/"):
                    yield StoredFile(found.key.removeprefix(root), found.size, found.last_modified)

    def probe(self) -> None:
        with suppress(_NoBucket), self._asking():
            self.connection.meta.client.list_objects_v2(
                Bucket=self.bucket_name, Prefix=self._normalize_name("probe"), MaxKeys=1
            )
