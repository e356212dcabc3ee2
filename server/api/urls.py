"""Every route of the server."""

import importlib
import pkgutil

from django.urls import include, path, re_path
from drf_spectacular.views import SpectacularJSONAPIView, SpectacularSwaggerSplitView

import server.api
from server.api import pages

resources = [
    module
    for found in pkgutil.iter_modules(server.api.__path__, "server.api.")
    if found.name != __name__
    and hasattr(module := importlib.import_module(found.name), "urlpatterns")
]

urlpatterns = [
    path("healthz", pages.health),
    path("api/schema", SpectacularJSONAPIView.as_view(), name="schema"),
    path("api/docs", SpectacularSwaggerSplitView.as_view(url_name="schema")),
    *(path("api/", include(resource)) for resource in resources),
    re_path(r"^(?:api|static)/", pages.no_such_route),
    re_path(r"", pages.browser_app),
]
