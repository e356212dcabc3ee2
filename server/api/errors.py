"""The one shape of every error: `detail` for people, `code` for programs, `fields` for forms."""

from typing import Any

from django.core.exceptions import ObjectDoesNotExist, SuspiciousOperation
from django.http import Http404
from rest_framework import exceptions, serializers
from rest_framework.response import Response
from rest_framework.views import exception_handler

from ml.messages import Refusal
from server.accounts.signing_in import CodeNeeded
from server.accounts.throttling import Throttled
from server.config.faults import describe_faults, field_faults
from server.config.language import say
from server.labeling.conflicts import Conflict

_REFUSALS = {
    Conflict: ("conflict", 409),
    Throttled: ("throttled", 429),
    CodeNeeded: ("code_needed", 400),
    Refusal: ("refused", 400),
}


class ErrorSerializer(serializers.Serializer[Any]):
    def get_fields(self) -> dict[str, serializers.Field[Any, Any, Any, Any]]:
        # A serializer cannot declare a field named "fields".
        return {
            "detail": serializers.CharField(),
            "code": serializers.CharField(),
            "fields": serializers.DictField(child=serializers.ListField()),
        }


def error_response(error: Exception, context: dict[str, Any]) -> Response | None:
    if isinstance(error, Refusal):
        code, status = next(found for kind, found in _REFUSALS.items() if isinstance(error, kind))
        headers = {"Retry-After": str(error.seconds)} if isinstance(error, Throttled) else None
        body = {"detail": say(error.message), "code": code, "fields": {}}
        return Response(body, status, headers=headers)
    if isinstance(error, ObjectDoesNotExist | Http404):
        error = exceptions.NotFound()
    elif isinstance(error, SuspiciousOperation):
        error = exceptions.ParseError(str(error))
    response = exception_handler(error, context)
    if response is not None and isinstance(error, exceptions.APIException):
        fields: dict[str, list[str]] = {}
        for field, text in field_faults(error.detail):
            if field:
                fields.setdefault(field, []).append(text)
        response.data = {
            "detail": describe_faults(error.detail),
            "code": error.default_code,
            "fields": fields,
        }
    return response
