"""Simulations of what the order of reading is worth."""

from typing import Any

from django.db.models import QuerySet
from django.http import HttpResponse
from django.utils.http import content_disposition_header
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework import serializers, status
from rest_framework.request import Request
from rest_framework.response import Response

from ml.selection.curves import LABELS, SEEDS, Plan, Strategy
from server.api.datasets import RESEARCHERS
from server.api.jobs import JobSerializer
from server.api.languages import LanguageQuery, in_language
from server.api.models import EstimateSerializer
from server.api.paging import PageQuery, page_of, page_response
from server.api.parsing import parsed
from server.api.views import StudyView, allow, study_path
from server.config.policy import HEADER, REPORT_POLICY
from server.registry.runs import LARGEST_SEED
from server.selection.models import Simulation
from server.selection.simulations import as_data, as_html, as_plot, request_simulation
from server.studies.studies import find_question

DEFAULT = Plan()


class SimulationPlanSerializer(serializers.Serializer[Any]):
    seeds = serializers.IntegerField(min_value=SEEDS[0], max_value=SEEDS[-1], default=DEFAULT.seeds)
    labels = serializers.IntegerField(
        min_value=LABELS[0], max_value=LABELS[-1], default=DEFAULT.labels, help_text="At most."
    )
    first_seed = serializers.IntegerField(min_value=0, max_value=LARGEST_SEED, default=0)


class StrategyCurveSerializer(serializers.Serializer[Any]):
    strategy = serializers.ChoiceField([strategy.value for strategy in Strategy])
    scores = EstimateSerializer(many=True, help_text="One for each of `labels`.")
    gain = EstimateSerializer(help_text="The lead over random order, averaged along the curve.")
    at_half = EstimateSerializer(help_text="At `half`, less random order with all the labels.")
    labels_to_match = serializers.IntegerField(
        allow_null=True, help_text="Where it first reaches random order's last score."
    )


class SimulationSerializer(serializers.Serializer[Any]):
    """The same object as report.json."""

    id = serializers.IntegerField()
    question = serializers.CharField()
    metric = serializers.CharField(help_text="accuracy, or patch_dice for masks and boxes.")
    finding = serializers.CharField()
    method = serializers.ListField(child=serializers.CharField())
    plan = SimulationPlanSerializer()
    photos = serializers.IntegerField()
    patients = serializers.IntegerField()
    labels = serializers.ListField(child=serializers.IntegerField())
    half = serializers.IntegerField()
    curves = StrategyCurveSerializer(many=True)
    trace = serializers.DictField(child=serializers.CharField())
    notice = serializers.CharField()


class SimulationResource(StudyView):
    @property
    def simulations(self) -> QuerySet[Simulation]:
        own = Simulation.objects.filter(question__study=self.study)
        return own.select_related("question__study", "dataset").order_by("-pk")


class SimulationsView(SimulationResource):
    class SimulationQuery(PageQuery):
        question = serializers.CharField(required=False)

    class NewSimulationSerializer(SimulationPlanSerializer):
        question = serializers.CharField()

    @allow(*RESEARCHERS)
    @extend_schema(parameters=[SimulationQuery], responses=page_of(SimulationSerializer))
    def get(self, request: Request, study: str) -> Response:
        """Newest first."""
        query = parsed(self.SimulationQuery, request.query_params)
        found = self.simulations
        if "question" in query:
            found = found.filter(question__key=query["question"])
        return page_response(found, query, SimulationSerializer, lambda page: map(as_data, page))

    @allow(*RESEARCHERS)
    @extend_schema(request=NewSimulationSerializer, responses={202: JobSerializer})
    def post(self, request: Request, study: str) -> Response:
        """Compare reading orders on a question's labels. The job's result names the simulation."""
        given = parsed(self.NewSimulationSerializer, request.data)
        question = find_question(self.study, given.pop("question"))
        job = request_simulation(question, Plan(**given), self.user)
        return Response(JobSerializer(job).data, status.HTTP_202_ACCEPTED)


class SimulationView(SimulationResource):
    @allow(*RESEARCHERS)
    @extend_schema(responses=SimulationSerializer)
    def get(self, request: Request, study: str, simulation: int) -> Response:
        return Response(SimulationSerializer(as_data(self.simulations.get(pk=simulation))).data)


class SimulationReportView(SimulationResource):
    @allow(*RESEARCHERS)
    @extend_schema(parameters=[LanguageQuery], responses={(200, "text/html"): OpenApiTypes.BINARY})
    def get(self, request: Request, study: str, simulation: int) -> HttpResponse:
        """Download the report, one page with its plot."""
        found = self.simulations.get(pk=simulation)
        name = f"{self.study.key}-{found.question.key}-simulation-{found.pk}.html"
        headers = {"Content-Disposition": content_disposition_header(True, name)}
        with in_language(request):
            return HttpResponse(as_html(found), headers=headers)


class SimulationPlotView(SimulationResource):
    @allow(*RESEARCHERS)
    @extend_schema(
        parameters=[LanguageQuery], responses={(200, "image/svg+xml"): OpenApiTypes.BINARY}
    )
    def get(self, request: Request, study: str, simulation: int) -> HttpResponse:
        found = self.simulations.get(pk=simulation)
        with in_language(request):
            plot = as_plot(found)
        return HttpResponse(plot, content_type="image/svg+xml", headers={HEADER: REPORT_POLICY})


urlpatterns = [
    study_path("simulations", SimulationsView),
    study_path("simulations/<int:simulation>", SimulationView),
    study_path("simulations/<int:simulation>/report", SimulationReportView),
    study_path("simulations/<int:simulation>/plot", SimulationPlotView),
]
