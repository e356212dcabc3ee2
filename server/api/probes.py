"""Routes for machines: health, which is open to all, and metrics, which need their own token."""

from django.conf import settings
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.urls import path
from django.utils.crypto import constant_time_compare
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_safe

from server.api.pages import no_such_route
from server.operations.health import Service, can_read, is_up, what_is_down


@require_safe
@never_cache
def ready(request: HttpRequest) -> HttpResponse:
    down = what_is_down()
    reading = can_read(down)
    return JsonResponse({"ready": reading, "down": down}, status=200 if reading else 503)


@require_safe
@never_cache
def one_part(request: HttpRequest, part: str) -> HttpResponse:
    if part != "web" and part not in list(Service):
        return no_such_route(request)
    up = part == "web" or is_up(Service(part))
    return JsonResponse({"up": up}, status=200 if up else 503)


@require_safe
@never_cache
def metrics(request: HttpRequest) -> HttpResponse:
    """The token is a setting, so that metrics still come while the database is down."""
    if not settings.METRICS_TOKEN:
        return no_such_route(request)
    given = request.headers.get("Authorization", "")
    if not constant_time_compare(given, f"Bearer {settings.METRICS_TOKEN}"):
        return HttpResponse(status=401, headers={"WWW-Authenticate": "Bearer"})
    from server.operations.metrics import exposition  # Few installations need its library.

    return HttpResponse(exposition(), content_type="text/plain; version=0.0.4; charset=utf-8")


urlpatterns = [
    path("healthz", ready),
    path("healthz/<str:part>", one_part),
    path("metrics", metrics),
]
