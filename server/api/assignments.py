"""A reader's own assignments: their pictures, answering, correcting and skipping."""

from typing import Any
from uuid import UUID

from django.http import HttpResponse
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from server.api.answers import AnswerSerializer
from server.api.paging import PageQuery, page_of, page_response
from server.api.parsing import parsed
from server.api.pictures import jpeg, picture_schema, size_asked
from server.api.queue import AssignmentSerializer, NextSerializer, QueueSerializer, queue_response
from server.api.views import StudyView, allow, study_path
from server.audit.models import Thing
from server.audit.views import audit_view
from server.labeling.assignments import assignment_picture, history, own_assignment, sheets
from server.labeling.readings import Reply, skip, submit
from server.studies.definition import BoundedField
from server.studies.models import READERS


class HistoryView(StudyView):
    @allow(*READERS)
    @extend_schema(parameters=[PageQuery], responses=page_of(AssignmentSerializer))
    def get(self, request: Request, study: str) -> Response:
        """What one has answered, newest first."""
        return page_response(
            history(self.member),
            parsed(PageQuery, request.query_params),
            AssignmentSerializer,
            lambda page: sheets(self.member, [assignment.pk for assignment in page]),
        )


class AssignmentView(StudyView):
    @allow(*READERS)
    @extend_schema(responses=AssignmentSerializer)
    def get(self, request: Request, study: str, assignment: UUID) -> Response:
        (sheet,) = sheets(self.member, [own_assignment(self.member, assignment).pk])
        return Response(AssignmentSerializer(sheet).data)


class AssignmentPictureView(StudyView):
    @allow(*READERS)
    @picture_schema
    def get(self, request: Request, study: str, assignment: UUID) -> HttpResponse:
        """The photo, blanked outside a mask where its questions say so."""
        own = own_assignment(self.member, assignment)
        audit_view(self.study.pk, self.user, "photo.view", Thing.PHOTO, [own.photo_id])
        return jpeg(assignment_picture(own, size_asked(request)))


class ReadingsView(StudyView):
    class SubmissionSerializer(NextSerializer):
        class ReplySerializer(serializers.Serializer[Any]):
            question = serializers.CharField()
            answer = AnswerSerializer()
            revision = serializers.IntegerField(
                min_value=0, max_value=10**6, required=False, help_text="The one it corrects."
            )
            seconds = BoundedField(0, 10**6, required=False, help_text="Time spent.")

        replies = serializers.ListField(child=ReplySerializer(), min_length=1, max_length=100)

    @allow(*READERS)
    @extend_schema(request=SubmissionSerializer, responses=QueueSerializer)
    def post(self, request: Request, study: str, assignment: UUID) -> Response:
        """Answer or correct, and lease the next photos.

        Sending the same again stores nothing twice. An answer after the lease has lapsed is kept.
        409 means that another window answered first: fetch the assignment, and send its revisions.
        """
        own = own_assignment(self.member, assignment)
        given = parsed(self.SubmissionSerializer, request.data)
        submit(self.member, own, [Reply(**reply) for reply in given["replies"]])
        return queue_response(self.member, given["count"])


class SkipView(StudyView):
    @allow(*READERS)
    @extend_schema(request=NextSerializer, responses=QueueSerializer)
    def post(self, request: Request, study: str, assignment: UUID) -> Response:
        """Leave a photo to the others, and lease the next."""
        count = parsed(NextSerializer, request.data)["count"]
        skip(own_assignment(self.member, assignment))
        return queue_response(self.member, count)


urlpatterns = [
    study_path("assignments", HistoryView),
    study_path("assignments/<uuid:assignment>", AssignmentView),
    study_path("assignments/<uuid:assignment>/picture", AssignmentPictureView),
    study_path("assignments/<uuid:assignment>/readings", ReadingsView),
    study_path("assignments/<uuid:assignment>/skip", SkipView),
]
