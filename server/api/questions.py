"""Questions, and the acts that cover all cases of one."""

from typing import Any

from django.db.models import Model
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from server.api.parsing import parsed
from server.api.views import StudyView, allow, study_path
from server.labeling.marks import draw_sample
from server.labeling.models import Status
from server.labeling.questions import add_question, preview, revise
from server.labeling.revealing import Extent, reveal_decided
from server.studies.definition import Named, QuestionSerializer
from server.studies.models import STAFF, Role


class CasesChangedSerializer(serializers.Serializer[Any]):
    cases = serializers.IntegerField()


def patched(shape: type[Named], stored: Model, changes: Any) -> dict[str, Any]:
    """The stored settings with some replaced, checked as a whole."""
    if isinstance(changes, dict):
        changes = {**shape(stored).data, **changes}
    return parsed(shape, changes)


class QuestionsView(StudyView):
    @allow(*Role)
    @extend_schema(responses=QuestionSerializer(many=True))
    def get(self, request: Request, study: str) -> Response:
        questions = self.study.questions.select_related("within")
        return Response(QuestionSerializer(questions, many=True).data)

    @allow(Role.LEAD)
    @extend_schema(request=QuestionSerializer, responses={201: QuestionSerializer})
    def post(self, request: Request, study: str) -> Response:
        """Ask one more question of every photo."""
        question = add_question(self.study, parsed(QuestionSerializer, request.data), self.user)
        return Response(QuestionSerializer(question).data, status=201)


class QuestionView(StudyView):
    @allow(Role.LEAD)
    @extend_schema(request=QuestionSerializer, responses=QuestionSerializer)
    def patch(self, request: Request, study: str, question: str) -> Response:
        """Change settings. A new rule applies to all readings; frozen datasets stay as they are."""
        stored = self.question(question)
        revised = revise(stored, patched(QuestionSerializer, stored, request.data), self.member)
        return Response(QuestionSerializer(revised).data)


class EffectView(StudyView):
    changes_nothing = True

    class EffectSerializer(serializers.Serializer[Any]):
        class MoveSerializer(serializers.Serializer[Any]):
            """From final to final means that the label changes."""

            before = serializers.ChoiceField(Status.values)
            after = serializers.ChoiceField(Status.values)
            cases = serializers.IntegerField()

        moves = MoveSerializer(many=True)
        unchanged = serializers.IntegerField()
        hidden = serializers.IntegerField()

    @allow(Role.LEAD)
    @extend_schema(request=QuestionSerializer, responses=EffectSerializer)
    def post(self, request: Request, study: str, question: str) -> Response:
        """What changing these settings would do to the consensus. Changes nothing."""
        stored = self.question(question)
        effect = preview(stored, patched(QuestionSerializer, stored, request.data), self.member)
        return Response(self.EffectSerializer(effect).data)


class SampleView(StudyView):
    class SampleSerializer(serializers.Serializer[Any]):
        size = serializers.IntegerField(min_value=1, max_value=10_000)

    @allow(Role.LEAD)
    @extend_schema(request=SampleSerializer, responses=CasesChangedSerializer)
    def post(self, request: Request, study: str, question: str) -> Response:
        """Draw photos at random for every reader to read blind, final ones too."""
        size = parsed(self.SampleSerializer, request.data)["size"]
        return Response({"cases": draw_sample(self.question(question), size, self.user)})


class QuestionRevealView(StudyView):
    class ScopeSerializer(serializers.Serializer[Any]):
        scope = serializers.ChoiceField([extent.value for extent in Extent])

    @allow(*STAFF)
    @extend_schema(request=ScopeSerializer, responses=CasesChangedSerializer)
    def post(self, request: Request, study: str, question: str) -> Response:
        """Reveal the disputes, or all that is not pending. One can no longer correct those."""
        extent = Extent(parsed(self.ScopeSerializer, request.data)["scope"])
        return Response({"cases": reveal_decided(self.member, self.question(question), extent)})


urlpatterns = [
    study_path("questions", QuestionsView),
    study_path("questions/<key:question>", QuestionView),
    study_path("questions/<key:question>/effect", EffectView),
    study_path("questions/<key:question>/sample", SampleView),
    study_path("questions/<key:question>/reveal", QuestionRevealView),
]
