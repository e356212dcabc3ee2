"""Telling a fault that passes, such as a database that restarts, from a bug."""

import errno
import sys
from dataclasses import dataclass
from enum import StrEnum

from django.db import InterfaceError, OperationalError
from django.http import HttpRequest, JsonResponse

from ml.messages import Message
from server.config.language import say

SECONDS_TO_RETRY = 5
# Libraries in Rust and C++, and SQLite, give the system's error as text alone.
_FULL = ("No space left on device", "database or disk is full", "not enough space on the disk")
# A transaction that stood still for too long, and a server that has become a replica.
_POSTGRES_AWAY = ("25P03", "25006")
_SQLITE_AWAY = ("SQLITE_BUSY", "SQLITE_LOCKED", "SQLITE_IOERR", "SQLITE_CANTOPEN")


class StoreAway(Exception):
    """The store is gone, silent or refusing. It is no `OSError`: those mean a bad file."""


class Part(StrEnum):
    DATABASE = "database"
    STORE = "store"
    DISK = "disk"


@dataclass(frozen=True, slots=True)
class Outage:
    part: Part
    message: Message


def outage(error: BaseException | None) -> Outage | None:
    """The passing fault behind an error, if there is one. Its message is fit for anyone to see."""
    while error is not None:
        if isinstance(error, StoreAway):
            return Outage(
                Part.STORE, Message("The file store cannot be used ({cause}).", cause=str(error))
            )
        if _is_full_disk(error):
            return Outage(Part.DISK, Message("The disk is full."))
        if _is_database_away(error):
            return Outage(Part.DATABASE, Message("The database does not answer."))
        error = error.__cause__ or error.__context__
    return None


def _is_full_disk(error: BaseException) -> bool:
    if isinstance(error, OSError) and error.errno:
        return error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
    return any(words in str(error) for words in _FULL)


def _is_database_away(error: BaseException) -> bool:
    # SQLite reports a mistake in a query as an operational error too.
    if name := getattr(error.__cause__, "sqlite_errorname", None):
        return bool(name.startswith(_SQLITE_AWAY))
    if getattr(error, "sqlstate", None) in _POSTGRES_AWAY:
        return True
    return isinstance(error, OperationalError | InterfaceError)


def server_error(request: HttpRequest) -> JsonResponse:
    """Django's `handler500`, which also gets what a middleware raises: 503 during an outage."""
    if found := outage(sys.exception()):
        detail = Message(
            "{cause} Try again in a moment, and tell your administrator if it lasts.",
            cause=found.message,
        )
        body = {"detail": say(detail), "code": f"{found.part}_unavailable", "fields": {}}
        return JsonResponse(body, status=503, headers={"Retry-After": str(SECONDS_TO_RETRY)})
    detail = Message("Glossa met an unexpected error. The server's log has the details.")
    return JsonResponse({"detail": say(detail), "code": "error", "fields": {}}, status=500)
