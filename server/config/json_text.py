"""A column for JSON that is large, and that no query looks into."""

from typing import Any

import msgspec
from django.db import models


class JSONText(models.Field):  # type: ignore[type-arg]
    """As text: PostgreSQL's `jsonb` converts each of a mask's numbers on its way in and out."""

    empty_strings_allowed = False

    def get_internal_type(self) -> str:
        return "TextField"

    def get_prep_value(self, value: Any) -> str | None:
        # The hook takes NumPy's floats.
        return None if value is None else msgspec.json.encode(value, enc_hook=float).decode()

    def from_db_value(self, text: str | None, expression: object, connection: object) -> Any:
        return None if text is None else msgspec.json.decode(text)
