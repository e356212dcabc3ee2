"""Cases: their record, adjudicating them, revealing them and marking them."""

from functools import partial
from typing import Any

from drf_spectacular.utils import extend_schema, extend_schema_field
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from server.api.answers import AnswerSerializer, ProposalSerializer
from server.api.paging import PageQuery, filters_of, page_of, page_response
from server.api.parsing import LARGEST_ID, parsed
from server.api.views import StudyView, allow, study_path
from server.labeling import browsing
from server.labeling.adjudication import Ruling, adjudicate
from server.labeling.blinding import reveal
from server.labeling.marks import mark
from server.labeling.models import Adjudication, Case, Reading, Seat, Status
from server.patients.models import Purpose
from server.studies.models import STAFF, Role

_POINT = {"type": "array", "items": {"type": "number"}, "minItems": 2, "maxItems": 2}


@extend_schema_field({"type": "array", "items": {"type": "array", "items": _POINT}})
class SketchField(serializers.JSONField):
    pass


class RowSerializer(serializers.Serializer[Any]):
    """Describes a dataclass that has these very fields, and leaves it to the renderer."""

    def to_representation(self, instance: Any) -> Any:
        return instance


class CaseSerializer(RowSerializer):
    """One question on one photo. While one may still read it, it is hidden and has no status."""

    id = serializers.IntegerField()
    photo = serializers.IntegerField()
    question = serializers.CharField()
    hidden = serializers.BooleanField()
    status = serializers.ChoiceField(Status.values, allow_null=True)
    choice = serializers.CharField(allow_null=True, allow_blank=True)
    sketch = SketchField(
        allow_null=True,
        help_text="The final mask or boxes as rough polygons, in photo pixels.",
    )
    imported = serializers.BooleanField()
    sampled = serializers.BooleanField()
    reference = serializers.BooleanField()
    example = serializers.BooleanField()


class ReadingSerializer(serializers.Serializer[Reading]):
    id = serializers.IntegerField()
    reader = serializers.CharField(source="seat.reader.username")
    round = serializers.IntegerField(source="seat.round")
    kind = serializers.ChoiceField(Seat.Kind.values, source="seat.kind")
    revision = serializers.IntegerField()
    current = serializers.SerializerMethodField(help_text="False once it was corrected.")
    votes = serializers.SerializerMethodField(help_text="It holds one of its round's seats.")
    answer = AnswerSerializer()
    seconds = serializers.FloatField(allow_null=True)
    imported = serializers.BooleanField()
    saw_proposal = serializers.SerializerMethodField()
    accepted = serializers.BooleanField(help_text="It is the proposal, unchanged.")
    created_at = serializers.DateTimeField()

    def get_current(self, reading: Reading) -> bool:
        return reading.revision == reading.seat.revision

    def get_votes(self, reading: Reading) -> bool:
        return self.get_current(reading) and reading.seat.number is not None

    def get_saw_proposal(self, reading: Reading) -> bool:
        return reading.proposal_id is not None


class AdjudicationSerializer(serializers.Serializer[Any]):
    id = serializers.IntegerField()
    round = serializers.IntegerField()
    action = serializers.ChoiceField(Adjudication.Action.values)
    by = serializers.CharField(source="by.username", allow_null=True)
    imported = serializers.BooleanField()
    picked = serializers.IntegerField(source="picked_id", allow_null=True)
    answer = AnswerSerializer(allow_null=True)
    comment = serializers.CharField(allow_blank=True)
    created_at = serializers.DateTimeField()


class CaseFileSerializer(serializers.Serializer[Any]):
    case = CaseSerializer()
    width = serializers.IntegerField(source="photo.width")
    height = serializers.IntegerField(source="photo.height")
    round = serializers.IntegerField(allow_null=True)
    version = serializers.IntegerField(allow_null=True, help_text="Send it with a ruling.")
    answer = AnswerSerializer(
        allow_null=True,
        help_text="The final label; else what awaits review; else a start for settling a dispute.",
    )
    proposal = ProposalSerializer(allow_null=True)
    readings = ReadingSerializer(many=True)
    adjudications = AdjudicationSerializer(many=True)


