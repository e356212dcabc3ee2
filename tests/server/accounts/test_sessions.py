import pytest

from server.accounts.models import User
from tests.server.accounts.browsers import PASSWORD, Browser
from tests.server.exchange.bringing import run


@pytest.fixture
def browser(wang, wait):
    browser = Browser()
    browser.sign_in()
    return browser


def bearing(token):
    browser = Browser()
    browser.credentials(HTTP_AUTHORIZATION=f"Bearer {token}")
    return browser


def test_a_screen_that_only_polls_is_signed_out_after_half_an_hour(browser, wait):
    for _ in range(29):
        wait(minutes=1)
        assert browser.send("studies/pilot/queue").status_code == 200
        assert browser.is_signed_in
    wait(minutes=1)
    assert browser.send("studies/pilot/queue").status_code == 401
    assert browser.send("session/activity").status_code == 401


def test_someone_at_work_stays_signed_in_for_twelve_hours_and_no_longer(browser, wait):
    for _ in range(28):
        wait(minutes=25)
        assert browser.send("session/activity").status_code == 204
    wait(minutes=21)
    assert not browser.is_signed_in


@pytest.mark.parametrize("weak", ["plum-riv1", "password123", "8472910365", "wang-wang-"])
def test_a_short_common_numeric_or_namelike_password_is_refused(browser, weak):
    User.objects.update(username="wang-wang")
    assert browser.send("password", current=PASSWORD, new=weak).status_code == 400


def test_a_new_password_signs_every_other_browser_out(browser):
    other = Browser()
    other.sign_in()
    browser.send("password", current=PASSWORD, new="quiet river at dawn")
    assert (browser.is_signed_in, other.is_signed_in) == (True, False)


def test_a_screen_left_open_gives_nobody_a_token(browser):
    assert browser.send("tokens", name="mine now", password="a guess").status_code == 400
    assert browser.get("/api/tokens").json() == []


def test_a_token_shows_its_last_use_and_ends_with_its_days(browser, wait):
    made = browser.send("tokens", name="nightly", days=2, password=PASSWORD)
    script = bearing(made.json()["token"])
    assert browser.get("/api/tokens").json()[0]["last_used_at"] is None
    wait(days=1)
    assert script.get("/api/tokens").json()[0]["last_used_at"] is not None
    wait(days=1)
    assert script.get("/api/tokens").status_code == 401


def test_the_servers_owner_revokes_one_token_or_all(wang):
    scripts = [bearing(run("user", "token", "wang")["token"]) for _ in range(2)]
    first = run("user", "tokens", "wang")["tokens"][0]["id"]
    run("user", "revoke", "wang", "--token", first)
    assert [script.get("/api/tokens").status_code for script in scripts] == [401, 200]
    run("user", "revoke", "wang")
    assert scripts[1].get("/api/tokens").status_code == 401
