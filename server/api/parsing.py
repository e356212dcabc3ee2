"""From a request to checked values."""

import io
from collections.abc import Mapping
from typing import IO, Any

from django.conf import settings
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
            return super().parse(io.BytesIO(body), media_type, parser_context)
        except RecursionError as error:
            raise ParseError from error


def parsed(shape: type[Serializer[Any]], data: Any) -> dict[str, Any]:
    """The values of a body or a query. Any that do not fit end the request with a 400."""
    serializer = shape(data=data)
    serializer.is_valid(raise_exception=True)
    return dict(serializer.validated_data)