class CasesView(StudyView):
    class CaseQuery(PageQuery):
        question = serializers.CharField(required=False)
        status = serializers.ListField(child=serializers.ChoiceField(Status.values), required=False)
        marked = serializers.ChoiceField(["sampled", "reference", "example"], required=False)
        stuck = serializers.BooleanField(
            required=False, help_text="Only those that wait, though all have read or skipped them."
        )
        after = serializers.IntegerField(
            required=False, min_value=1, max_value=LARGEST_ID, help_text="A case's id."
        )
        before = serializers.IntegerField(
            required=False,
            min_value=1,
            max_value=LARGEST_ID,
            help_text="A case's id. The list is then newest first.",
        )

    @allow(*STAFF)
    @extend_schema(parameters=[CaseQuery], responses=page_of(CaseSerializer))
    def get(self, request: Request, study: str) -> Response:
        """The cases that are not hidden, oldest first. `status=disputed` lists the disputes."""
        query = parsed(self.CaseQuery, request.query_params)
        found = browsing.case_ids(self.member, **filters_of(query))
        return page_response(found, query, CaseSerializer, partial(browsing.case_rows, self.member))


class CaseResource(StudyView):
    def own(self, case: int) -> int:
        return self.study.cases.consented_to(Purpose.LABEL).get(pk=case).pk

    def show(self, case: int) -> Response:
        return Response(CaseFileSerializer(browsing.case_file(self.member, case)).data)


class CaseView(CaseResource):
    @allow(*STAFF)
    @extend_schema(responses=CaseFileSerializer)
    def get(self, request: Request, study: str, case: int) -> Response:
        """All readings and rulings of a case."""
        return self.show(case)


class RulingView(CaseResource):
    class RulingSerializer(serializers.Serializer[Any]):
        action = serializers.ChoiceField(Adjudication.Action.values)
        reading = serializers.IntegerField(required=False, help_text="For `pick`.")
        answer = AnswerSerializer(required=False, help_text="For `edit`.")
        comment = serializers.CharField(
            max_length=2000,
            allow_blank=True,
            required=False,
            help_text="Needed to exclude, and to send back. Readers see it when it is sent back.",
        )
        version = serializers.IntegerField(
            required=False, help_text="The case's, as it was seen. 409 if it has changed since."
        )

    @allow(Role.ADJUDICATOR)
    @extend_schema(request=RulingSerializer, responses=CaseFileSerializer)
    def post(self, request: Request, study: str, case: int) -> Response:
        """Settle a case, or send it back for a new round."""
        ruling = Ruling(**parsed(self.RulingSerializer, request.data))
        adjudicate(self.member, self.own(case), ruling)
        return self.show(case)


class CaseRevealView(CaseResource):
    @allow(*STAFF)
    @extend_schema(request=None, responses=CaseFileSerializer)
    def post(self, request: Request, study: str, case: int) -> Response:
        """See a hidden case. One can then no longer read or correct it."""
        reveal(self.member, Case.objects.filter(pk=self.own(case)))
        return self.show(case)


class MarksView(CaseResource):
    class MarksSerializer(serializers.Serializer[Any]):
        reference = serializers.BooleanField(help_text="Slip it to readers as a hidden check.")
        example = serializers.BooleanField(help_text="Show it to readers, with its final label.")

    @allow(Role.LEAD)
    @extend_schema(request=MarksSerializer, responses=CaseFileSerializer)
    def put(self, request: Request, study: str, case: int) -> Response:
        mark(self.member, self.own(case), **parsed(self.MarksSerializer, request.data))
        return self.show(case)


urlpatterns = [
    study_path("cases", CasesView),
    study_path("cases/<int:case>", CaseView),
    study_path("cases/<int:case>/rulings", RulingView),
    study_path("cases/<int:case>/reveal", CaseRevealView),
    study_path("cases/<int:case>/marks", MarksView),
]
