"""The routes that are not JSON resources: the browser app, the API's docs, and plumbing."""

from django.conf import settings
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.views.decorators.cache import never_cache
from django.views.decorators.csrf import csrf_exempt, ensure_csrf_cookie
from django.views.decorators.http import require_safe
from drf_spectacular.views import SpectacularSwaggerSplitView

from ml.messages import Message
from server.config.language import say
from server.config.policy import HEADER, POLICY

_swagger = SpectacularSwaggerSplitView.as_view(url_name="schema")


def api_docs(request: HttpRequest) -> HttpResponse:
    response: HttpResponse = _swagger(request)
    # Swagger's page has a style element of its own.
    response[HEADER] = f"{POLICY}; style-src 'self' 'unsafe-inline'"
    return response


@require_safe
@never_cache
@ensure_csrf_cookie
def browser_app(request: HttpRequest) -> HttpResponse:
    return HttpResponse((settings.BUNDLE_DIR / "index.html").read_bytes())


@require_safe
@never_cache
def authority_certificate(request: HttpRequest) -> HttpResponse:
    """What a tablet installs to trust `glossa serve --tls`. It is public, unlike its key."""
    if not settings.AUTHORITY_CERTIFICATE.exists():
        return no_such_route(request)
    certificate = settings.AUTHORITY_CERTIFICATE.read_bytes()
    return HttpResponse(certificate, content_type="application/x-x509-ca-cert")


@csrf_exempt
def no_such_route(request: HttpRequest) -> HttpResponse:
    detail = say(Message("There is no such route. /api/docs lists them all."))
    return JsonResponse({"detail": detail, "code": "not_found", "fields": {}}, status=404)
