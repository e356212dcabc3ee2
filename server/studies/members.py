"""Who belongs to a study, and how they come to."""

from collections.abc import Collection
from datetime import timedelta

from django.db import transaction
from django.utils import timezone

from ml.messages import Refusal
from server.accounts.models import User
from server.accounts.tokens import digest, new_secret
from server.audit.models import audit
from server.studies.models import READERS, STAFF, Invitation, Member, Role, Study

INVITATION_LIFETIME = timedelta(days=7)


def holders(study: Study, role: Role | str) -> list[User]:
    return [member.user for member in study.members.select_related("user") if role in member.roles]


def may_create_studies(user: User) -> bool:
    return user.is_superuser or any(member.holds([Role.LEAD]) for member in user.memberships.all())


@transaction.atomic
def set_roles(study: Study, user: User, roles: Collection[str], by: User | None) -> Member:
    """With no role left a person is out of the study, and their readings stay."""
    study.lock()
    if Role.LEAD not in roles and holders(study, Role.LEAD) == [user]:
        raise Refusal(
            "{name} is the only lead. Make someone else a lead first.", name=user.username
        )
    member, _ = study.members.get_or_create(user=user)
    if Role.LEAD in member.roles and Role.LEAD not in roles:
        # A former lead could let themselves back in with a link that they made.
        study.invitations.filter(by=user).delete()
    member.roles = [role.value for role in Role if role in roles]
    member.blind_as = [role.value for role in READERS if role in {*roles, *member.blind_as}]
    member.save()
    audit(study.pk, by, "member.roles", user=user.pk, roles=member.roles)
    return member


@transaction.atomic
def add_roles(study: Study, user: User, roles: Collection[str], by: User | None) -> Member:
    study.lock()
    held = study.members.filter(user=user).values_list("roles", flat=True).first() or []
    return set_roles(study, user, {*held, *roles}, by)


def lead_every_study(administrator: User) -> None:
    """Studies made on the command line wait for the first account."""
    for study in Study.objects.all():
        add_roles(study, administrator, STAFF, None)


@transaction.atomic
def invite(study: Study, roles: Collection[str], note: str, by: User) -> tuple[Invitation, str]:
    """Gives the invitation and the path of its link, which cannot be shown again."""
    secret = new_secret()
    invitation = study.invitations.create(
        roles=[role.value for role in Role if role in roles],
        note=note,
        by=by,
        digest=digest(secret),
        expires_at=timezone.now() + INVITATION_LIFETIME,
    )
    audit(study.pk, by, "invitation.create", invitation=invitation.pk, roles=invitation.roles)
    return invitation, f"/join/{secret}"


def open_invitation(secret: str) -> Invitation:
    invitations = Invitation.objects.filter(digest=digest(secret), expires_at__gt=timezone.now())
    if invitation := invitations.select_related("study").first():
        return invitation
    raise Refusal("This invitation was used, has expired or was canceled. Ask for a new one.")


@transaction.atomic
def accept_invitation(secret: str, user: User) -> Member:
    open_invitation(secret).study.lock()
    # Someone else may have used it while this waited for the lock.
    invitation = open_invitation(secret)
    invitation.delete()
    return add_roles(invitation.study, user, invitation.roles, user)
