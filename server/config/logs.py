"""The log: one JSON object a line, on standard error.

It outlives erasure and is often shipped elsewhere, so it holds only what cannot be about a
patient: words from the source code, numbers, and the names of classes. The text of an exception
is left out, since a database's or a parser's quotes the values that it met.
"""

import json
import logging
import logging.config
import re
import traceback
from collections.abc import Iterator
from contextlib import suppress
from contextvars import ContextVar
from datetime import UTC, datetime
from enum import Enum
from typing import Any

from django.core.exceptions import ImproperlyConfigured

LEVELS = ("info", "warning", "error")
WITHHELD = "[withheld]"
# These keep their values apart from their words. Another library may have mixed them already.
_QUOTED = re.compile(r"(server|workers|ml|celery|kombu|psycopg)\b")
_WARNING = re.compile(r".*?:\d+: \w+")

request_id: ContextVar[str | None] = ContextVar("request_id", default=None)


class JsonLines(logging.Formatter):
    """Adds the `facts` of `extra={"facts": {...}}` as they are: the caller answers for them."""

    def format(self, record: logging.LogRecord) -> str:
        line = {
            "at": datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds"),
            "level": record.levelname.lower(),
            "logger": record.name,
            "pid": record.process,
            "request": request_id.get(),
            "message": _message(record),
            **getattr(record, "facts", {}),
            "errors": list(_errors(record.exc_info[1])) if record.exc_info else None,
        }
        return json.dumps({name: value for name, value in line.items() if value is not None})


def _message(record: logging.LogRecord) -> str:
    if record.name == "py.warnings" and (origin := _WARNING.match(record.getMessage())):
        return origin[0]
    if record.name == "django.request":
        return "A request failed"
    if _QUOTED.match(record.name) and isinstance(record.msg, str):
        values = record.args if isinstance(record.args, tuple) else ()
        with suppress(TypeError, ValueError):
            return record.msg % tuple(map(_harmless, values))
    return f"{WITHHELD} from {record.pathname}:{record.lineno}"


def _harmless(value: object) -> object:
    if isinstance(value, int | float | Enum):
        return value
    return type(value).__name__ if isinstance(value, BaseException) else WITHHELD


def _errors(error: BaseException | None) -> Iterator[dict[str, Any]]:
    """An exception, and then what led to it."""
    seen = set()
    while error is not None and id(error) not in seen:
        seen.add(id(error))
        codes = (getattr(error, name, None) for name in ("sqlstate", "sqlite_errorname", "errno"))
        yield {
            "type": f"{type(error).__module__}.{type(error).__qualname__}",
            "code": next(filter(None, codes), None),
            "frames": [
                f"{frame.f_globals.get('__name__')}:{line} {frame.f_code.co_name}"
                for frame, line in traceback.walk_tb(error.__traceback__)
            ],
        }
        error = error.__cause__ or error.__context__


def start_logging(chosen: dict[str, str]) -> None:
    """Django calls this, as `LOGGING_CONFIG`, with the setting `LOGGING`."""
    if (level := chosen["level"].lower()) not in LEVELS:
        raise ImproperlyConfigured(f"GLOSSA_LOG_LEVEL must be one of: {', '.join(LEVELS)}.")
    logging.captureWarnings(True)
    logging.config.dictConfig(
        {
            "version": 1,
            "disable_existing_loggers": False,
            "formatters": {"json": {"()": JsonLines}},
            "handlers": {"stderr": {"class": "logging.StreamHandler", "formatter": "json"}},
            "root": {"handlers": ["stderr"], "level": "ERROR" if level == "error" else "WARNING"},
            "loggers": {
                "server": {"level": level.upper()},
                "workers": {"level": level.upper()},
                # Naming them takes away their own handlers, which print addresses and values.
                "django": {"level": "ERROR"},
                "_granian": {"level": "ERROR", "propagate": True},
            },
        }
    )
