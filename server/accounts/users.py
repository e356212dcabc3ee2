"""Making accounts and finding them by name."""

from django.contrib.auth.password_validation import validate_password
from django.core.exceptions import ValidationError
from django.db import IntegrityError, transaction
from django.utils.crypto import get_random_string

from ml.messages import Refusal
from server.accounts.models import Reset, User
from server.accounts.throttling import forget_attempts

LONGEST_NAME = 150


def find_user(name: str) -> User | None:
    if "\0" in name:  # PostgreSQL cannot even look for it.
        return None
    return User.objects.filter(username__iexact=User.normalize_username(name.strip())).first()


def create_user(name: str, password: str | None, *, administrator: bool = False) -> User:
    """Without a password the person cannot sign in, which suits the authors of imported labels."""
    name = User.normalize_username(name.strip())
    if not (0 < len(name) <= LONGEST_NAME and name.isprintable()):
        raise Refusal("A name needs 1 to {most} characters on one line.", most=LONGEST_NAME)
    user = User(username=name, is_superuser=administrator)
    _set_password(user, password)
    try:
        with transaction.atomic():
            user.save()
    except IntegrityError:
        raise Refusal('The name "{name}" is taken. Choose another.', name=name) from None
    return user


def random_password() -> str:
    """Three groups of letters and digits that are hard to mistake for each other: 74 bits."""
    return "-".join(get_random_string(5, "abcdefghjkmnpqrstuvwxyz23456789") for _ in range(3))


@transaction.atomic
def change_password(user: User, password: str) -> None:
    """Ends every session, since each holds a digest of the password, and any link to reset it."""
    _set_password(user, password)
    user.save(update_fields=["password"])
    Reset.objects.filter(user=user).delete()
    forget_attempts(user)


def _set_password(user: User, password: str | None) -> None:
    if password is not None:
        try:
            validate_password(password, user)
        except ValidationError as weak:
            raise Refusal("Choose another password. {why}", why=" ".join(weak.messages)) from None
    user.set_password(password)
