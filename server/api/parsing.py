"""From a request to checked values."""

from collections.abc import Mapping
from functools import cache
from typing import IO, Any

import msgspec
from django.conf import settings
from django.utils.translation import get_language
from rest_framework.exceptions import ParseError
from rest_framework.parsers import JSONParser
from rest_framework.serializers import Serializer

from ml.messages import Refusal

# A larger one overflows in SQLite when it is compared with a foreign key.
LARGEST_ID = 2**62


class BoundedJSONParser(JSONParser):
    """DRF reads the body as a stream, which Django's size limit does not cover."""

    def parse(
        self,
        stream: IO[Any],
        media_type: str | None = None,
        parser_context: Mapping[str, Any] | None = None,
    ) -> Any:
        limit = settings.DATA_UPLOAD_MAX_MEMORY_SIZE
        body = stream.read(limit + 1)
        if len(body) > limit:
            raise Refusal("The request is larger than {most} MB.", most=limit // 2**20)
        try:
            return msgspec.json.decode(body)
        except (ValueError, msgspec.DecodeError, RecursionError) as error:
            raise ParseError(f"JSON parse error - {error}") from error


def parsed(shape: type[Serializer[Any]], data: Any) -> dict[str, Any]:
    """The values of a body or a query. Any that do not fit end the request with a 400."""
    return dict(_kept(shape, get_language()).run_validation(data))


def presented(shape: type[Serializer[Any]], instance: Any) -> dict[str, Any]:
    """As `shape(instance).data`."""
    return _kept(shape, get_language()).to_representation(instance)


@cache
def _kept(shape: type[Serializer[Any]], language: str) -> Serializer[Any]:
    """Making a serializer copies all of its fields, so one is kept, and must hold no state.

    Its messages stay in the language in which they were first said.
    """
    return shape()
