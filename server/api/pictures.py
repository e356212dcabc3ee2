"""What the routes that answer with a picture share."""

from typing import Any

from django.http import HttpResponse
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request

from server.api.parsing import parsed
from server.photos.pictures import Size


class PictureQuery(serializers.Serializer[Any]):
    size = serializers.ChoiceField(
        [size.value for size in Size],
        default=Size.SCREEN.value,
        help_text="The long side is at most 320 pixels, at most 2048, or the photo's own.",
    )


picture_schema = extend_schema(
    parameters=[PictureQuery], responses={(200, "image/jpeg"): OpenApiTypes.BINARY}
)


def size_asked(request: Request) -> Size:
    return Size(parsed(PictureQuery, request.query_params)["size"])


def jpeg(content: bytes) -> HttpResponse:
    return HttpResponse(content, content_type="image/jpeg")
