"""A serializer's nested errors as a flat list."""

from collections.abc import Iterator
from typing import Any

from rest_framework.settings import api_settings


def field_faults(errors: Any, path: str = "") -> Iterator[tuple[str, str]]:
    """Yield (field, text), the field as a dotted path such as "options.2.key"."""
    if isinstance(errors, str):
        yield path, errors
        return
    for name, inner in errors.items() if isinstance(errors, dict) else enumerate(errors):
        anonymous = name == api_settings.NON_FIELD_ERRORS_KEY or (
            isinstance(errors, list) and isinstance(inner, str)
        )
        yield from field_faults(inner, path if anonymous else f"{path}.{name}".lstrip("."))


def describe_faults(errors: Any, path: str = "") -> str:
    faults = field_faults(errors, path)
    return " ".join(f"{field}: {text}" if field else text for field, text in faults)
