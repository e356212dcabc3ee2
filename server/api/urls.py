"""Every route of the server."""

from django.urls import include, path, re_path
from drf_spectacular.views import SpectacularJSONAPIView, SpectacularSwaggerSplitView

from server.api import pages

RESOURCES = (
    "agreement",
    "assignments",
    "cases",
    "clicks",
    "datasets",
    "doubts",
    "examples",
    "exports",
    "imports",
    "jobs",
    "learning",
    "members",
    "model_insight",
    "models",
    "notes",
    "patients",
    "photos",
    "predictions",
    "pretraining",
    "questions",
    "queue",
    "session",
    "simulations",
    "studies",
)

urlpatterns = [
    path("healthz", pages.health),
    path("api/schema", SpectacularJSONAPIView.as_view(), name="schema"),
    path("api/docs", SpectacularSwaggerSplitView.as_view(url_name="schema")),
    *(path("api/", include(f"server.api.{resource}")) for resource in RESOURCES),
    re_path(r"^(?:api|static)/", pages.no_such_route),
    re_path(r"", pages.browser_app),
]
