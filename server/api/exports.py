"""A study's photos and final labels as a zip, and beforehand what it would hold."""

from typing import Any

from django.http import StreamingHttpResponse
from django.utils.http import content_disposition_header
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework import exceptions, serializers
from rest_framework.request import Request
from rest_framework.response import Response

from ml.messages import Message
from server.api.imports import MessageField
from server.api.parsing import parsed
from server.api.views import StudyView, allow, study_path
from server.config.language import say
from server.exchange.exporting import export_files, zipped
from server.exchange.formats import WRITERS
from server.exchange.selection import Selection
from server.studies.models import Role

ROLES = (Role.LEAD, Role.RESEARCHER)


class ExportQuery(serializers.Serializer[Any]):
    format = serializers.ChoiceField(list(WRITERS), default="folder")
    identified = serializers.BooleanField(
        default=False, help_text="Include patient codes and file names. For leads only."
    )
    jpeg = serializers.BooleanField(
        default=False, help_text="Smaller photos, in place of exact pixels as PNG."
    )


class LeftOutSerializer(serializers.Serializer[Any]):
    id = serializers.IntegerField()
    code = serializers.CharField(allow_null=True)


class ExportSummarySerializer(serializers.Serializer[Any]):
    photos = serializers.IntegerField(source="photo_count")
    patients = serializers.IntegerField(source="patient_count")
    labels = serializers.IntegerField(source="label_count")
    hidden_cases = serializers.IntegerField(
        source="hidden_count", help_text="Left out, because you may still read them."
    )
    left_out = LeftOutSerializer(many=True, help_text="Patients without consent to share.")
    notes = serializers.ListField(child=MessageField())


class ExportSummaryView(StudyView):
    @allow(*ROLES)
    @extend_schema(responses=ExportSummarySerializer)
    def get(self, request: Request, study: str) -> Response:
        """What your export would hold now, and whom it would leave out."""
        return Response(ExportSummarySerializer(Selection(self.study, self.member)).data)


class ExportView(StudyView):
    @allow(*ROLES)
    @extend_schema(
        parameters=[ExportQuery], responses={(200, "application/zip"): OpenApiTypes.BINARY}
    )
    def get(self, request: Request, study: str) -> StreamingHttpResponse:
        """Download the photos and final labels of the patients who consent to sharing."""
        query = parsed(ExportQuery, request.query_params)
        if query["identified"] and not self.member.holds([Role.LEAD]):
            only = Message("Only a lead may export patient codes and file names.")
            raise exceptions.PermissionDenied(say(only))
        selection = Selection(
            self.study, self.member, identified=query["identified"], jpeg=query["jpeg"]
        )
        files = export_files(selection, query["format"])
        disposition = content_disposition_header(True, f"{self.study.key}.zip")
        return StreamingHttpResponse(
            zipped(files),
            content_type="application/zip",
            headers={"Content-Disposition": disposition},
        )


urlpatterns = [
    study_path("export", ExportView),
    study_path("export/summary", ExportSummaryView),
]
