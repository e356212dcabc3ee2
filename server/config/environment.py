"""Reading settings from the environment. An error names the variable, and never quotes a secret."""

import math
import os
import zoneinfo
from typing import Any

import dj_database_url
import tzlocal
from django.core.exceptions import ImproperlyConfigured


def positive_number(name: str, default: float) -> float:
    try:
        number = float(os.environ.get(name) or default)
    except ValueError:
        number = math.nan
    if not 0 < number < math.inf:
        raise ImproperlyConfigured(f"{name} must be a number above 0, such as {default}.")
    return number


def time_zone() -> str:
    """The machine's own by default, since a consent form bears the date of the clinic's day."""
    try:
        name = os.environ.get("GLOSSA_TIME_ZONE") or tzlocal.get_localzone_name() or "UTC"
        zoneinfo.ZoneInfo(name)
    except (zoneinfo.ZoneInfoNotFoundError, ValueError, OSError):
        raise ImproperlyConfigured(
            "GLOSSA_TIME_ZONE must be the name of a time zone, such as Asia/Shanghai."
        ) from None
    return name


def named_database() -> Any:
    """That of DATABASE_URL, or None."""
    url = os.environ.get("DATABASE_URL")
    try:
        return dj_database_url.parse(url) if url else None
    except ValueError:
        raise ImproperlyConfigured(
            "DATABASE_URL must have the form postgres://USER:PASSWORD@HOST:PORT/NAME, with a "
            "slash in the password as %2F."
        ) from None
