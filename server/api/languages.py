"""The language of a report, a printed page or a chart, when its address names one."""

from typing import Any

from django.conf import settings
from django.utils import translation
from rest_framework import serializers
from rest_framework.request import Request

from server.api.parsing import parsed


class LanguageQuery(serializers.Serializer[Any]):
    """Overrides the cookie and Accept-Language, and gives each language its own address."""

    language = serializers.ChoiceField([code for code, _ in settings.LANGUAGES], required=False)


def in_language(request: Request) -> translation.override:
    asked = parsed(LanguageQuery, request.query_params)
    return translation.override(asked.get("language", translation.get_language()))
