"""The dashboard: agreement, reader quality, a second opinion and progress."""

from collections.abc import Callable
from functools import cached_property
from typing import Any

from django.http import HttpResponse
from django.utils.http import content_disposition_header
from django.utils.translation import get_language
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework import serializers
from rest_framework.request import Request

from ml.agreement.bootstrap import Figure
from server.api.imports import MessageField
from server.api.parsing import parsed, presented
from server.api.rendering import JSONRenderer
from server.api.views import StudyView, allow, study_path
from server.config.language import say
from server.labeling.dashboard.agreement import basis, question_agreement
from server.labeling.dashboard.likeliest import Method, export_likeliest
from server.labeling.dashboard.opinion import second_opinion
from server.labeling.dashboard.progress import study_progress
from server.labeling.dashboard.readers import reader_quality
from server.labeling.dashboard.scope import Scope, Subset
from server.labeling.dashboard.snapshots import Board
from server.labeling.dashboard.statistics import Statistic, flattened
from server.labeling.dashboard.table import paper_table
from server.labeling.models import Status
from server.studies.models import STAFF, Role

ROLES = (Role.LEAD, Role.ADJUDICATOR, Role.RESEARCHER)
_HIDDEN = "Photos left out of every figure because you may still read them."
_CSV = {(200, "text/csv"): OpenApiTypes.BINARY}

Fields = dict[str, serializers.Field[Any, Any, Any, Any]]


class AgreementFigureSerializer(serializers.Serializer[Any]):
    """A value with its 95% interval, or else the reason why there is none."""

    value = serializers.FloatField(allow_null=True)
    low = serializers.FloatField(allow_null=True)
    high = serializers.FloatField(allow_null=True)
    n = serializers.IntegerField(allow_null=True, help_text="Patients.")
    reason = MessageField(allow_null=True)

    def to_representation(self, instance: Figure) -> dict[str, Any]:
        return super().to_representation(flattened(instance))


class AgreementFiguresSerializer(serializers.Serializer[Any]):
    """Only the statistics that apply are present. Shares and percent agreement run from 0 to 1."""

    def get_fields(self) -> Fields:
        return {name.value: AgreementFigureSerializer(required=False) for name in Statistic}


class MeasuredSerializer(serializers.Serializer[Any]):
    photos = serializers.IntegerField(source="items")
    figures = AgreementFiguresSerializer()


class OptionAgreementSerializer(serializers.Serializer[Any]):
    option = serializers.CharField()
    figures = AgreementFiguresSerializer()


class PairAgreementSerializer(serializers.Serializer[Any]):
    readers = serializers.ListField(child=serializers.CharField())
    photos = serializers.IntegerField()
    figures = AgreementFiguresSerializer()


class AgreementBasisSerializer(serializers.Serializer[Any]):
    hidden = serializers.IntegerField(help_text=_HIDDEN)
    readings = serializers.IntegerField(help_text="Asked for regardless of other answers.")
    cannot_assess = serializers.IntegerField(help_text="Of those; treated as missing.")
    with_proposal = serializers.IntegerField(help_text="Of those; a proposal was in view.")
    accepted_proposal = serializers.IntegerField(help_text="Of those; the proposal unchanged.")
    imported = serializers.IntegerField(help_text="Of those.")
    left_out = serializers.IntegerField(help_text="Tie-breaking readings and re-reads.")
    notes = serializers.ListField(child=MessageField(), help_text="The same counts in words.")


class AgreementSerializer(serializers.Serializer[Any]):
    basis = AgreementBasisSerializer()
    overall = MeasuredSerializer(help_text="On the photos that two readers or more could assess.")
    options = OptionAgreementSerializer(many=True)
    pairs = PairAgreementSerializer(many=True)


class ReaderConfusionSerializer(serializers.Serializer[Any]):
    options = serializers.ListField(child=serializers.CharField())
    counts = serializers.ListField(
        child=serializers.ListField(child=serializers.IntegerField()),
        help_text="A row per final option, and a column per option that the reader gave.",
    )
    cannot_assess = serializers.ListField(
        child=serializers.IntegerField(), help_text="One more column."
    )


class DriftPeriodSerializer(serializers.Serializer[Any]):
    start = serializers.DateTimeField()
    end = serializers.DateTimeField()
    readings = serializers.IntegerField()
    agreement = AgreementFigureSerializer()


