"""Secrets that are shown once and stored as digests."""

import hashlib
import secrets
from datetime import datetime, timedelta

from django.db.models import Q, QuerySet
from django.utils import timezone

from server.accounts.models import Token, User
from server.config.prepared import prepared

LONGEST_DAYS = 3650
_USE_NOTED_EVERY = timedelta(hours=1)


def new_secret() -> str:
    return secrets.token_hex(24)


def digest(secret: str) -> str:
    return hashlib.sha256(secret.encode()).hexdigest()


def issue_token(user: User, name: str, days: int | None = None) -> str:
    secret = new_secret()
    expiry = timezone.now() + timedelta(days=days) if days else None
    Token.objects.create(user=user, name=name, digest=digest(secret), expires_at=expiry)
    return secret


def token_owner(secret: str) -> User | None:
    now = timezone.now()
    token = next(iter(_valid(digest(secret), now)), None)
    if token is None:
        return None
    if token.last_used_at is None or now - token.last_used_at > _USE_NOTED_EVERY:
        Token.objects.filter(pk=token.pk).update(last_used_at=now)
    return token.user


@prepared
def _valid(digested: str, now: datetime) -> QuerySet[Token]:
    lasting = Q(expires_at=None) | Q(expires_at__gt=now)
    return Token.objects.filter(lasting, digest=digested, user__is_active=True).select_related(
        "user"
    )
