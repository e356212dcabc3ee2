"""The audit log."""

from typing import Any

from django.http import HttpResponse
from django.utils.http import content_disposition_header
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from server.api.paging import PageQuery, page_of, page_response
from server.api.parsing import LARGEST_ID, parsed
from server.api.views import StudyView, allow, study_path
from server.studies.models import Role
from server.withdrawal.audit_search import Deed, Search, entry_of, log_table, search_log


class AuditQuery(serializers.Serializer[Any]):
    person = serializers.CharField(required=False, allow_blank=True, help_text="A user name.")
    deed = serializers.ChoiceField([deed.value for deed in Deed], required=False)
    action = serializers.CharField(
        required=False, allow_blank=True, help_text='An action or its start, such as "consent.".'
    )
    patient = serializers.CharField(
        required=False,
        allow_blank=True,
        help_text='A code, or an id as "#12". It finds their photos and cases too.',
    )
    photo = serializers.IntegerField(required=False, min_value=1, max_value=LARGEST_ID)
    since = serializers.DateField(required=False)
    until = serializers.DateField(required=False, help_text="The last day.")


class AuditEntrySerializer(serializers.Serializer[Any]):
    at = serializers.DateTimeField()
    person = serializers.CharField(allow_null=True, help_text="Null: the command line, or Glossa.")
    action = serializers.CharField()
    subject = serializers.DictField(help_text="Ids, keys and counts. A long list is its length.")


class AuditView(StudyView):
    class AuditPageQuery(AuditQuery, PageQuery):
        pass

    @allow(Role.LEAD)
    @extend_schema(parameters=[AuditPageQuery], responses=page_of(AuditEntrySerializer))
    def get(self, request: Request, study: str) -> Response:
        """Who viewed, changed or exported what, newest first, but for what you may still read."""
        search = Search(**parsed(AuditQuery, request.query_params))
        return page_response(
            search_log(self.study, self.member, search),
            parsed(PageQuery, request.query_params),
            AuditEntrySerializer,
            lambda page: [entry_of(event, self.member) for event in page],
        )


class AuditTableView(StudyView):
    @allow(Role.LEAD)
    @extend_schema(parameters=[AuditQuery], responses={(200, "text/csv"): OpenApiTypes.BINARY})
    def get(self, request: Request, study: str) -> HttpResponse:
        """Download what a search finds."""
        search = Search(**parsed(AuditQuery, request.query_params))
        return HttpResponse(
            log_table(self.study, self.member, search),
            content_type="text/csv; charset=utf-8",
            headers={"Content-Disposition": content_disposition_header(True, f"{study}-audit.csv")},
        )


urlpatterns = [study_path("audit", AuditView), study_path("audit/table", AuditTableView)]
