"""Learning from a study's photos without labels."""

from typing import Any

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from ml.recipes.contract import Budget
from server.api.datasets import RESEARCHERS
from server.api.imports import MessageField
from server.api.jobs import JobSerializer
from server.api.models import TraceSerializer
from server.api.paging import PageQuery, page_of, page_response
from server.api.parsing import parsed
from server.api.views import StudyView, allow, study_path
from server.registry.pretraining import readiness, request_pretraining
from server.registry.runs import LARGEST_SEED


class PretrainingSerializer(serializers.Serializer[Any]):
    id = serializers.IntegerField()
    photos = serializers.IntegerField(source="dataset.photos")
    patients = serializers.IntegerField()
    lapsed = serializers.BooleanField(
        source="has_lapsed", help_text="One of its patients has lost consent, so it is not used."
    )
    models = serializers.IntegerField(source="models.count", help_text="That started from it.")
    trace = TraceSerializer()
    settings = serializers.DictField(source="trace.settings")
    curve = serializers.ListField(
        child=serializers.FloatField(), help_text="The mean loss of every ten steps."
    )
    created_by = serializers.CharField(source="created_by.username", allow_null=True)
    created_at = serializers.DateTimeField()


class PretrainingReadinessSerializer(serializers.Serializer[Any]):
    photos = serializers.IntegerField(help_text="With consent to train, and not of test patients.")
    obstacle = MessageField(allow_null=True, help_text="Why no run can start.")
    job = JobSerializer(allow_null=True, help_text="The run that is under way.")
    latest = PretrainingSerializer(
        allow_null=True, help_text="The one that training tries, or else the last to have lapsed."
    )


class PretrainingOrderSerializer(serializers.Serializer[Any]):
    budget = serializers.ChoiceField([b.value for b in Budget], default=Budget.STANDARD.value)
    seed = serializers.IntegerField(min_value=0, max_value=LARGEST_SEED, default=0)


class PretrainingsView(StudyView):
    @allow(*RESEARCHERS)
    @extend_schema(parameters=[PageQuery], responses=page_of(PretrainingSerializer))
    def get(self, request: Request, study: str) -> Response:
        """The study's pretrainings, newest first."""
        found = self.study.pretrainings.select_related("dataset", "created_by").order_by("-id")
        return page_response(found, parsed(PageQuery, request.query_params), PretrainingSerializer)

    @allow(*RESEARCHERS)
    @extend_schema(request=PretrainingOrderSerializer, responses={202: JobSerializer})
    def post(self, request: Request, study: str) -> Response:
        """Pretrain on the photos that may be trained on. The job's result has `pretraining`."""
        order = parsed(PretrainingOrderSerializer, request.data)
        job = request_pretraining(self.study, Budget(order["budget"]), order["seed"], self.user)
        return Response(JobSerializer(job).data, 202)


class PretrainingReadinessView(StudyView):
    @allow(*RESEARCHERS)
    @extend_schema(responses=PretrainingReadinessSerializer)
    def get(self, request: Request, study: str) -> Response:
        """Whether the study can pretrain, the run under way, and the pretraining in use."""
        return Response(PretrainingReadinessSerializer(readiness(self.study)).data)


urlpatterns = [
    study_path("pretrainings", PretrainingsView),
    study_path("pretrainings/readiness", PretrainingReadinessView),
]
