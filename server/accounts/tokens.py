"""Secrets that are shown once and stored as digests."""

import hashlib
import secrets

from server.accounts.models import Token, User


def new_secret() -> str:
    return secrets.token_hex(24)


def digest(secret: str) -> str:
    return hashlib.sha256(secret.encode()).hexdigest()


def issue_token(user: User, name: str) -> str:
    secret = new_secret()
    Token.objects.create(user=user, name=name, digest=digest(secret))
    return secret


def token_owner(secret: str) -> User | None:
    return User.objects.filter(tokens__digest=digest(secret), is_active=True).first()
