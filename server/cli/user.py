"""`glossa user`."""

import sys
from typing import Any

import click
from django.db import transaction

from ml.messages import Message, Refusal
from server.accounts.models import User
from server.accounts.tokens import issue_token
from server.accounts.users import change_password, create_user, find_user, random_password
from server.cli.command import Group, Outcome
from server.studies.members import add_roles
from server.studies.models import Role
from server.studies.studies import find_study

password_stdin = click.option(
    "--password-stdin",
    is_flag=True,
    help="Read the password from standard input. Without this, one is made up and printed.",
)


@click.group(cls=Group)
def user() -> None:
    """Add people, and give them passwords and API tokens."""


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
def token(name: str) -> Outcome:
    """Print a new token for "Authorization: Bearer ..."."""
    secret = issue_token(_existing(name), "glossa user token")
    return Outcome({"token": secret}, [secret])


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
