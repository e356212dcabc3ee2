"""Signing in and out, the first account, and one's own password and tokens."""

from typing import Any

from django.contrib import auth
from django.db import transaction
from django.urls import path
from django.utils.decorators import method_decorator
from django.views.decorators.csrf import ensure_csrf_cookie
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.permissions import AllowAny
from rest_framework.request import Request
from rest_framework.response import Response

from ml.messages import Refusal
from server.accounts.models import User
from server.accounts.setup import create_first_account
from server.accounts.tokens import issue_token
from server.accounts.users import LONGEST_NAME, change_password
from server.api.parsing import parsed
from server.api.studies import MembershipSerializer, memberships
from server.api.views import View
from server.studies.members import lead_every_study, may_create_studies


def password_field(**options: Any) -> serializers.CharField:
    return serializers.CharField(max_length=1000, trim_whitespace=False, **options)


class CredentialsSerializer(serializers.Serializer[Any]):
    username = serializers.CharField(max_length=LONGEST_NAME)
    password = password_field()


class AccountSerializer(serializers.Serializer[Any]):
    id = serializers.IntegerField()
    username = serializers.CharField()
    may_create_studies = serializers.BooleanField()


class SessionSerializer(serializers.Serializer[Any]):
    user = AccountSerializer(allow_null=True)
    studies = MembershipSerializer(many=True)


def session_response(request: Request) -> Response:
    user = request.user
    if not isinstance(user, User):
        return Response({"user": None, "studies": []})
    account = {
        "id": user.pk,
        "username": user.username,
        "may_create_studies": may_create_studies(user),
    }
    return Response(SessionSerializer({"user": account, "studies": memberships(user)}).data)


class SessionView(View):
    permission_classes = [AllowAny]

    @extend_schema(responses=SessionSerializer)
    @method_decorator(ensure_csrf_cookie)
    def get(self, request: Request) -> Response:
        """Who is signed in, and their studies."""
        return session_response(request)

    @extend_schema(request=CredentialsSerializer, responses=SessionSerializer)
    def post(self, request: Request) -> Response:
        """Sign in."""
        given = parsed(CredentialsSerializer, request.data)
        name = User.normalize_username(given["username"])
        user = auth.authenticate(request, username=name, password=given["password"])
        if user is None:
            raise Refusal("The name or the password is wrong.")
        auth.login(request, user)
        return session_response(request)

    @extend_schema(responses={204: None})
    def delete(self, request: Request) -> Response:
        """Sign out."""
        auth.logout(request)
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
        auth.login(request, user)
        return session_response(request)


class PasswordView(View):
    class PasswordChangeSerializer(serializers.Serializer[Any]):
        current = password_field()
        new = password_field()

    @extend_schema(request=PasswordChangeSerializer, responses={204: None})
    def post(self, request: Request) -> Response:
        """Change one's password, which signs every other browser out."""
        given = parsed(self.PasswordChangeSerializer, request.data)
        if not self.user.check_password(given["current"]):
            raise Refusal("The current password is wrong.")
        change_password(self.user, given["new"])
        auth.update_session_auth_hash(request, self.user)
        return Response(status=204)


class TokenSerializer(serializers.Serializer[Any]):
    id = serializers.IntegerField(read_only=True)
    name = serializers.CharField(max_length=100)
    created_at = serializers.DateTimeField(read_only=True)


class TokensView(View):
    class NewTokenSerializer(serializers.Serializer[Any]):
        token = serializers.CharField(help_text="Shown only this once.")

    @extend_schema(responses=TokenSerializer(many=True))
    def get(self, request: Request) -> Response:
        """One's own API tokens."""
        return Response(TokenSerializer(self.user.tokens.order_by("pk"), many=True).data)

    @extend_schema(request=TokenSerializer, responses={201: NewTokenSerializer})
    def post(self, request: Request) -> Response:
        """Make a token for `Authorization: Bearer`."""
        name = parsed(TokenSerializer, request.data)["name"]
        return Response({"token": issue_token(self.user, name)}, status=201)


class TokenView(View):
    @extend_schema(responses={204: None})
    def delete(self, request: Request, token: int) -> Response:
        """Revoke a token."""
        self.user.tokens.get(pk=token).delete()
        return Response(status=204)


urlpatterns = [
    path("session", SessionView.as_view()),
    path("first-account", FirstAccountView.as_view()),
    path("password", PasswordView.as_view()),
    path("tokens", TokensView.as_view()),
    path("tokens/<int:token>", TokenView.as_view()),
]
