"""A closer look at one model: against another, at its worst, and in readers' hands."""

from typing import Any

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from ml.dataset.manifest import Split
from server.api.answers import AnswerSerializer
from server.api.datasets import RESEARCHERS, AnswerField
from server.api.models import EstimateSerializer, OneModelView
from server.api.paging import PageQuery, page_of, page_response
from server.api.parsing import parsed
from server.api.views import allow, study_path
from server.registry.comparing import compare_versions
from server.registry.inspection import calibration, with_labels, worst_first
from server.registry.uptake import uptake


class HeldOutQuery(serializers.Serializer[Any]):
    split = serializers.ChoiceField(
        [Split.VALIDATION.value, Split.TEST.value],
        default=Split.VALIDATION.value,
        help_text="Changes made after a look at test patients make their score optimistic.",
    )


class ComparisonSerializer(serializers.Serializer[Any]):
    """Two models on the same patients. The difference is paired: second minus first."""

    metric = serializers.CharField()
    first = EstimateSerializer()
    second = EstimateSerializer()
    difference = EstimateSerializer()


class ModelComparisonView(OneModelView):
    class VersusSerializer(serializers.Serializer[Any]):
        """Null where under five patients were answered by both."""

        validation = ComparisonSerializer(allow_null=True)
        test = ComparisonSerializer(allow_null=True)

    @allow(*RESEARCHERS)
    @extend_schema(responses=VersusSerializer)
    def get(self, request: Request, study: str, model: int, other: int) -> Response:
        """This model (second) against another of the same question (first)."""
        first, second = self.study.models.get(pk=other), self.model
        splits = (Split.VALIDATION, Split.TEST)
        found = {split.value: compare_versions(first, second, split) for split in splits}
        return Response(self.VersusSerializer(found).data)


class WorstCaseSerializer(serializers.Serializer[Any]):
    photo = serializers.IntegerField(source="trial.item.photo_id")
    width = serializers.IntegerField(source="trial.item.photo.width")
    height = serializers.IntegerField(source="trial.item.photo.height")
    rating = serializers.FloatField(
        source="trial.rating", help_text="Dice, F1 of boxes, or the probability given to the label."
    )
    confidence = serializers.FloatField(source="trial.confidence")
    answer = AnswerSerializer(source="trial.answer", help_text="The model's.")
    final = AnswerField(source="label", help_text="The label in the model's dataset.")


class ModelWorstCasesView(OneModelView):
    class WorstQuery(HeldOutQuery, PageQuery):
        pass

    @allow(*RESEARCHERS)
    @extend_schema(parameters=[WorstQuery], responses=page_of(WorstCaseSerializer))
    def get(self, request: Request, study: str, model: int) -> Response:
        """Photos that it has not learned from, worst first. None that you may still read."""
        query, found = parsed(self.WorstQuery, request.query_params), self.model
        trials = worst_first(found, Split(query["split"]), self.member)
        return page_response(trials, query, WorstCaseSerializer, lambda t: with_labels(found, t))


class CalibrationBinSerializer(serializers.Serializer[Any]):
    confidence = serializers.FloatField(help_text="The mean, in a bin a tenth wide.")
    quality = serializers.FloatField(help_text="Accuracy of a choice, Dice, or F1 of boxes.")
    observed = EstimateSerializer(allow_null=True, help_text="That quality, with its interval.")
    photos = serializers.IntegerField()


class ModelCalibrationView(OneModelView):
    @allow(*RESEARCHERS)
    @extend_schema(parameters=[HeldOutQuery], responses=CalibrationBinSerializer(many=True))
    def get(self, request: Request, study: str, model: int) -> Response:
        """Confidence against quality, without the photos that you may still read."""
        split = Split(parsed(HeldOutQuery, request.query_params)["split"])
        bins = calibration(self.model, split, self.member)
        return Response(CalibrationBinSerializer(bins, many=True).data)


class ModelUptakeView(OneModelView):
    class UptakeSerializer(serializers.Serializer[Any]):
        shown = serializers.IntegerField(help_text="Readings made with its proposal in view.")
        accepted = EstimateSerializer(allow_null=True, help_text="The share left unchanged.")
        seconds_with = serializers.FloatField(allow_null=True)
        seconds_without = serializers.FloatField(allow_null=True)
        seconds_saved = EstimateSerializer(allow_null=True, help_text="For each reading.")

    @allow(*RESEARCHERS)
    @extend_schema(responses=UptakeSerializer)
    def get(self, request: Request, study: str, model: int) -> Response:
        """What readers made of its proposals, without the cases that you may still read."""
        return Response(self.UptakeSerializer(uptake(self.model, self.member)).data)


urlpatterns = [
    study_path("models/<int:model>/versus/<int:other>", ModelComparisonView),
    study_path("models/<int:model>/worst", ModelWorstCasesView),
    study_path("models/<int:model>/calibration", ModelCalibrationView),
    study_path("models/<int:model>/uptake", ModelUptakeView),
]