class ReaderQualitySerializer(serializers.Serializer[Any]):
    name = serializers.CharField()
    readings = serializers.IntegerField()
    cannot_assess = serializers.IntegerField()
    with_proposal = serializers.IntegerField()
    accepted_proposal = serializers.IntegerField()
    seconds = AgreementFigureSerializer(help_text="The median time per reading.")
    against_finals = MeasuredSerializer()
    confusion = ReaderConfusionSerializer(allow_null=True, help_text="For choices.")
    repeats = MeasuredSerializer(help_text="Hidden repeats against the reader's first answers.")
    references = MeasuredSerializer(help_text="Hidden reference photos against their labels.")
    drift = AgreementFigureSerializer(
        help_text="Agreement with others in the later half of the readings, less the earlier half."
    )
    periods = DriftPeriodSerializer(many=True)


class ReaderQualitiesSerializer(serializers.Serializer[Any]):
    hidden = serializers.IntegerField(help_text=_HIDDEN)
    readers = ReaderQualitySerializer(many=True)


class DoubtSerializer(serializers.Serializer[Any]):
    case = serializers.IntegerField()
    photo = serializers.IntegerField()
    final = serializers.CharField()
    final_probability = serializers.FloatField()
    likeliest = serializers.CharField()
    probability = serializers.FloatField()
    adjudicated = serializers.BooleanField()


class SecondOpinionSerializer(serializers.Serializer[Any]):
    checked = serializers.IntegerField(help_text="Final labels with two readings or more.")
    doubted = serializers.IntegerField()
    doubts = DoubtSerializer(many=True, help_text="The least likely finals first; 200 at most.")
    reason = MessageField(allow_null=True, help_text="Why there is no second opinion.")


class StatusCountsSerializer(serializers.Serializer[Any]):
    def get_fields(self) -> Fields:
        return {status: serializers.IntegerField() for status in Status.values}


class QuestionProgressSerializer(serializers.Serializer[Any]):
    question = serializers.CharField()
    total = serializers.IntegerField(help_text="Photos with consent: `statuses` plus `hidden`.")
    hidden = serializers.IntegerField(help_text=_HIDDEN)
    without_consent = serializers.IntegerField()
    withheld = serializers.IntegerField(help_text="Excluded, or awaiting a decision on a flag.")
    statuses = StatusCountsSerializer()
    readers = serializers.IntegerField(help_text="Members who answer this question.")
    readings = serializers.IntegerField()
    readings_saved = serializers.IntegerField(help_text="By early stopping.")
    readings_left = serializers.IntegerField(help_text="An estimate.")
    readings_per_day = serializers.FloatField(help_text="Over the last two weeks.")
    expected_finish = serializers.DateField(
        allow_null=True,
        help_text="Null when done, with few recent readings, or with hidden photos.",
    )
    stuck = serializers.IntegerField(help_text="Waiting, though all have read or skipped them.")
    warnings = serializers.ListField(child=MessageField())


class SubsetQuery(serializers.Serializer[Any]):
    subset = serializers.ChoiceField(
        [subset.value for subset in Subset],
        default=Subset.ALL.value,
        help_text="`sample`: only the random sample. `unaided`: no readings made with a proposal.",
    )


class MethodQuery(SubsetQuery):
    method = serializers.ChoiceField(
        [method.value for method in Method], default=Method.MAJORITY.value
    )


class SnapshotQuery(serializers.Serializer[Any]):
    snapshot = serializers.BooleanField(
        default=False,
        help_text="Take a large study's figures as they were last worked out, if they are kept.",
    )


AS_OF = "Glossa-As-Of"
_SNAPSHOT: list[Any] = [
    SnapshotQuery,
    OpenApiParameter(
        AS_OF,
        OpenApiTypes.DATETIME,
        OpenApiParameter.HEADER,
        description="Only with a snapshot: when it was made.",
        response=True,
    ),
]


def _download(table: bytes, name: str) -> HttpResponse:
    headers = {"Content-Disposition": content_disposition_header(True, name)}
    return HttpResponse(table, "text/csv; charset=utf-8", headers=headers)


class _DashboardView(StudyView):
    def figures(self, name: str, present: Callable[[], object]) -> HttpResponse:
        """What `present` gives, or its snapshot if that is asked for and there is one."""
        board = Board(self.study, self.member, f"{name} in {get_language()}")
        wants_snapshot = parsed(SnapshotQuery, self.request.query_params)["snapshot"]
        if wants_snapshot and (last := board.last()):
            headers = {AS_OF: last.made_at.isoformat()}
            return HttpResponse(last.figures, "application/json", headers=headers)
        text = board.present(lambda: JSONRenderer().render(present()).decode())
        return HttpResponse(text, "application/json")


