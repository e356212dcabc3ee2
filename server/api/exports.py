"""A study's photos and labels for use elsewhere, and beforehand what they would be."""

from typing import Any

from django.http import StreamingHttpResponse
from django.utils.http import content_disposition_header
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework import exceptions, serializers
from rest_framework.request import Request
from rest_framework.response import Response

from ml.dataset.workbook import MEDIA_TYPE
from ml.messages import Message
from server.api.imports import MessageField
from server.api.parsing import parsed
from server.api.views import StudyView, allow, study_path
from server.config.language import say
from server.exchange.exporting import Export
from server.exchange.formats import WRITERS
from server.exchange.selection import Scope
from server.studies.models import Member, Role
from server.studies.studies import find_question

ROLES = (Role.LEAD, Role.RESEARCHER)
MEDIA_TYPES = {".zip": "application/zip", ".xlsx": MEDIA_TYPE, ".json": "application/json"}


class ExportQuery(serializers.Serializer[Any]):
    format = serializers.ChoiceField(list(WRITERS), default="folder")
    readings = serializers.BooleanField(
        default=False, help_text="Each reader's answers, in place of the final labels."
    )
    question = serializers.CharField(
        default="", allow_blank=True, help_text="Only its answers, and the photos that have one."
    )
    photos = serializers.BooleanField(default=True, help_text="False gives the labels alone.")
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
    photos = serializers.IntegerField(source="selection.photo_count")
    patients = serializers.IntegerField(source="selection.patient_count")
    labels = serializers.IntegerField(source="selection.label_count")
    hidden_cases = serializers.IntegerField(
        source="selection.hidden_count", help_text="Left out, because you may still read them."
    )
    left_out = LeftOutSerializer(
        source="selection.left_out", many=True, help_text="Patients without consent to share."
    )
    notes = serializers.ListField(source="selection.notes", child=MessageField())
    obstacle = MessageField(
        source="obstacle.message", allow_null=True, help_text="Why there is nothing to export."
    )


def check_identified(member: Member, identified: bool) -> None:
    if identified and not member.holds([Role.LEAD]):
        only = Message("Only a lead may export patient codes and file names.")
        raise exceptions.PermissionDenied(say(only))


class ExportingView(StudyView):
    def export(self) -> Export:
        query = parsed(ExportQuery, self.request.query_params.dict())
        check_identified(self.member, query["identified"])
        name, key = query.pop("format"), query.pop("question")
        scope = Scope(question=find_question(self.study, key) if key else None, **query)
        return Export(self.study, self.member, name, scope, one_file=WRITERS[name].one_file)


class ExportSummaryView(ExportingView):
    @allow(*ROLES)
    @extend_schema(parameters=[ExportQuery], responses=ExportSummarySerializer)
    def get(self, request: Request, study: str) -> Response:
        """What your export would hold now, and whom and what it would leave out."""
        return Response(ExportSummarySerializer(self.export()).data)


class ExportView(ExportingView):
    @allow(*ROLES)
    @extend_schema(
        parameters=[ExportQuery],
        responses={(200, *MEDIA_TYPES.values()): OpenApiTypes.BINARY},
    )
    def get(self, request: Request, study: str) -> StreamingHttpResponse:
        """Download the photos and labels of the patients who consent to sharing.

        `xlsx` and `json` are one file, and every other format a zip.
        """
        export = self.export()
        suffix = export.writer.suffix if export.one_file else ".zip"
        disposition = content_disposition_header(True, f"{self.study.key}-{export.format}{suffix}")
        return StreamingHttpResponse(
            export.chunks(),
            content_type=MEDIA_TYPES[suffix],
            headers={"Content-Disposition": disposition},
        )


urlpatterns = [
    study_path("export", ExportView),
    study_path("export/summary", ExportSummaryView),
]
