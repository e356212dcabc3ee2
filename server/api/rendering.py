"""From a response's data to JSON."""

from collections.abc import Mapping
from typing import Any

import msgspec
from rest_framework import renderers
from rest_framework.utils.encoders import JSONEncoder


def _plain(value: object) -> object:
    # msgspec takes no subclass of str, such as the text of a serializer's error.
    return str.__str__(value) if isinstance(value, str) else JSONEncoder().default(value)


_encoder = msgspec.json.Encoder(enc_hook=_plain, decimal_format="number")


class JSONRenderer(renderers.JSONRenderer):
    """Several times as fast as DRF's own, which counts where an answer holds masks."""

    def render(
        self,
        data: Any,
        accepted_media_type: str | None = None,
        renderer_context: Mapping[str, Any] | None = None,
    ) -> bytes:
        return b"" if data is None else _encoder.encode(data)
