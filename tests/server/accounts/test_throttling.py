import runpy

import pytest
from django.test import RequestFactory

from server.accounts.models import Attempt
from server.accounts.throttling import Origin, Throttled, Try
from tests.server.accounts.browsers import PASSWORD, Browser


@pytest.mark.parametrize("name", ["wang", "nobody"])
def test_the_sixth_guess_waits_five_minutes_whether_the_name_exists_or_not(wang, wait, name):
    browser = Browser()
    assert browser.guess(3, name) + browser.guess(3, name.upper()) == [400] * 5 + [429]
    wait(minutes=4)
    assert browser.sign_in(name).headers["Retry-After"] == "60"
    wait(minutes=1)
    assert browser.sign_in().status_code == 200


def test_guessing_from_one_place_never_shuts_a_colleague_out_elsewhere(wang, wait):
    for _ in range(20):
        Browser("192.0.2.66").guess(3)
        wait(minutes=1)
        assert Browser().sign_in().status_code == 200


def test_guessing_from_many_places_stops_but_the_owners_browser_still_gets_in(wang):
    own = Browser()
    own.sign_in()
    own.delete("/api/session")
    statuses = [Browser(f"198.51.100.{n}").guess(1)[0] for n in range(21)]
    assert statuses == [400] * 20 + [429]
    assert own.sign_in().status_code == 200
    assert Browser("203.0.113.1").guess(1) == [429]


def test_one_address_cannot_try_every_name_nor_shut_out_the_ward_behind_it(wang):
    own = Browser()
    own.sign_in()
    own.delete("/api/session")
    assert [Browser().guess(1, f"name {n}")[0] for n in range(31)] == [400] * 30 + [429]
    assert own.sign_in().status_code == 200


def test_a_known_browser_is_throttled_too_and_is_known_to_one_account_only(clinic, wang):
    other, own = clinic.person("Li", "lead").user, Browser()
    own.sign_in()
    own.delete("/api/session")
    assert own.guess(6)[-1] == 429
    own.cookies[f"known-{other.pk}"] = own.cookies[f"known-{wang.pk}"].value
    own.guess(1, "Li")
    assert not Attempt.objects.latest("pk").known


def test_a_screen_left_open_is_no_place_to_guess_the_password(wang):
    browser = Browser()
    browser.sign_in()
    statuses = [browser.send("password", current="x", new="y").status_code for _ in range(5)]
    assert statuses == [400] * 5
    assert browser.send("second-factor", password=PASSWORD).status_code == 429


def test_tries_count_while_their_passwords_are_still_being_checked(wang):
    for _ in range(5):
        Try(wang, Origin("192.0.2.1"))
    with pytest.raises(Throttled):
        Try(wang, Origin("192.0.2.1"))


def test_a_password_typed_as_the_name_is_not_stored(db):
    Browser().guess(1, PASSWORD)
    assert PASSWORD not in str(Attempt.objects.values().get())


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("192.0.2.1", "192.0.2.1:50123"),
        ("192.0.2.1", "::ffff:192.0.2.1"),
        ("2001:db8::1", "[2001:db8::2]:443"),
    ],
)
def test_a_machine_is_one_origin_however_it_is_written(one, other):
    assert Origin.of_address(one) == Origin.of_address(other) != Origin.of_address("unknown")


@pytest.mark.parametrize(
    ("peer", "origin"), [("127.0.0.1", "192.0.2.7"), ("192.0.2.9", "192.0.2.9")]
)
def test_only_a_trusted_proxy_says_whose_a_request_is(transactional_db, settings, peer, origin):
    settings.TRUSTED_PROXIES = "127.0.0.1"
    application = runpy.run_module("server.config.wsgi")["application"]
    request = RequestFactory().post(
        "/api/session",
        {"username": "a", "password": "b"},
        "application/json",
        REMOTE_ADDR=peer,
        # The client made the first up, and the proxy added the second.
        HTTP_X_FORWARDED_FOR="203.0.113.5, 192.0.2.7",
    )
    application(request.environ, lambda *_: None)
    assert Attempt.objects.get().origin == origin
