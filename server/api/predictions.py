"""The live model on photos from outside, and scores on the test patients."""

from typing import Any

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from ml.progress import Silent
from server.api.datasets import RESEARCHERS, AnswerField, TargetQuery, of_target
from server.api.imports import (
    MessageField,
    UploadSerializer,
    UploadView,
    uploaded_source,
    uploaded_sources,
)
from server.api.jobs import JobSerializer
from server.api.models import NoticeField, ScoresSerializer
from server.api.paging import page_of, page_response
from server.api.parsing import parsed
from server.api.views import StudyView, allow, study_path
from server.config.language import say
from server.datasets.moves import score_cautions
from server.datasets.targets import find_subject
from server.exchange.outside_results import score_outside
from server.exchange.predicting import predict_files
from server.registry.live import require_live
from server.registry.models import Scoring
from server.registry.overview import check_may_run
from server.registry.scoring import request_scoring

MOST_PHOTOS = 100


class PredictionSerializer(serializers.Serializer[Any]):
    answer = AnswerField()
    confidence = serializers.FloatField()
    box_confidences = serializers.ListField(child=serializers.FloatField())
    probabilities = serializers.DictField(child=serializers.FloatField())


class PredictedSerializer(serializers.Serializer[Any]):
    photo = serializers.CharField()
    prediction = PredictionSerializer(allow_null=True)
    fault = MessageField(allow_null=True, help_text="Why there is no prediction.")


class PredictionsView(UploadView):
    class PhotosToPredictSerializer(UploadSerializer):
        target = serializers.CharField()
        patients = serializers.FileField(required=False, help_text="A table of their attributes.")

    class PredictionsSerializer(serializers.Serializer[Any]):
        model = serializers.IntegerField()
        results = PredictedSerializer(many=True)
        notice = NoticeField()

    @allow(*RESEARCHERS)
    @extend_schema(request=PhotosToPredictSerializer, responses=PredictionsSerializer)
    def post(self, request: Request, study: str) -> Response:
        """The live model's answers for up to 100 photos. Nothing is stored."""
        form = self.form(self.PhotosToPredictSerializer)
        subject = find_subject(self.study, form["target"])
        check_may_run(subject, self.member)
        model = require_live(subject)
        table = uploaded_source(form["patients"]) if "patients" in form else None
        results = list(
            predict_files(model, uploaded_sources(form), table, Silent(), most=MOST_PHOTOS)
        )
        return Response(self.PredictionsSerializer({"model": model.pk, "results": results}).data)


class ScoringSerializer(ScoresSerializer):
    id = serializers.IntegerField()
    target = serializers.CharField(source="dataset.target")
    model = serializers.IntegerField(
        source="model_id", allow_null=True, help_text="Null for predictions from outside."
    )
    version = serializers.IntegerField(source="model.version", allow_null=True)
    site = serializers.CharField(allow_blank=True, help_text="Empty for all test patients.")
    dataset = serializers.IntegerField(source="dataset_id")
    fingerprint = serializers.CharField(source="dataset.fingerprint")
    photos = serializers.IntegerField()
    created_by = serializers.CharField(source="created_by.username", allow_null=True)
    created_at = serializers.DateTimeField()
    cautions = serializers.SerializerMethodField(help_text="What has put it in doubt since.")
    notice = NoticeField()

    def get_cautions(self, scoring: Scoring) -> list[str]:
        return [say(caution) for caution in score_cautions(scoring.dataset, scoring.site)]


class WhatToScoreSerializer(serializers.Serializer[Any]):
    target = serializers.CharField()
    site = serializers.CharField(default="", allow_blank=True, help_text="Only its test patients.")


class ScoringsView(StudyView):
    @allow(*RESEARCHERS)
    @extend_schema(parameters=[TargetQuery], responses=page_of(ScoringSerializer))
    def get(self, request: Request, study: str) -> Response:
        """Every scoring that was asked for, newest first."""
        query = parsed(TargetQuery, request.query_params)
        rows = Scoring.objects.filter(dataset__study=self.study)
        loaded = rows.select_related("dataset", "model", "created_by")
        found = of_target(loaded, query, "dataset__target")
        return page_response(found, query, ScoringSerializer)

    @allow(*RESEARCHERS)
    @extend_schema(request=WhatToScoreSerializer, responses={202: JobSerializer})
    def post(self, request: Request, study: str) -> Response:
        """Score the live model on today's test patients. The job's result has `scoring`."""
        asked = parsed(WhatToScoreSerializer, request.data)
        job = request_scoring(find_subject(self.study, asked["target"]), asked["site"], self.user)
        return Response(JobSerializer(job).data, 202)


class ScoringView(StudyView):
    @allow(*RESEARCHERS)
    @extend_schema(responses=ScoringSerializer)
    def get(self, request: Request, study: str, scoring: int) -> Response:
        found = Scoring.objects.get(dataset__study=self.study, pk=scoring)
        return Response(ScoringSerializer(found).data)


class OutsideScoringView(UploadView):
    class OutsideResultsSerializer(UploadSerializer, WhatToScoreSerializer):
        pass

    @allow(*RESEARCHERS)
    @extend_schema(request=OutsideResultsSerializer, responses={201: ScoringSerializer})
    def post(self, request: Request, study: str) -> Response:
        """Score your own predictions for the test patients, as `glossa predict` lays them out."""
        form = self.form(self.OutsideResultsSerializer)
        subject = find_subject(self.study, form["target"])
        scoring = score_outside(subject, form["site"], uploaded_sources(form), self.member)
        return Response(ScoringSerializer(scoring).data, 201)


urlpatterns = [
    study_path("predictions", PredictionsView),
    study_path("scorings", ScoringsView),
    study_path("scorings/outside", OutsideScoringView),
    study_path("scorings/<int:scoring>", ScoringView),
]
