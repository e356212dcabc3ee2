"""`glossa user`."""

import sys
from datetime import datetime
from typing import Any

import click
from django.conf import settings
from django.db import transaction
from django.utils import timezone

from ml.messages import Message, Refusal
from server.accounts.models import User
from server.accounts.tokens import LONGEST_DAYS, issue_token
from server.accounts.users import change_password, create_user, find_user, random_password
from server.cli.command import Group, Outcome
from server.studies.members import add_roles
from server.studies.models import Role
from server.studies.resets import issue_reset
from server.studies.studies import find_study

password_stdin = click.option(
    "--password-stdin",
    is_flag=True,
    help="Read the password from standard input. Without this, one is made up and printed.",
)


@click.group(cls=Group)
def user() -> None:
    """Add people, and look after their passwords and API tokens."""


@user.command()
@click.argument("name")
@click.option("--study", "study_key", required=True, metavar="STUDY")
@click.option(
    "--role",
    "roles",
    type=click.Choice(Role.values),
    multiple=True,
    required=True,
    help="May be given more than once.",
)
@password_stdin
@transaction.atomic
def add(name: str, study_key: str, roles: tuple[str, ...], password_stdin: bool) -> Outcome:
    """Give a person roles in a study, and an account if they have none."""
    study = find_study(study_key)
    person = find_user(name) or create_user(name, None)
    member = add_roles(study, person, roles, None)
    data: dict[str, Any] = {"user": person.username, "study": study.key, "roles": member.roles}
    text = [
        Message(
            "{name} has these roles in {study}: {roles}.",
            name=person.username,
            study=study.key,
            roles=", ".join(member.roles),
        )
    ]
    if password_stdin or not person.has_usable_password():
        told = _set_password(person, from_stdin=password_stdin)
        return Outcome({**data, **told.data}, [*text, *told.text])
    return Outcome(data, text)


@user.command()
@click.argument("name")
@password_stdin
def password(name: str, password_stdin: bool) -> Outcome:
    """Give a person a new password, which signs them out everywhere."""
    return _set_password(_existing(name), from_stdin=password_stdin)


@user.command()
@click.argument("name")
@click.option(
    "--drop-second-factor", is_flag=True, help="For one who has lost their app and codes."
)
def reset(name: str, drop_second_factor: bool) -> Outcome:
    """Print a link with which a person chooses a new password, within a day."""
    _, path = issue_reset(_existing(name), None, drops_second_factor=drop_second_factor)
    link = settings.PUBLIC_URL + path
    partly = [] if settings.PUBLIC_URL else [Message("Put the server's address before it.")]
    return Outcome({"link": link}, [link, *partly])


@user.command()
@click.argument("name")
@click.option("--days", type=click.IntRange(1, LONGEST_DAYS), help="Let it expire after so long.")
def token(name: str, days: int | None) -> Outcome:
    """Print a new token for "Authorization: Bearer ..."."""
    secret = issue_token(_existing(name), "glossa user token", days)
    return Outcome({"token": secret}, [secret])


@user.command()
@click.argument("name")
def tokens(name: str) -> Outcome:
    """List a person's tokens."""
    held = _existing(name).tokens.order_by("pk")
    rows = list(held.values("id", "name", "created_at", "expires_at", "last_used_at"))
    text = [
        Message(
            "{id}: {name}. Made {made}, last used {used}, expires {expires}.",
            id=one.pk,
            name=one.name,
            made=_day(one.created_at),
            used=_day(one.last_used_at),
            expires=_day(one.expires_at),
        )
        for one in held
    ]
    return Outcome({"tokens": rows}, text or [Message("{name} has no tokens.", name=name)])


@user.command()
@click.argument("name")
@click.option("--token", "token_id", type=int, metavar="ID", help="Only this one.")
def revoke(name: str, token_id: int | None) -> Outcome:
    """Revoke a person's tokens."""
    held = _existing(name).tokens.all()
    count, _ = (held if token_id is None else held.filter(pk=token_id)).delete()
    if token_id is not None and not count:
        raise Refusal("{name} has no such token. `glossa user tokens` lists them.", name=name)
    return Outcome({"revoked": count}, [Message("Tokens revoked: {n}.", n=count)])


def _day(time: datetime | None) -> str:
    return timezone.localdate(time).isoformat() if time else "-"


def _existing(name: str) -> User:
    if person := find_user(name):
        return person
    raise Refusal('Nobody is named "{name}". Add them with `glossa user add`.', name=name)


def _set_password(person: User, *, from_stdin: bool) -> Outcome:
    if from_stdin:
        change_password(person, sys.stdin.readline().rstrip("\r\n"))
        return Outcome({}, [Message("The password is set.")])
    made_up = random_password()
    change_password(person, made_up)
    return Outcome({"password": made_up}, [Message("Password: {password}", password=made_up)])
