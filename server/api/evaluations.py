"""Runs of protocols: starting and following them, and their reports."""

from typing import Any

from django.db.models import QuerySet
from django.http import HttpResponse, StreamingHttpResponse
from django.utils.http import content_disposition_header
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework import serializers, status
from rest_framework.request import Request
from rest_framework.response import Response

from server.api.datasets import RESEARCHERS
from server.api.imports import MessageField
from server.api.jobs import JobSerializer
from server.api.languages import LanguageQuery, in_language
from server.api.model_insight import ComparisonSerializer
from server.api.models import EstimateSerializer
from server.api.paging import PageQuery, page_of, page_response
from server.api.parsing import parsed
from server.api.protocols import BUDGETS, RunOrderSerializer, order_of
from server.api.views import StudyView, allow, study_path
from server.config.language import say
from server.config.policy import HEADER, REPORT_POLICY
from server.evaluations import runs
from server.evaluations.blinding import check_unblinded
from server.evaluations.comparing import compare
from server.evaluations.models import Run
from server.evaluations.overview import Overview, UnitState, overview, unit_rows, units_by_interest
from server.evaluations.reports import Copy, cautions
from server.exchange.exporting import zipped

HTML, ZIP = (200, "text/html"), (200, "application/zip")


class ArmSerializer(serializers.Serializer[Any]):
    key = serializers.CharField()
    name = serializers.CharField()
    metrics = serializers.DictField(child=EstimateSerializer())


class RunSummarySerializer(serializers.Serializer[Any]):
    """The heart of report.json."""

    patients = serializers.IntegerField()
    photos = serializers.IntegerField()
    metrics = serializers.ListField(child=serializers.CharField(), help_text="The first ranks.")
    metric_names = serializers.DictField(child=serializers.CharField())
    arms = ArmSerializer(many=True, help_text="On the patients that each fold held out.")
    winner = serializers.CharField(allow_null=True, help_text="An arm's key.")
    test = ArmSerializer(allow_null=True, help_text="The winner, on the test patients.")
    devices = serializers.ListField(child=serializers.CharField())
    versions = serializers.ListField(child=serializers.CharField())
    cpu_seconds = serializers.FloatField()


class RunStandingSerializer(serializers.Serializer[Any]):
    units = serializers.IntegerField()
    finished = serializers.IntegerField()
    running = serializers.IntegerField()
    diverged = serializers.IntegerField()
    progress = serializers.FloatField(help_text="From 0 to 1.")
    seconds_worked = serializers.FloatField(help_text="On finished units, by all workers together.")
    seconds_left = serializers.FloatField(allow_null=True, help_text="At the pace so far.")


class RunSerializer(serializers.Serializer[Any]):
    id = serializers.IntegerField(source="run.pk")
    protocol = serializers.CharField(source="run.protocol")
    title = MessageField(source="run.title")
    use = serializers.DictField(source="run.use", child=serializers.CharField())
    budget = serializers.ChoiceField(BUDGETS, source="run.budget")
    seed = serializers.IntegerField(source="run.seed")
    dataset = serializers.IntegerField(source="run.dataset_id")
    target = serializers.CharField(source="run.dataset.target")
    fingerprint = serializers.CharField(source="run.dataset.fingerprint")
    withdrawn_photos = serializers.IntegerField(source="run.dataset.withdrawn_photos")
    mask_model = serializers.IntegerField(
        source="run.masked_by_id", allow_null=True, help_text="Its masks stand in for missing ones."
    )
    repeats = serializers.IntegerField(source="run.repeats_id", allow_null=True)
    created_by = serializers.CharField(source="run.created_by.username", allow_null=True)
    created_at = serializers.DateTimeField(source="run.created_at")
    finished_at = serializers.DateTimeField(source="run.finished_at", allow_null=True)
    job = JobSerializer(help_text="Its state is the run's.")
    standing = RunStandingSerializer()
    hidden = MessageField(allow_null=True, help_text="Why you get no results, if you do not.")
    summary = RunSummarySerializer(allow_null=True)


class RunDetailSerializer(RunSerializer):
    cautions = serializers.SerializerMethodField()

    def get_cautions(self, shown: Overview) -> list[str]:
        return list(map(say, cautions(shown.run)))


class RunUnitSerializer(serializers.Serializer[Any]):
    name = serializers.CharField()
    title = serializers.CharField()
    state = serializers.ChoiceField([state.value for state in UnitState])
    progress = serializers.FloatField()
    curves = serializers.DictField(
        child=serializers.ListField(child=serializers.ListField(child=serializers.FloatField())),
        allow_null=True,
        help_text="By name, as [step, loss] pairs.",
    )


class RunResource(StudyView):
    @property
    def runs(self) -> QuerySet[Run]:
        return self.study.runs.select_related("dataset", "created_by").order_by("-pk")

    def show(self, run: Run, status: int = 200) -> Response:
        return Response(RunDetailSerializer(overview(run, self.member)).data, status)


class RunsView(RunResource):
    class RunQuery(PageQuery):
        protocol = serializers.CharField(required=False)

    @allow(*RESEARCHERS)
    @extend_schema(parameters=[RunQuery], responses=page_of(RunSerializer))
    def get(self, request: Request, study: str) -> Response:
        """Newest first."""
        query = parsed(self.RunQuery, request.query_params)
        found = self.runs.filter(protocol=query["protocol"]) if "protocol" in query else self.runs
        return page_response(
            found, query, RunSerializer, lambda page: [overview(run, self.member) for run in page]
        )

    @allow(*RESEARCHERS)
    @extend_schema(request=RunOrderSerializer, responses={202: RunDetailSerializer})
    def post(self, request: Request, study: str) -> Response:
        """Start a run. If the very same one was begun and has not finished, that one goes on."""
        run = runs.start(self.study, order_of(self.study, request), self.member)
        return self.show(run, status.HTTP_202_ACCEPTED)


