"""A reader's next photos, and how far they have come."""

from typing import Any

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from server.api.answers import AnswerSerializer, ProposalSerializer
from server.api.parsing import parsed, presented
from server.api.views import StudyView, allow, study_path
from server.labeling.assignments import sheets
from server.labeling.eligibility import Desk
from server.labeling.queue import leave, next_assignments
from server.labeling.readings import bring_back_skipped
from server.labeling.seats import LEASE
from server.labeling.workload import Idle, why_idle, workload
from server.studies.models import READERS, Member

MOST_HELD = 4


class AskSerializer(serializers.Serializer[Any]):
    question = serializers.CharField()
    revision = serializers.IntegerField(help_text="Of one's own latest answer; 0 before the first.")
    answer = AnswerSerializer(allow_null=True, help_text="One's own latest answer.")
    proposal = ProposalSerializer(allow_null=True)
    comment = serializers.CharField(allow_blank=True, help_text="Why the case was sent back.")
    earlier = AnswerSerializer(allow_null=True, help_text="One's own, before it was sent back.")
    closed = serializers.BooleanField(help_text="It can no longer be corrected.")


class AssignmentSerializer(serializers.Serializer[Any]):
    id = serializers.UUIDField(source="assignment.key")
    width = serializers.IntegerField(source="assignment.photo.width")
    height = serializers.IntegerField(source="assignment.photo.height")
    submitted_at = serializers.DateTimeField(source="assignment.submitted_at", allow_null=True)
    asks = AskSerializer(many=True)


class QueueSerializer(serializers.Serializer[Any]):
    reader = serializers.IntegerField()
    assignments = AssignmentSerializer(many=True)
    idle = serializers.ChoiceField(
        [reason.value for reason in Idle], allow_null=True, help_text="Why there is none."
    )
    lease_seconds = serializers.IntegerField(help_text="Ask again within half of it to renew.")


def queue_response(member: Member, count: int) -> Response:
    """With a count of 0, nothing is leased or renewed."""
    desk = Desk(member)
    held = sheets(member, next_assignments(desk, count)) if count else []
    queue = {
        "reader": member.user_id,
        "assignments": held,
        "idle": why_idle(desk) if count and not held else None,
        "lease_seconds": LEASE.total_seconds(),
    }
    return Response(presented(QueueSerializer, queue))


class NextSerializer(serializers.Serializer[Any]):
    count = serializers.IntegerField(
        min_value=0, max_value=MOST_HELD, default=1, help_text="How many next photos to hold."
    )


class QueueView(StudyView):
    @allow(*READERS)
    @extend_schema(request=NextSerializer, responses=QueueSerializer)
    def post(self, request: Request, study: str) -> Response:
        """Lease one's next photos. Those already held come first, and are renewed."""
        return queue_response(self.member, parsed(NextSerializer, request.data)["count"])

    @allow(*READERS)
    @extend_schema(responses={204: None})
    def delete(self, request: Request, study: str) -> Response:
        """Stop reading for now, so that others can take the photos that one holds."""
        leave(self.member)
        return Response(status=204)


class SkipsView(StudyView):
    @allow(*READERS)
    @extend_schema(responses={204: None})
    def delete(self, request: Request, study: str) -> Response:
        """Put the photos that one skipped back in one's queue."""
        bring_back_skipped(self.member)
        return Response(status=204)


class WorkloadView(StudyView):
    class WorkloadSerializer(serializers.Serializer[Any]):
        today = serializers.IntegerField()
        total = serializers.IntegerField()
        left = serializers.IntegerField(help_text="At most; colleagues may take some.")
        skipped = serializers.IntegerField()

    @allow(*READERS)
    @extend_schema(responses=WorkloadSerializer)
    def get(self, request: Request, study: str) -> Response:
        """One's own progress, in photos."""
        return Response(self.WorkloadSerializer(workload(Desk(self.member))).data)


urlpatterns = [
    study_path("queue", QueueView),
    study_path("queue/skips", SkipsView),
    study_path("queue/workload", WorkloadView),
]
