"""Readers' notes to the lead."""

from typing import Any
from uuid import UUID

from django.db import transaction
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from server.api.paging import PageQuery, page_of, page_response
from server.api.parsing import parsed
from server.api.views import StudyView, allow, study_path
from server.audit.models import audit
from server.labeling import browsing
from server.labeling.assignments import own_assignment
from server.labeling.readings import leave_note
from server.studies.models import READERS, Role


class NoteSerializer(serializers.Serializer[Any]):
    id = serializers.IntegerField(read_only=True)
    photo = serializers.IntegerField(source="photo_id", read_only=True)
    author = serializers.CharField(source="author.username", read_only=True)
    text = serializers.CharField(read_only=True)
    resolved = serializers.BooleanField()
    created_at = serializers.DateTimeField(read_only=True)


class AssignmentNotesView(StudyView):
    class RemarkSerializer(serializers.Serializer[Any]):
        text = serializers.CharField(max_length=2000)

    @allow(*READERS)
    @extend_schema(request=RemarkSerializer, responses={204: None})
    def post(self, request: Request, study: str, assignment: UUID) -> Response:
        """Tell the lead something about a photo. The same note again is stored once."""
        own = own_assignment(self.member, assignment)
        leave_note(own, parsed(self.RemarkSerializer, request.data)["text"])
        return Response(status=204)


class NotesView(StudyView):
    @allow(Role.LEAD)
    @extend_schema(parameters=[PageQuery], responses=page_of(NoteSerializer))
    def get(self, request: Request, study: str) -> Response:
        """Open notes first. Those on photos that one may still read are left out."""
        query = parsed(PageQuery, request.query_params)
        return page_response(browsing.notes(self.member), query, NoteSerializer)


class NoteView(StudyView):
    @allow(Role.LEAD)
    @extend_schema(request=NoteSerializer, responses=NoteSerializer)
    def put(self, request: Request, study: str, note: int) -> Response:
        """Mark a note as dealt with, or open it again."""
        found = browsing.notes(self.member).get(pk=note)
        found.resolved = parsed(NoteSerializer, request.data)["resolved"]
        with transaction.atomic():
            found.save(update_fields=["resolved"])
            action = "note.resolve" if found.resolved else "note.reopen"
            audit(self.study.pk, self.user, action, note=note, photo=found.photo_id)
        return Response(NoteSerializer(found).data)


urlpatterns = [
    study_path("assignments/<uuid:assignment>/notes", AssignmentNotesView),
    study_path("notes", NotesView),
    study_path("notes/<int:note>", NoteView),
]
