"""The re-read list."""

from typing import Any

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from server.api.cases import SketchField
from server.api.paging import PageQuery, page_of, page_response
from server.api.parsing import parsed
from server.api.views import StudyView, allow, study_path
from server.labeling.adjudication import version_of
from server.selection.doubts import reread_list
from server.selection.models import Doubt
from server.studies.models import Role


class RereadSerializer(serializers.Serializer[Any]):
    case = serializers.IntegerField(source="label.case_id")
    version = serializers.SerializerMethodField(help_text="The case's. Send it with a ruling.")
    question = serializers.CharField(source="label.case.question.key")
    photo = serializers.IntegerField(source="label.case.photo_id")
    width = serializers.IntegerField(source="label.case.photo.width")
    height = serializers.IntegerField(source="label.case.photo.height")
    choice = serializers.CharField(source="label.choice", help_text="The final label of a choice.")
    sketch = SketchField(source="label.sketch", help_text="The final mask or boxes, roughly.")
    option = serializers.CharField(help_text="What the model would choose. Empty for a drawing.")
    strength = serializers.FloatField(help_text="How sure the model is of a mistake, from 0 to 1.")

    def get_version(self, doubt: Doubt) -> int:
        return version_of(doubt.label.case)


class DoubtsView(StudyView):
    class DoubtQuery(PageQuery):
        question = serializers.CharField(required=False)

    @allow(Role.LEAD, Role.ADJUDICATOR, Role.RESEARCHER)
    @extend_schema(parameters=[DoubtQuery], responses=page_of(RereadSerializer))
    def get(self, request: Request, study: str) -> Response:
        """Final labels that a model strongly doubts, hidden ones aside. Any ruling clears one."""
        query = parsed(self.DoubtQuery, request.query_params)
        doubts = reread_list(self.member)
        if "question" in query:
            doubts = doubts.filter(label__case__question__key=query["question"])
        return page_response(doubts, query, RereadSerializer)


urlpatterns = [study_path("doubts", DoubtsView)]
