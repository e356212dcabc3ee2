"""Each question's live model, its learning curve, and whether it retrains by itself."""

from typing import Any

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from ml.answers import Kind
from server.api.datasets import RESEARCHERS
from server.api.imports import MessageField
from server.api.jobs import JobSerializer
from server.api.model_insight import ComparisonSerializer
from server.api.models import VersionSerializer
from server.api.parsing import parsed
from server.api.views import StudyView, allow, study_path
from server.datasets.targets import find_subject
from server.registry.comparing import Trend, learning_curve
from server.registry.loop import set_automatic
from server.registry.overview import learning, subjects
from server.studies.models import Role


class LearningSerializer(serializers.Serializer[Any]):
    target = serializers.CharField(source="subject.key")
    en = serializers.CharField(source="subject.en")
    zh = serializers.CharField(source="subject.zh")
    is_attribute = serializers.BooleanField(help_text="Its models never propose.")
    kind = serializers.ChoiceField([kind.value for kind in Kind])
    recipes = serializers.ListField(child=serializers.CharField(), help_text="The default first.")
    labels = serializers.IntegerField(
        allow_null=True, help_text="Final, with consent to train. Null while you may still read it."
    )
    obstacle = MessageField(allow_null=True, help_text="Why it cannot be trained yet.")
    versions = serializers.IntegerField()
    live = VersionSerializer(allow_null=True)
    job = JobSerializer(allow_null=True, help_text="The training that is queued or running.")
    automatic = serializers.BooleanField()
    next_at = serializers.IntegerField(
        allow_null=True, help_text="The number of labels at which it next retrains by itself."
    )


class LearningView(StudyView):
    @allow(*RESEARCHERS)
    @extend_schema(responses=LearningSerializer(many=True))
    def get(self, request: Request, study: str) -> Response:
        """Each question, and each attribute that a model can learn."""
        found = [learning(subject, self.member) for subject in subjects(self.study)]
        return Response(LearningSerializer(found, many=True).data)


class LoopView(StudyView):
    class LoopSerializer(serializers.Serializer[Any]):
        automatic = serializers.BooleanField()

    @allow(Role.LEAD)
    @extend_schema(request=LoopSerializer, responses=LearningSerializer)
    def put(self, request: Request, study: str, target: str) -> Response:
        """Have a question retrain by itself, or only when someone asks."""
        question = self.question(target)
        set_automatic(question, parsed(self.LoopSerializer, request.data)["automatic"], self.user)
        return Response(LearningSerializer(learning(question, self.member)).data)


class LearningCurveView(StudyView):
    class CurveSerializer(serializers.Serializer[Any]):
        points = VersionSerializer(many=True, help_text="By the photos trained on, fewest first.")
        trend = serializers.ChoiceField(
            [trend.value for trend in Trend], help_text="Whether more labels still help."
        )
        baseline = VersionSerializer(allow_null=True, help_text="With about half the photos.")
        gain = ComparisonSerializer(
            allow_null=True, help_text="From the baseline to the last point, on validation."
        )

    @allow(*RESEARCHERS)
    @extend_schema(responses=CurveSerializer)
    def get(self, request: Request, study: str, target: str) -> Response:
        """Scores against the number of labels."""
        curve = learning_curve(find_subject(self.study, target))
        return Response(self.CurveSerializer(curve).data)


urlpatterns = [
    study_path("learning", LearningView),
    study_path("learning/<key:target>/loop", LoopView),
    study_path("learning/<key:target>/curve", LearningCurveView),
]
