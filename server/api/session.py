"""Signing in and out, the first account, and one's own password and tokens."""

from typing import Any

from django.conf import settings
from django.contrib import auth
from django.db import transaction
from django.urls import path
from django.utils.decorators import method_decorator
from django.views.decorators.csrf import ensure_csrf_cookie
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.authentication import SessionAuthentication
from rest_framework.permissions import AllowAny
from rest_framework.request import Request
from rest_framework.response import Response

from ml.messages import Refusal
from server.accounts.models import User
from server.accounts.sessions import note_activity, open_session, remember_browser
from server.accounts.setup import create_first_account
from server.accounts.signing_in import confirm_password, identify
from server.accounts.tokens import LONGEST_DAYS, issue_token
from server.accounts.users import LONGEST_NAME, change_password
from server.api.parsing import parsed
from server.api.studies import MembershipSerializer, memberships
from server.api.views import View
from server.studies.members import lead_every_study, may_create_studies


def password_field(**options: Any) -> serializers.CharField:
    return serializers.CharField(max_length=1000, trim_whitespace=False, **options)


def code_field(**options: Any) -> serializers.CharField:
    return serializers.CharField(max_length=50, **options)


class CredentialsSerializer(serializers.Serializer[Any]):
    username = serializers.CharField(max_length=LONGEST_NAME)
    password = password_field()


class SignInSerializer(CredentialsSerializer):
    code = code_field(
        default="",
        allow_blank=True,
        help_text="From the authenticator app, or a recovery code. Asked for by `code_needed`.",
    )


class AccountSerializer(serializers.Serializer[Any]):
    id = serializers.IntegerField()
    username = serializers.CharField()
    administrator = serializers.BooleanField()
    may_create_studies = serializers.BooleanField()
    idle_seconds = serializers.IntegerField(help_text="After so long unused, a session ends.")


class SessionSerializer(serializers.Serializer[Any]):
    user = AccountSerializer(allow_null=True)
    studies = MembershipSerializer(many=True)


class LinkOrderSerializer(serializers.Serializer[Any]):
    """Asks for a link that lets someone in, which a screen left open must not hand out."""

    password = password_field(
        default="",
        allow_blank=True,
        write_only=True,
        help_text="Your own. A token needs none.",
    )


def confirm_browser(request: Request, user: User, password: str) -> None:
    """A token was made with the password, and a script should not have to store that too."""
    if isinstance(request.successful_authenticator, SessionAuthentication):
        if not password:
            raise Refusal("Give your own password, to make this link.")
        confirm_password(request, user, password)


def session_response(request: Request) -> Response:
    user = request.user
    if not isinstance(user, User):
        return Response({"user": None, "studies": []})
    account = {
        "id": user.pk,
        "username": user.username,
        "administrator": user.is_superuser,
        "may_create_studies": may_create_studies(user),
        "idle_seconds": settings.SESSION_COOKIE_AGE,
    }
    return Response(SessionSerializer({"user": account, "studies": memberships(user)}).data)


def signed_in(request: Request, user: User) -> Response:
    open_session(request, user)
    response = session_response(request)
    remember_browser(response, user)
    return response


class SessionView(View):
    permission_classes = [AllowAny]

    @extend_schema(responses=SessionSerializer)
    @method_decorator(ensure_csrf_cookie)
    def get(self, request: Request) -> Response:
        """Who is signed in, and their studies."""
        return session_response(request)

    @extend_schema(request=SignInSerializer, responses=SessionSerializer)
    def post(self, request: Request) -> Response:
        """Sign in. After too many failures it answers 429, with `Retry-After`."""
        given = parsed(SignInSerializer, request.data)
        user = identify(request, given["username"], given["password"], given["code"])
        return signed_in(request, user)

    @extend_schema(responses={204: None})
    def delete(self, request: Request) -> Response:
        """Sign out."""
        auth.logout(request)
        return Response(status=204)


class ActivityView(View):
    @extend_schema(request=None, responses={204: None})
    def post(self, request: Request) -> Response:
        """Say that the person is still there. No other request keeps a session alive."""
        note_activity(request)
        return Response(status=204)


class FirstAccountView(View):
    permission_classes = [AllowAny]

    class FirstAccountSerializer(CredentialsSerializer):
        secret = serializers.CharField(help_text="The last part of the link that Glossa printed.")

    @extend_schema(request=FirstAccountSerializer, responses=SessionSerializer)
    def post(self, request: Request) -> Response:
        """Make the first administrator, and sign in as them."""
        given = parsed(self.FirstAccountSerializer, request.data)
        with transaction.atomic():
            user = create_first_account(given["secret"], given["username"], given["password"])
            lead_every_study(user)
        return signed_in(request, user)


class PasswordView(View):
    class PasswordChangeSerializer(serializers.Serializer[Any]):
        current = password_field()
        new = password_field()

    @extend_schema(request=PasswordChangeSerializer, responses={204: None})
    def post(self, request: Request) -> Response:
        """Change one's password, which signs every other browser out."""
        given = parsed(self.PasswordChangeSerializer, request.data)
        confirm_password(request, self.user, given["current"])
        change_password(self.user, given["new"])
        auth.update_session_auth_hash(request, self.user)
        response = Response(status=204)
        remember_browser(response, self.user)
        return response


class TokenSerializer(serializers.Serializer[Any]):
    id = serializers.IntegerField(read_only=True)
    name = serializers.CharField(max_length=100)
    days = serializers.IntegerField(
        min_value=1, max_value=LONGEST_DAYS, required=False, write_only=True, help_text="Its life."
    )
    created_at = serializers.DateTimeField(read_only=True)
    expires_at = serializers.DateTimeField(read_only=True, allow_null=True)
    last_used_at = serializers.DateTimeField(
        read_only=True, allow_null=True, help_text="To within an hour."
    )


class TokensView(View):
    class TokenOrderSerializer(TokenSerializer):
        password = password_field(write_only=True, help_text="A token outlasts its session.")

    class NewTokenSerializer(serializers.Serializer[Any]):
        token = serializers.CharField(help_text="Shown only this once.")

    @extend_schema(responses=TokenSerializer(many=True))
    def get(self, request: Request) -> Response:
        """One's own API tokens."""
        return Response(TokenSerializer(self.user.tokens.order_by("pk"), many=True).data)

    @extend_schema(request=TokenOrderSerializer, responses={201: NewTokenSerializer})
    def post(self, request: Request) -> Response:
        """Make a token for `Authorization: Bearer`."""
        given = parsed(self.TokenOrderSerializer, request.data)
        confirm_password(request, self.user, given.pop("password"))
        token = issue_token(self.user, **given)
        return Response({"token": token}, status=201)


class TokenView(View):
    @extend_schema(responses={204: None})
    def delete(self, request: Request, token: int) -> Response:
        """Revoke a token."""
        self.user.tokens.get(pk=token).delete()
        return Response(status=204)


urlpatterns = [
    path("session", SessionView.as_view()),
    path("session/activity", ActivityView.as_view()),
    path("first-account", FirstAccountView.as_view()),
    path("password", PasswordView.as_view()),
    path("tokens", TokensView.as_view()),
    path("tokens/<int:token>", TokenView.as_view()),
]
