"""Checking who someone is. Every check of a password or a code is throttled."""

from django.contrib import auth
from django.http import HttpRequest

from ml.messages import Refusal
from server.accounts import second_factor
from server.accounts.models import User
from server.accounts.sessions import origin_of
from server.accounts.throttling import Try
from server.accounts.users import find_user


class CodeNeeded(Refusal):
    """The password is right, and the account also asks for its second factor."""


def identify(request: HttpRequest, name: str, password: str, code: str) -> User:
    name = User.normalize_username(name)
    named = find_user(name)
    attempt = Try(named or name, origin_of(request, named))
    user = auth.authenticate(request, username=name, password=password)
    if not isinstance(user, User):
        raise Refusal("The name or the password is wrong.")
    if second_factor.is_enabled(user):
        if not code:
            attempt.withdraw()
            raise CodeNeeded("Give the code from your authenticator app, or a recovery code.")
        if not second_factor.accepts(user, code):
            raise Refusal("The code is wrong, or was used already. Type the app's next code.")
    attempt.succeed()
    return user


def confirm_password(request: HttpRequest, user: User, password: str) -> None:
    """Before a change that someone at a screen left open must not be able to make."""
    attempt = Try(user, origin_of(request, user))
    if not user.check_password(password):
        raise Refusal("The current password is wrong.")
    attempt.withdraw()