class _QuestionView(_DashboardView):
    @cached_property
    def scope(self) -> Scope:
        subset = Subset(parsed(SubsetQuery, self.request.query_params)["subset"])
        return Scope(self.question(self.kwargs["question"]), self.member, subset)

    def figures(self, name: str, present: Callable[[], object]) -> HttpResponse:
        return super().figures(f"{name} of {self.scope.question.pk}, {self.scope.subset}", present)


class AgreementView(_QuestionView):
    @allow(*ROLES)
    @extend_schema(parameters=[SubsetQuery, *_SNAPSHOT], responses=AgreementSerializer)
    def get(self, request: Request, study: str, question: str) -> HttpResponse:
        """How well the readers agree: overall, per option and per pair."""
        return self.figures("agreement", self._present)

    def _present(self) -> object:
        found = question_agreement(self.scope)
        body = {
            "basis": basis(self.scope),
            "overall": found.overall,
            "options": [{"option": key, "figures": one} for key, one in found.options.items()],
            "pairs": [
                {"readers": readers, "photos": pair.items, "figures": pair.figures}
                for readers, pair in found.pairs.items()
            ],
        }
        return presented(AgreementSerializer, body)


class AgreementTableView(_QuestionView):
    @allow(*ROLES)
    @extend_schema(parameters=[SubsetQuery], responses=_CSV)
    def get(self, request: Request, study: str, question: str) -> HttpResponse:
        """The same figures as a CSV file for a paper."""
        table = paper_table(question_agreement(self.scope), basis(self.scope).notes(), say)
        return _download(table, f"{study}-{question}-agreement.csv")


class LikeliestAnswersView(_QuestionView):
    @allow(Role.LEAD, Role.RESEARCHER)
    @extend_schema(parameters=[MethodQuery], responses=_CSV)
    def get(self, request: Request, study: str, question: str) -> HttpResponse:
        """A choice's likeliest answers as a CSV file of item, answer and confidence.

        The header `Glossa-Left-Out` counts the photos left out for lack of consent to share.
        """
        method = Method(parsed(MethodQuery, request.query_params)["method"])
        answers = export_likeliest(self.scope, method)
        response = _download(answers.table(), f"{study}-{question}-{method}.csv")
        response["Glossa-Left-Out"] = answers.without_consent
        return response


class ReaderQualityView(_QuestionView):
    @allow(*ROLES)
    @extend_schema(parameters=[SubsetQuery, *_SNAPSHOT], responses=ReaderQualitiesSerializer)
    def get(self, request: Request, study: str, question: str) -> HttpResponse:
        """Each reader's confusion table, pace, drift and hidden checks."""
        return self.figures("readers", self._present)

    def _present(self) -> object:
        body = {"hidden": self.scope.hidden(), "readers": reader_quality(self.scope)}
        return presented(ReaderQualitiesSerializer, body)


class SecondOpinionView(_QuestionView):
    @allow(*ROLES)
    @extend_schema(parameters=[SubsetQuery, *_SNAPSHOT], responses=SecondOpinionSerializer)
    def get(self, request: Request, study: str, question: str) -> HttpResponse:
        """Final labels that Dawid-Skene finds unlikely, given each reader's habits."""
        return self.figures("second opinion", self._present)

    def _present(self) -> object:
        return presented(SecondOpinionSerializer, second_opinion(self.scope))


class ProgressView(_DashboardView):
    @allow(*STAFF)
    @extend_schema(parameters=_SNAPSHOT, responses=QuestionProgressSerializer(many=True))
    def get(self, request: Request, study: str) -> HttpResponse:
        """How far each question has come."""
        return self.figures("progress", self._present)

    def _present(self) -> object:
        found = study_progress(self.study, self.member)
        return [presented(QuestionProgressSerializer, one) for one in found]


_AGREEMENT = "questions/<key:question>/agreement"

urlpatterns = [
    study_path("progress", ProgressView),
    study_path(_AGREEMENT, AgreementView),
    study_path(f"{_AGREEMENT}/table", AgreementTableView),
    study_path(f"{_AGREEMENT}/answers", LikeliestAnswersView),
    study_path(f"{_AGREEMENT}/readers", ReaderQualityView),
    study_path(f"{_AGREEMENT}/second-opinion", SecondOpinionView),
]
