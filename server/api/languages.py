"""The language of a page or a picture that is opened by a link."""

from typing import Any

from django.conf import settings
from django.utils import translation
from rest_framework import serializers
from rest_framework.request import Request

from server.api.parsing import parsed


class LanguageQuery(serializers.Serializer[Any]):
    """A link or a picture in a page cannot set Accept-Language."""

    language = serializers.ChoiceField([code for code, _ in settings.LANGUAGES], required=False)


def in_language(request: Request) -> translation.override:
    asked = parsed(LanguageQuery, request.query_params)
    return translation.override(asked.get("language", translation.get_language()))