class RunView(RunResource):
    @allow(*RESEARCHERS)
    @extend_schema(responses=RunDetailSerializer)
    def get(self, request: Request, study: str, run: int) -> Response:
        return self.show(self.runs.get(pk=run))


class RunUnitsView(RunResource):
    class UnitQuery(PageQuery):
        curves = serializers.BooleanField(default=False, help_text="Only those with loss curves.")

    @allow(*RESEARCHERS)
    @extend_schema(parameters=[UnitQuery], responses=page_of(RunUnitSerializer))
    def get(self, request: Request, study: str, run: int) -> Response:
        """Its units of work: those under way, then the last to finish, then those that wait."""
        found, query = self.runs.get(pk=run), parsed(self.UnitQuery, request.query_params)
        check_unblinded(self.member, runs.questions_of(found))
        rows = units_by_interest(found)
        rows = rows.filter(curves__isnull=False) if query["curves"] else rows
        return page_response(rows, query, RunUnitSerializer, lambda page: unit_rows(found, page))


class RunCancelView(RunResource):
    @allow(*RESEARCHERS)
    @extend_schema(request=None, responses=RunDetailSerializer)
    def post(self, request: Request, study: str, run: int) -> Response:
        """Stop it on every worker. Its finished units are kept."""
        runs.cancel(found := self.runs.get(pk=run), self.user)
        return self.show(found)


class RunResumeView(RunResource):
    @allow(*RESEARCHERS)
    @extend_schema(request=None, responses={202: RunDetailSerializer})
    def post(self, request: Request, study: str, run: int) -> Response:
        """Go on from the finished units of a run that failed or was canceled."""
        runs.resume(found := self.runs.get(pk=run), self.user)
        return self.show(found, status.HTTP_202_ACCEPTED)


class RunAgainView(RunResource):
    @allow(*RESEARCHERS)
    @extend_schema(request=None, responses={202: RunDetailSerializer})
    def post(self, request: Request, study: str, run: int) -> Response:
        """Start a new run with the same dataset, inputs, masks, budget and seed."""
        return self.show(runs.repeat(self.runs.get(pk=run), self.user), status.HTTP_202_ACCEPTED)


class RunVersusView(RunResource):
    class RunPairingSerializer(serializers.Serializer[Any]):
        name = serializers.CharField()
        comparison = ComparisonSerializer()

    @allow(*RESEARCHERS)
    @extend_schema(responses=RunPairingSerializer(many=True))
    def get(self, request: Request, study: str, run: int, later: int) -> Response:
        """Each method of two runs on the photos that both held out. `later` is the second."""
        pairings = compare(self.runs.get(pk=run), self.runs.get(pk=later), self.member)
        return Response(self.RunPairingSerializer(pairings, many=True).data)


class RunPageView(RunResource):
    @allow(*RESEARCHERS)
    @extend_schema(parameters=[LanguageQuery], responses={HTML: OpenApiTypes.BINARY})
    def get(self, request: Request, study: str, run: int) -> HttpResponse:
        """The report for a frame of the browser app, with the pictures that you may look at."""
        headers = {HEADER: REPORT_POLICY, "X-Frame-Options": "SAMEORIGIN"}
        with in_language(request):
            page = Copy(self.runs.get(pk=run), self.member).page_on_screen()
        return HttpResponse(page, headers=headers)


class RunReportView(RunResource):
    @allow(*RESEARCHERS)
    @extend_schema(parameters=[LanguageQuery], responses={HTML: OpenApiTypes.BINARY})
    def get(self, request: Request, study: str, run: int) -> HttpResponse:
        """Download the report as one page. It has pictures of those who consent to sharing."""
        found = self.runs.get(pk=run)
        with in_language(request):
            page = Copy(found, self.member).page_to_keep()
        return HttpResponse(page, headers=_attachment(found, "html"))


class RunFilesView(RunResource):
    @allow(*RESEARCHERS)
    @extend_schema(parameters=[LanguageQuery], responses={ZIP: OpenApiTypes.BINARY})
    def get(self, request: Request, study: str, run: int) -> StreamingHttpResponse:
        """Download that page with report.json, tables as CSV, and figures as SVG and PNG."""
        found = self.runs.get(pk=run)
        with in_language(request):
            files = Copy(found, self.member).files()
        headers = _attachment(found, "zip")
        return StreamingHttpResponse(zipped(files), content_type=ZIP[1], headers=headers)


def _attachment(run: Run, suffix: str) -> dict[str, Any]:
    name = f"{run.study.key}-{run.protocol}-run-{run.pk}.{suffix}"
    return {"Content-Disposition": content_disposition_header(True, name)}


urlpatterns = [
    study_path("runs", RunsView),
    study_path("runs/<int:run>", RunView),
    study_path("runs/<int:run>/units", RunUnitsView),
    study_path("runs/<int:run>/cancel", RunCancelView),
    study_path("runs/<int:run>/resume", RunResumeView),
    study_path("runs/<int:run>/again", RunAgainView),
    study_path("runs/<int:run>/versus/<int:later>", RunVersusView),
    study_path("runs/<int:run>/page", RunPageView),
    study_path("runs/<int:run>/report", RunReportView),
    study_path("runs/<int:run>/files", RunFilesView),
]
