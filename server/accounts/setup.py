"""The link that makes the first administrator, and is void once there is one."""

from datetime import timedelta

from django.core import signing

from ml.messages import Refusal
from server.accounts.models import User
from server.accounts.users import create_user

LINK_LIFETIME = timedelta(days=1)
_SALT = "first-account"


def first_account_path() -> str | None:
    return None if _has_administrator() else f"/setup/{signing.dumps(0, salt=_SALT)}"


def create_first_account(secret: str, name: str, password: str) -> User:
    if _has_administrator():
        raise Refusal("The first account exists already. Sign in, or ask for an invitation.")
    try:
        signing.loads(secret, salt=_SALT, max_age=LINK_LIFETIME)
    except signing.BadSignature:
        raise Refusal("This link is not valid. Restart Glossa to get a new one.") from None
    return create_user(name, password, administrator=True)


def _has_administrator() -> bool:
    return User.objects.filter(is_superuser=True).exists()
