"""Click to mask, for a reader on their assignment and for an adjudicator on a case."""

from typing import Any
from uuid import UUID

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from ml import answers
from ml.answers import Box, Mask
from ml.clicks.prompt import Click, Prompt
from server.api.answers import BoxSerializer, MaskSerializer
from server.api.imports import MessageField
from server.api.parsing import parsed
from server.api.views import StudyView, allow, study_path
from server.clicks.answering import answer
from server.clicks.embeddings import Readiness, prepare
from server.clicks.sights import Sight, sight_of_assignment, sight_of_case, sights_after
from server.labeling.assignments import own_assignment
from server.studies.models import READERS, Role

MOST_CLICKS = 32


class ReadinessSerializer(serializers.Serializer[Readiness]):
    """While it is not ready and there is no obstacle, ask again in half a second."""

    ready = serializers.BooleanField()
    obstacle = MessageField(allow_null=True, help_text="Why it is not being made.")


class PromptSerializer(serializers.Serializer[Any]):
    """A box alone gives a new mask. With clicks, the last one adds to `mask` or takes from it."""

    class ClickSerializer(serializers.Serializer[Any]):
        x = serializers.FloatField()
        y = serializers.FloatField()
        inside = serializers.BooleanField(help_text="The point belongs to the mask.")

    box = BoxSerializer(required=False)
    clicks = serializers.ListField(child=ClickSerializer(), max_length=MOST_CLICKS, required=False)
    mask = MaskSerializer(required=False, help_text="The mask so far, whoever made it.")


class PromptedSerializer(serializers.Serializer[Any]):
    mask = MaskSerializer()


def _mask_response(sight: Sight, request: Request) -> Response:
    given, photo = parsed(PromptSerializer, request.data), sight.photo
    blank = {"width": photo.width, "height": photo.height, "runs": [photo.width * photo.height]}
    mask = given.get("mask", blank)
    prompt = Prompt(
        Mask(mask["width"], mask["height"], tuple(mask["runs"])),
        Box(**given["box"]) if "box" in given else None,
        tuple(Click(**click) for click in given.get("clicks", ())),
    )
    return Response(answers.to_json(answer(sight, prompt)))


class AssignmentEmbeddingView(StudyView):
    @allow(*READERS)
    @extend_schema(request=None, responses=ReadinessSerializer)
    def post(self, request: Request, study: str, assignment: UUID) -> Response:
        """Prepare this photo for click to mask, and after it the others that one holds."""
        own = own_assignment(self.member, assignment)
        readiness = prepare(self.study, sight_of_assignment(own), sights_after(own))
        return Response(ReadinessSerializer(readiness).data)


class AssignmentMaskView(StudyView):
    @allow(*READERS)
    @extend_schema(request=PromptSerializer, responses=PromptedSerializer)
    def post(self, request: Request, study: str, assignment: UUID) -> Response:
        """A mask from a box or clicks. It stores nothing. 409 until the embedding is ready."""
        return _mask_response(sight_of_assignment(own_assignment(self.member, assignment)), request)


class CaseEmbeddingView(StudyView):
    changes_nothing = True

    @allow(Role.ADJUDICATOR)
    @extend_schema(request=None, responses=ReadinessSerializer)
    def post(self, request: Request, study: str, case: int) -> Response:
        """Prepare a case's photo for click to mask."""
        readiness = prepare(self.study, sight_of_case(self.member, case))
        return Response(ReadinessSerializer(readiness).data)


class CaseMaskView(StudyView):
    changes_nothing = True

    @allow(Role.ADJUDICATOR)
    @extend_schema(request=PromptSerializer, responses=PromptedSerializer)
    def post(self, request: Request, study: str, case: int) -> Response:
        """A mask from a box or clicks. It stores nothing. 409 until the embedding is ready."""
        return _mask_response(sight_of_case(self.member, case), request)


urlpatterns = [
    study_path("assignments/<uuid:assignment>/embedding", AssignmentEmbeddingView),
    study_path("assignments/<uuid:assignment>/mask", AssignmentMaskView),
    study_path("cases/<int:case>/embedding", CaseEmbeddingView),
    study_path("cases/<int:case>/mask", CaseMaskView),
]
