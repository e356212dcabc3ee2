"""Every route of the server."""

from django.urls import include, path, re_path
from drf_spectacular.views import SpectacularJSONAPIView

from server.api import pages, probes

RESOURCES = (
    "agreement",
    "assignments",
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
    "photos",
    "predictions",
    "pretraining",
    "protocols",
    "questions",
    "queue",
    "resets",
    "second_factor",
    "session",
    "sheets",
    "simulations",
    "studies",
    "table_previews",
    "withdrawals",
)

urlpatterns = [
    *probes.urlpatterns,
    path("glossa.crt", pages.authority_certificate),
    path("api/schema", SpectacularJSONAPIView.as_view(), name="schema"),
    path("api/docs", pages.api_docs),
    *(path("api/", include(f"server.api.{resource}")) for resource in RESOURCES),
    re_path(r"^(?:api|static)/", pages.no_such_route),
    re_path(r"", pages.browser_app),
]
handler500 = "server.config.outages.server_error"
