"""An HTTP client that takes next to nothing from the cores that it shares with the server."""

from collections.abc import Mapping
from http.client import HTTPConnection, HTTPResponse
from typing import Any

import msgspec

JSON = "application/json"


class Failure(Exception):
    """A product did not do what it was asked, so its figure would mean nothing."""


class Client:
    """One person's connection to 127.0.0.1, kept open for as long as the server lets it."""

    def __init__(self, port: int, headers: Mapping[str, str] | None = None) -> None:
        self._connection = HTTPConnection("127.0.0.1", port, timeout=600)
        self._headers = dict(headers or {})

    def __enter__(self) -> "Client":
        return self

    def __exit__(self, *_: object) -> None:
        self._connection.close()

    def open(self, path: str, body: bytes | None = None, media_type: str = JSON) -> HTTPResponse:
        """A POST where there is a body."""
        headers = self._headers | {"Content-Type": media_type}
        self._connection.request("GET" if body is None else "POST", path, body, headers)
        response = self._connection.getresponse()
        if response.status >= 400:
            raise Failure(f"{path} answered {response.status}: {response.read(500)!r}")
        return response

    def json(self, path: str, body: bytes | None = None, media_type: str = JSON) -> Any:
        return msgspec.json.decode(self.open(path, body, media_type).read())


def expect(what: str, found: object, wanted: object) -> None:
    if found != wanted:
        raise Failure(f"{what}: found {found}, expected {wanted}")
