"""Studies, their templates and their patient attributes."""

from typing import Any

from django.urls import path
from drf_spectacular.utils import extend_schema
from rest_framework import exceptions, serializers
from rest_framework.request import Request
from rest_framework.response import Response

from ml.messages import Message, Refusal
from server.accounts.models import User
from server.api.parsing import parsed
from server.api.questions import patched
from server.api.views import StudyView, View, allow, study_path
from server.config.language import say
from server.datasets.attributes import remove_attribute, revise_attribute
from server.studies.definition import AttributeSerializer
from server.studies.files import TEMPLATES, read_study_file, read_template
from server.studies.members import may_create_studies
from server.studies.models import STAFF, Member, Role
from server.studies.studies import create_study, define_attribute, retitle


def roles_field(**options: Any) -> serializers.ListField:
    return serializers.ListField(child=serializers.ChoiceField(Role.values), **options)


class MembershipSerializer(serializers.Serializer[Any]):
    """A study, and one's own place in it."""

    key = serializers.CharField(source="study.key")
    title = serializers.CharField(source="study.title")
    synthetic = serializers.BooleanField(source="study.synthetic")
    roles = roles_field()
    blind_as = roles_field(help_text="Cases answered by these roles are hidden until revealed.")


def memberships(user: User) -> list[Member]:
    return [m for m in user.memberships.select_related("study").order_by("study_id") if m.roles]


class TemplatesView(View):
    class TemplateSerializer(serializers.Serializer[Any]):
        name = serializers.ChoiceField(TEMPLATES)
        title = serializers.CharField()
        questions = serializers.ListField(
            child=serializers.DictField(child=serializers.CharField()),
            help_text="Each with `kind`, `en` and `zh`.",
        )

    @extend_schema(responses=TemplateSerializer(many=True))
    def get(self, request: Request) -> Response:
        """What a new study can start from."""
        files = {name: read_template(name) for name in TEMPLATES}
        return Response(
            [
                {
                    "name": name,
                    "title": file.title,
                    "questions": [{k: q[k] for k in ("kind", "en", "zh")} for q in file.questions],
                }
                for name, file in files.items()
            ]
        )


class StudiesView(View):
    class NewStudySerializer(serializers.Serializer[Any]):
        key = serializers.CharField(max_length=50)
        title = serializers.CharField(max_length=200, allow_blank=True, required=False)
        template = serializers.ChoiceField(TEMPLATES, required=False)
        file = serializers.CharField(
            required=False, trim_whitespace=False, help_text="The text of a study file."
        )

    @extend_schema(responses=MembershipSerializer(many=True))
    def get(self, request: Request) -> Response:
        """One's own studies."""
        return Response(MembershipSerializer(memberships(self.user), many=True).data)

    @extend_schema(request=NewStudySerializer, responses={201: MembershipSerializer})
    def post(self, request: Request) -> Response:
        """Start a study from a template or a study file. For administrators and leads."""
        if not may_create_studies(self.user):
            why = Message("Only an administrator or a study's lead can start a study.")
            raise exceptions.PermissionDenied(say(why))
        given = parsed(self.NewStudySerializer, request.data)
        if ("template" in given) == ("file" in given):
            raise Refusal("Give exactly one of: {names}.", names="template, file")
        file = (
            read_template(given["template"])
            if "template" in given
            else read_study_file("study.toml", given["file"].encode())
        )
        study = create_study(given["key"], file, self.user, title=given.get("title", ""))
        return Response(MembershipSerializer(study.members.get()).data, status=201)


class OneStudyView(StudyView):
    class TitleSerializer(serializers.Serializer[Any]):
        title = serializers.CharField(max_length=200)

    @allow(*Role)
    @extend_schema(responses=MembershipSerializer)
    def get(self, request: Request, study: str) -> Response:
        return Response(MembershipSerializer(self.member).data)

    @allow(Role.LEAD)
    @extend_schema(request=TitleSerializer, responses=MembershipSerializer)
    def put(self, request: Request, study: str) -> Response:
        """Change the title."""
        retitle(self.study, parsed(self.TitleSerializer, request.data)["title"], self.user)
        return Response(MembershipSerializer(self.member).data)


class AttributesView(StudyView):
    @allow(*STAFF)
    @extend_schema(responses=AttributeSerializer(many=True))
    def get(self, request: Request, study: str) -> Response:
        """What the study records about each patient."""
        return Response(AttributeSerializer(self.study.attributes.all(), many=True).data)

    @allow(Role.LEAD, Role.COORDINATOR)
    @extend_schema(request=AttributeSerializer, responses={201: AttributeSerializer})
    def post(self, request: Request, study: str) -> Response:
        attribute = define_attribute(self.study, parsed(AttributeSerializer, request.data))
        return Response(AttributeSerializer(attribute).data, status=201)


class AttributeView(StudyView):
    @allow(Role.LEAD)
    @extend_schema(request=AttributeSerializer, responses=AttributeSerializer)
    def patch(self, request: Request, study: str, attribute: str) -> Response:
        """Change its names, its options or its type, as far as the recorded values allow."""
        stored = self.study.attributes.get(key=attribute)
        values = patched(AttributeSerializer, stored, request.data)
        return Response(AttributeSerializer(revise_attribute(stored, values, self.member)).data)

    @allow(Role.LEAD)
    @extend_schema(responses={204: None})
    def delete(self, request: Request, study: str, attribute: str) -> Response:
        """Remove one that nothing uses."""
        remove_attribute(self.study.attributes.get(key=attribute), self.member)
        return Response(status=204)


urlpatterns = [
    path("templates", TemplatesView.as_view()),
    path("studies", StudiesView.as_view()),
    study_path("", OneStudyView),
    study_path("attributes", AttributesView),
    study_path("attributes/<key:attribute>", AttributeView),
]
