"""Every route of the server."""

from importlib import import_module

from django.urls import include, path, re_path
from drf_spectacular.views import SpectacularJSONAPIView

from server.api import pages, probes

# Routes are tried in this order, so those that are called all day come first.
RESOURCES = (
    "assignments",
    "queue",
    "photos",
    "agreement",
    "audit",
    "cases",
    "clicks",
    "consents",
    "criteria",
    "datasets",
    "devices",
    "doubts",
    "evaluations",
    "examples",
    "exports",
    "feature_table",
    "flags",
    "imports",
    "jobs",
    "learning",
    "members",
    "merges",
    "model_insight",
    "models",
    "notes",
    "operations",
    "patients",
    "predictions",
    "pretraining",
    "protocols",
    "questions",
    "resets",
    "second_factor",
    "session",
    "sheets",
    "simulations",
    "studies",
    "table_previews",
    "withdrawals",
)

_api = [route for name in RESOURCES for route in import_module(f"server.api.{name}").urlpatterns]

urlpatterns = [
    path("api/", include(_api)),
    *probes.urlpatterns,
    path("glossa.crt", pages.authority_certificate),
    path("api/schema", SpectacularJSONAPIView.as_view(), name="schema"),
    path("api/docs", pages.api_docs),
    re_path(r"^(?:api|static)/", pages.no_such_route),
    re_path(r"", pages.browser_app),
]
handler500 = "server.config.outages.server_error"
