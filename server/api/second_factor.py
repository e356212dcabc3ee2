"""One's own two-step sign-in, with an authenticator app."""

from dataclasses import asdict
from typing import Any

from django.urls import path
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from server.accounts import second_factor
from server.accounts.signing_in import confirm_password
from server.api.parsing import parsed
from server.api.session import code_field, password_field
from server.api.views import View


class OwnPasswordSerializer(serializers.Serializer[Any]):
    password = password_field()


class RecoveryCodesSerializer(serializers.Serializer[Any]):
    codes = serializers.ListField(
        child=serializers.CharField(), help_text="Each works once. Shown only this once."
    )


class GuardedView(View):
    def check_password(self) -> None:
        password = parsed(OwnPasswordSerializer, self.request.data)["password"]
        confirm_password(self.request, self.user, password)


class SecondFactorView(GuardedView):
    class SecondFactorSerializer(serializers.Serializer[Any]):
        enabled = serializers.BooleanField()
        recovery_codes_left = serializers.IntegerField()

    class AppKeySerializer(serializers.Serializer[Any]):
        key = serializers.CharField(help_text="In Base32, for typing into the app.")
        uri = serializers.CharField()
        qr_code = serializers.CharField(help_text="`uri` as an SVG picture, in a data URL.")

    @extend_schema(responses=SecondFactorSerializer)
    def get(self, request: Request) -> Response:
        """Whether signing in asks for a code."""
        left = second_factor.recovery_codes_left(self.user)
        return Response(
            {"enabled": second_factor.is_enabled(self.user), "recovery_codes_left": left}
        )

    @extend_schema(request=OwnPasswordSerializer, responses=AppKeySerializer)
    def post(self, request: Request) -> Response:
        """Get a key for the app. Nothing changes until its first code confirms it."""
        self.check_password()
        return Response(asdict(second_factor.begin(self.user)))


class SecondFactorOnView(View):
    class AppCodeSerializer(serializers.Serializer[Any]):
        code = code_field()

    @extend_schema(request=AppCodeSerializer, responses=RecoveryCodesSerializer)
    def post(self, request: Request) -> Response:
        """Turn two-step sign-in on, with the app's first code."""
        code = parsed(self.AppCodeSerializer, request.data)["code"]
        return Response({"codes": second_factor.confirm(self.user, code)})


class SecondFactorOffView(GuardedView):
    @extend_schema(request=OwnPasswordSerializer, responses={204: None})
    def post(self, request: Request) -> Response:
        """Turn two-step sign-in off."""
        self.check_password()
        second_factor.turn_off(self.user)
        return Response(status=204)


class RecoveryCodesView(GuardedView):
    @extend_schema(request=OwnPasswordSerializer, responses=RecoveryCodesSerializer)
    def post(self, request: Request) -> Response:
        """Get new recovery codes in place of the old ones."""
        self.check_password()
        return Response({"codes": second_factor.renew_recovery_codes(self.user)})


urlpatterns = [
    path("second-factor", SecondFactorView.as_view()),
    path("second-factor/on", SecondFactorOnView.as_view()),
    path("second-factor/off", SecondFactorOffView.as_view()),
    path("second-factor/recovery-codes", RecoveryCodesView.as_view()),
]
