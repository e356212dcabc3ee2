"""A link with which a member who has lost their password chooses a new one.

Whoever holds the link can become that person, so a lead gets one only for an account whose rights
all lie in studies that they lead.
"""

from datetime import timedelta

from django.db import transaction
from django.utils import timezone

from ml.messages import Refusal
from server.accounts import second_factor
from server.accounts.models import Reset, User
from server.accounts.tokens import digest, new_secret
from server.accounts.users import change_password
from server.audit.models import audit
from server.studies.models import Role

RESET_LIFETIME = timedelta(days=1)


@transaction.atomic
def issue_reset(user: User, by: User | None, *, drops_second_factor: bool) -> tuple[Reset, str]:
    """Gives the reset and the path of its link. The old password works until the link is used."""
    if by == user:
        raise Refusal("Change your own password on your account's page.")
    if not _has_authority(by, user):
        raise Refusal(
            "{name} also has rights outside the studies that you lead. Whoever runs the server can "
            "make the link, with `glossa user reset`.",
            name=user.username,
        )
    secret = new_secret()
    reset, _ = Reset.objects.update_or_create(
        user=user,
        defaults={
            "by": by,
            "digest": digest(secret),
            "drops_second_factor": drops_second_factor,
            "expires_at": timezone.now() + RESET_LIFETIME,
        },
    )
    for study_id in _studies_of(user):
        audit(study_id, by, "reset.create", user=user.pk, second_factor=drops_second_factor)
    return reset, f"/reset/{secret}"


def open_reset(secret: str) -> Reset:
    """Roles may have changed since the link was made, so its maker's right is checked again."""
    resets = Reset.objects.filter(digest=digest(secret), expires_at__gt=timezone.now())
    reset = resets.select_related("user", "by").first()
    if reset is None or not _has_authority(reset.by, reset.user):
        raise Refusal("This link was used, has expired or is void. Ask for a new one.")
    return reset


@transaction.atomic
def use_reset(secret: str, password: str) -> User:
    """Ends all that could have been taken with the old password: sessions and API tokens."""
    User.objects.select_for_update(no_key=True).get(pk=open_reset(secret).user_id)
    # Someone else may have used it while this waited for the lock.
    reset = open_reset(secret)
    change_password(reset.user, password)
    reset.user.tokens.all().delete()
    if reset.drops_second_factor:
        second_factor.turn_off(reset.user)
    for study_id in _studies_of(reset.user):
        audit(study_id, reset.user, "reset.use", user=reset.user_id)
    return reset.user


def _has_authority(by: User | None, user: User) -> bool:
    if by is None:
        return True
    led = {member.study_id for member in by.memberships.all() if member.holds([Role.LEAD])}
    theirs = _studies_of(user)
    return bool(theirs) and theirs <= led and (by.is_superuser or not user.is_superuser)


def _studies_of(user: User) -> set[int]:
    return {member.study_id for member in user.memberships.all() if member.roles}
