import base64

import pytest
from django.utils import timezone

from server.accounts.models import RecoveryCode
from tests.server.accounts.authenticator import code_at
from tests.server.accounts.browsers import PASSWORD, Browser


class Phone:
    def __init__(self):
        self.browser = Browser()
        self.browser.sign_in()
        self.key = self.browser.send("second-factor", password=PASSWORD).json()["key"]

    def code(self, ahead=0):
        return code_at(self.key, timezone.now().timestamp() + ahead)


@pytest.fixture
def phone(wang, wait):
    phone = Phone()
    phone.recovery = phone.browser.send("second-factor/on", code=phone.code()).json()["codes"]
    wait(minutes=2)
    return phone


def test_the_tests_own_app_gives_the_code_that_the_rfc_publishes():
    assert code_at(base64.b32encode(b"12345678901234567890"), 1111111109) == "081804"


def test_nothing_changes_until_the_app_has_given_a_right_code(wang):
    phone = Phone()
    assert phone.browser.send("second-factor/on", code=phone.code(ahead=300)).status_code == 400
    assert Browser().sign_in().status_code == 200


def test_the_password_alone_opens_no_session_and_a_code_works_once(phone):
    browser = Browser()
    assert (browser.sign_in().json()["code"], browser.is_signed_in) == ("code_needed", False)
    assert browser.sign_in(password="wrong", code=phone.code()).json()["code"] == "refused"
    assert browser.sign_in(code=phone.code()).status_code == 200
    assert Browser().sign_in(code=phone.code()).status_code == 400


@pytest.mark.parametrize(("ahead", "status"), [(-60, 400), (-30, 200), (30, 200), (60, 400)])
def test_a_phones_clock_may_be_half_a_minute_off(phone, ahead, status):
    code = phone.code(ahead)
    assert Browser().sign_in(code=f"{code[:3]} {code[3:]}").status_code == status


def test_knowing_the_password_gives_no_more_guesses_at_the_code(phone):
    for _ in range(5):
        assert Browser().sign_in().json()["code"] == "code_needed"
        Browser().sign_in(code="wrong")
    assert Browser().sign_in(code=phone.code()).status_code == 429


def test_a_recovery_code_works_once_and_until_it_is_replaced(phone):
    first, second, *_ = phone.recovery
    assert first not in str(RecoveryCode.objects.values())
    assert [Browser().sign_in(code=first.upper()).status_code for _ in range(2)] == [200, 400]
    assert phone.browser.get("/api/second-factor").json()["recovery_codes_left"] == 9
    phone.browser.send("second-factor/recovery-codes", password=PASSWORD)
    assert Browser().sign_in(code=second).status_code == 400


def test_it_is_neither_turned_off_nor_replaced_without_the_password(phone):
    for route in ("second-factor", "second-factor/off", "second-factor/recovery-codes"):
        assert phone.browser.send(route, password="wrong").status_code == 400
    assert Browser().sign_in().status_code == 400
    phone.browser.send("second-factor/off", password=PASSWORD)
    assert Browser().sign_in().status_code == 200
