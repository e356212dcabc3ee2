"""Members and invitations."""

from typing import Any

from django.db import transaction
from django.urls import path
from django.utils import timezone
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.permissions import AllowAny
from rest_framework.request import Request
from rest_framework.response import Response

from server.accounts.models import User
from server.accounts.users import create_user
from server.api.parsing import parsed
from server.api.session import (
    CredentialsSerializer,
    LinkOrderSerializer,
    SessionSerializer,
    confirm_browser,
    session_response,
    signed_in,
)
from server.api.studies import roles_field
from server.api.views import StudyView, View, allow, study_path
from server.studies.members import accept_invitation, invite, open_invitation, set_roles
from server.studies.models import Role


class MemberSerializer(serializers.Serializer[Any]):
    id = serializers.IntegerField(source="user_id", read_only=True)
    username = serializers.CharField(source="user.username", read_only=True)
    roles = roles_field(help_text="None at all takes the person out of the study.")


class MembersView(StudyView):
    @allow(Role.LEAD)
    @extend_schema(responses=MemberSerializer(many=True))
    def get(self, request: Request, study: str) -> Response:
        """Everyone who is or was in the study."""
        members = self.study.members.select_related("user").order_by("user__username")
        return Response(MemberSerializer(members, many=True).data)


class MemberView(StudyView):
    @allow(Role.LEAD)
    @extend_schema(request=MemberSerializer, responses=MemberSerializer)
    def put(self, request: Request, study: str, user: int) -> Response:
        """Set a member's roles."""
        person = User.objects.get(pk=user, memberships__study=self.study)
        roles = parsed(MemberSerializer, request.data)["roles"]
        return Response(MemberSerializer(set_roles(self.study, person, roles, self.user)).data)


class InvitationSerializer(serializers.Serializer[Any]):
    id = serializers.IntegerField(read_only=True)
    roles = roles_field(allow_empty=False)
    note = serializers.CharField(
        max_length=200, allow_blank=True, default="", help_text="Whom it is for."
    )
    expires_at = serializers.DateTimeField(read_only=True)


class InvitationsView(StudyView):
    class InvitationOrderSerializer(InvitationSerializer, LinkOrderSerializer):
        pass

    class NewInvitationSerializer(InvitationSerializer):
        path = serializers.CharField(help_text="The link, less the server. Shown only this once.")

    @allow(Role.LEAD)
    @extend_schema(responses=InvitationSerializer(many=True))
    def get(self, request: Request, study: str) -> Response:
        """The invitations that are still open."""
        waiting = self.study.invitations.filter(expires_at__gt=timezone.now()).order_by("pk")
        return Response(InvitationSerializer(waiting, many=True).data)

    @allow(Role.LEAD)
    @extend_schema(request=InvitationOrderSerializer, responses={201: NewInvitationSerializer})
    def post(self, request: Request, study: str) -> Response:
        """Make a link that admits one person, within seven days."""
        given = parsed(self.InvitationOrderSerializer, request.data)
        confirm_browser(request, self.user, given["password"])
        invitation, link = invite(self.study, given["roles"], given["note"], self.user)
        return Response({**InvitationSerializer(invitation).data, "path": link}, status=201)


class InvitationView(StudyView):
    @allow(Role.LEAD)
    @extend_schema(responses={204: None})
    def delete(self, request: Request, study: str, invitation: int) -> Response:
        self.study.invitations.get(pk=invitation).delete()
        return Response(status=204)


class JoinView(View):
    permission_classes = [AllowAny]

    class WelcomeSerializer(serializers.Serializer[Any]):
        study = serializers.CharField(source="study.key")
        title = serializers.CharField(source="study.title")
        roles = roles_field()

    class JoinSerializer(serializers.Serializer[Any]):
        account = CredentialsSerializer(required=False, help_text="Leave out when signed in.")

    @extend_schema(responses=WelcomeSerializer)
    def get(self, request: Request, secret: str) -> Response:
        """What an invitation offers."""
        return Response(self.WelcomeSerializer(open_invitation(secret)).data)

    @extend_schema(request=JoinSerializer, responses=SessionSerializer)
    def post(self, request: Request, secret: str) -> Response:
        """Accept an invitation, as a new account or as whoever is signed in."""
        open_invitation(secret)
        account = parsed(self.JoinSerializer, request.data).get("account")
        if account is None and not request.user.is_authenticated:
            self.permission_denied(request)
        with transaction.atomic():
            user = create_user(account["username"], account["password"]) if account else self.user
            accept_invitation(secret, user)
        return signed_in(request, user) if account else session_response(request)


urlpatterns = [
    study_path("members", MembersView),
    study_path("members/<int:user>", MemberView),
    study_path("invitations", InvitationsView),
    study_path("invitations/<int:invitation>", InvitationView),
    path("join/<key:secret>", JoinView.as_view()),
]
