"""Accounts, invitations, tokens and roles."""

import json

import pytest
from click.testing import CliRunner
from django.utils import timezone
from rest_framework.test import APIClient

from server.accounts.models import Token, User
from server.accounts.setup import first_account_path
from server.cli.main import glossa
from server.studies.models import Invitation

ACCOUNT = {"username": "李医生", "password": "plum-river-42"}


def post(client, route, body):
    return client.post(f"/api/{route}", body, format="json")


@pytest.fixture
def link(lead):
    return lead.post("invitations", {"roles": ["physician"]})["path"].lstrip("/")


def test_the_first_link_works_once_and_leads_the_studies_made_so_far(clinic):
    secret = first_account_path().removeprefix("/setup/")
    assert post(APIClient(), "first-account", {**ACCOUNT, "secret": "x"}).status_code == 400
    session = post(APIClient(), "first-account", {**ACCOUNT, "secret": secret}).json()
    assert [(s["key"], "lead" in s["roles"]) for s in session["studies"]] == [("pilot", True)]
    again = post(APIClient(), "first-account", {**ACCOUNT, "username": "b", "secret": secret})
    assert (again.status_code, first_account_path()) == (400, None)


def test_an_invitation_admits_one_person_with_its_roles(link):
    client = APIClient()
    post(client, link, {"account": ACCOUNT})
    assert client.get("/api/session").json()["studies"][0]["roles"] == ["physician"]
    assert post(APIClient(), link, {"account": {**ACCOUNT, "username": "b"}}).status_code == 400


def test_a_weak_password_or_a_taken_name_does_not_use_up_an_invitation(link):
    for account in {**ACCOUNT, "password": "12345678"}, {**ACCOUNT, "username": "LEAD"}:
        assert post(APIClient(), link, {"account": account}).status_code == 400
    assert post(APIClient(), link, {"account": ACCOUNT}).status_code == 200


def test_an_expired_invitation_makes_no_account(link):
    Invitation.objects.update(expires_at=timezone.now())
    assert post(APIClient(), link, {"account": ACCOUNT}).status_code == 400
    assert User.objects.count() == 1


def test_a_session_needs_the_csrf_token_to_change_anything(link):
    client = APIClient(enforce_csrf_checks=True)
    post(client, link, {"account": ACCOUNT})
    assert post(client, "studies/pilot/queue", {}).status_code == 403
    client.credentials(HTTP_X_CSRFTOKEN=client.cookies["csrftoken"].value)
    assert post(client, "studies/pilot/queue", {}).status_code == 200


def test_the_last_lead_cannot_step_down_and_a_removed_member_is_out(clinic, lead):
    lead.call("put", f"members/{lead.user.pk}", {"roles": ["researcher"]}, status=400)
    reader = clinic.person("reader", "physician")
    lead.call("put", f"members/{reader.user.pk}", {"roles": []})
    reader.post("queue", status=404)


def test_a_lead_who_is_removed_cannot_come_back_by_their_own_invitation(clinic, lead):
    other = clinic.person("other", "lead")
    theirs, ours = (one.post("invitations", {"roles": ["lead"]})["path"] for one in (other, lead))
    lead.call("put", f"members/{other.user.pk}", {"roles": []})
    assert post(other.client, theirs.lstrip("/"), {}).status_code == 400
    assert APIClient().get(f"/api{ours}").status_code == 200


def test_a_person_added_on_the_command_line_signs_in_by_password_and_by_token(clinic):
    add = ["user", "add", "wang", "--study", "pilot", "--role", "annotator", "--password-stdin"]
    assert CliRunner().invoke(glossa, add, input="plum-river-42\r\n").exit_code == 0
    assert post(APIClient(), "session", {**ACCOUNT, "username": "Wang"}).status_code == 200
    assert post(APIClient(), "session", {"username": "wang", "password": "x"}).status_code == 400

    token = json.loads(CliRunner().invoke(glossa, ["user", "token", "wang", "--json"]).stdout)
    client = APIClient(headers={"Authorization": f"Bearer {token['token']}"})
    assert client.get("/api/studies/pilot").json()["roles"] == ["annotator"]
    assert token["token"] not in Token.objects.get().digest
    client.delete(f"/api/tokens/{Token.objects.get().pk}")
    assert client.get("/api/studies/pilot").status_code == 401


def test_only_leads_and_administrators_start_studies(clinic, lead):
    new = {"key": "lips", "template": "lips"}
    assert post(clinic.person("reader", "physician").client, "studies", new).status_code == 403
    assert post(lead.client, "studies", new).status_code == 201
    assert post(lead.client, "studies", new).status_code == 400


def test_an_id_too_large_for_the_database_is_no_server_error(lead):
    lead.call("put", f"members/{10**30}", {"roles": []}, status=404)
    lead.get("photos", status=400, patient=10**30)
