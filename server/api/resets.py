"""A lead's link for a member who has lost their password or their authenticator app."""

from typing import Any

from django.urls import path
from drf_spectacular.utils import extend_schema
from rest_framework import exceptions, serializers
from rest_framework.permissions import AllowAny
from rest_framework.request import Request
from rest_framework.response import Response

from server.accounts.models import User
from server.api.parsing import parsed
from server.api.session import LinkOrderSerializer, confirm_browser, password_field
from server.api.views import StudyView, View, allow, study_path
from server.studies.models import Role
from server.studies.resets import issue_reset, open_reset, use_reset


class MemberResetView(StudyView):
    class ResetOrderSerializer(LinkOrderSerializer):
        drop_second_factor = serializers.BooleanField(
            default=False, help_text="Also turn off two-step sign-in, when the link is used."
        )

    class ResetLinkSerializer(serializers.Serializer[Any]):
        path = serializers.CharField(help_text="The link, less the server. Shown only this once.")
        expires_at = serializers.DateTimeField()

    @allow(Role.LEAD)
    @extend_schema(request=ResetOrderSerializer, responses={201: ResetLinkSerializer})
    def post(self, request: Request, study: str, user: int) -> Response:
        """Make a link with which a member chooses a new password, within a day.

        You must lead every study in which they have a role. Any earlier link becomes void.
        """
        member = self.study.members.get(user=User.objects.get(pk=user))
        if not member.roles:
            raise exceptions.NotFound
        given = parsed(self.ResetOrderSerializer, request.data)
        confirm_browser(request, self.user, given["password"])
        drop = given["drop_second_factor"]
        reset, link = issue_reset(member.user, self.user, drops_second_factor=drop)
        made = self.ResetLinkSerializer({"path": link, "expires_at": reset.expires_at})
        return Response(made.data, status=201)


class ResetView(View):
    permission_classes = [AllowAny]

    class ResetAccountSerializer(serializers.Serializer[Any]):
        username = serializers.CharField()

    class NewPasswordSerializer(serializers.Serializer[Any]):
        password = password_field()

    @extend_schema(responses=ResetAccountSerializer)
    def get(self, request: Request, secret: str) -> Response:
        """Whose password the link resets."""
        return Response({"username": open_reset(secret).user.username})

    @extend_schema(request=NewPasswordSerializer, responses={204: None})
    def post(self, request: Request, secret: str) -> Response:
        """Choose the new password, which ends the account's sessions and revokes its tokens."""
        use_reset(secret, parsed(self.NewPasswordSerializer, request.data)["password"])
        return Response(status=204)


urlpatterns = [
    study_path("members/<int:user>/reset", MemberResetView),
    path("reset/<key:secret>", ResetView.as_view()),
]
