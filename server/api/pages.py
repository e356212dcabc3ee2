"""The routes that are not JSON resources: the browser app and the health check."""

from django.conf import settings
from django.db import DatabaseError, connection
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.views.decorators.cache import never_cache
from django.views.decorators.csrf import csrf_exempt, ensure_csrf_cookie
from django.views.decorators.http import require_safe

from ml.messages import Message
from server.config.language import say

CONTENT_POLICY = (
    "default-src 'self'; img-src 'self' blob: data:; object-src 'none'; base-uri 'none'; "
    "form-action 'self'; frame-ancestors 'none'"
)


@require_safe
@never_cache
@ensure_csrf_cookie
def browser_app(request: HttpRequest) -> HttpResponse:
    page = (settings.BUNDLE_DIR / "index.html").read_bytes()
    return HttpResponse(page, headers={"Content-Security-Policy": CONTENT_POLICY})


@require_safe
@never_cache
def health(request: HttpRequest) -> HttpResponse:
    try:
        with connection.cursor() as cursor:
            cursor.execute("SELECT 1")
    except DatabaseError:
        return JsonResponse({"ready": False}, status=503)
    return JsonResponse({"ready": True})


@csrf_exempt
def no_such_route(request: HttpRequest) -> HttpResponse:
    detail = say(Message("There is no such route. /api/docs lists them all."))
    return JsonResponse({"detail": detail, "code": "not_found", "fields": {}}, status=404)
