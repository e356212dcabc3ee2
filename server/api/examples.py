"""The photos that the lead chose to show readers what each answer means."""

from typing import Any

from django.http import HttpResponse
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from server.api.cases import SketchField
from server.api.pictures import jpeg, picture_schema, size_asked
from server.api.views import StudyView, allow, study_path
from server.audit.models import Thing
from server.audit.views import audit_view
from server.labeling.marks import example_picture, examples
from server.studies.models import Role


class ExamplesView(StudyView):
    class ExampleSerializer(serializers.Serializer[Any]):
        id = serializers.IntegerField()
        question = serializers.CharField(source="question.key")
        choice = serializers.CharField(source="label.choice", allow_blank=True)
        sketch = SketchField(source="label.sketch")
        width = serializers.IntegerField(source="photo.width")
        height = serializers.IntegerField(source="photo.height")

    @allow(*Role)
    @extend_schema(responses=ExampleSerializer(many=True))
    def get(self, request: Request, study: str) -> Response:
        return Response(self.ExampleSerializer(examples(self.study), many=True).data)


class ExamplePictureView(StudyView):
    @allow(*Role)
    @picture_schema
    def get(self, request: Request, study: str, example: int) -> HttpResponse:
        case = examples(self.study).get(pk=example)
        audit_view(self.study.pk, self.user, "photo.view", Thing.PHOTO, [case.photo_id])
        return jpeg(example_picture(self.member, case, size_asked(request)))


urlpatterns = [
    study_path("examples", ExamplesView),
    study_path("examples/<int:example>/picture", ExamplePictureView),
]
