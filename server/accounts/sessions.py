"""How long a browser stays signed in, and how an account knows it again.

A session lasts for the idle time after it was last saved, and an ordinary request does not save
it. So no polling can keep one alive, and the time-out costs a request nothing.
"""

import secrets
from datetime import timedelta

from django.conf import settings
from django.contrib import auth
from django.http import HttpRequest, HttpResponseBase
from django.utils import timezone

from server.accounts.models import User
from server.accounts.throttling import Origin

LONGEST_SESSION = timedelta(hours=12)
KNOWN_FOR = timedelta(days=180)
_ENDS = "ends"


def open_session(request: HttpRequest, user: User) -> None:
    request.session.clear_expired()
    auth.login(request, user)
    request.session[_ENDS] = (timezone.now() + LONGEST_SESSION).timestamp()
    note_activity(request)


def note_activity(request: HttpRequest) -> None:
    """The person has pressed a key or touched the screen."""
    if ends := request.session.get(_ENDS):
        left = int(ends - timezone.now().timestamp())
        request.session.set_expiry(
            timezone.now() + timedelta(seconds=min(settings.SESSION_COOKIE_AGE, left))
        )


def remember_browser(response: HttpResponseBase, user: User) -> None:
    """A ward's tablet gets one such cookie for each person who signs in on it."""
    response.set_signed_cookie(
        _cookie(user),
        secrets.token_hex(16),
        salt=user.get_session_auth_hash(),
        max_age=KNOWN_FOR,
        path="/api/session",
        secure=settings.SESSION_COOKIE_SECURE,
        httponly=True,
        samesite="Strict",
    )


def origin_of(request: HttpRequest, user: User | None) -> Origin:
    """A new password makes every browser a stranger, also that of whoever knew the old one."""
    if user is not None:
        if request.user == user:
            return Origin("signed in", known=True)
        salt = user.get_session_auth_hash()
        if key := request.get_signed_cookie(_cookie(user), None, salt=salt, max_age=KNOWN_FOR):
            return Origin(key, known=True)
    return Origin.of_address(request.META.get("REMOTE_ADDR", ""))


def _cookie(user: User) -> str:
    return f"known-{user.pk}"
