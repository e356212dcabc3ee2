"""A tablet on the ward: an encrypted connection, a lost password, a second factor, a time-out."""

import hashlib
import sqlite3
import ssl
import time
from contextlib import closing

import httpx
import pytest
from playwright.sync_api import expect

from ml.imaging.encode import encode_png
from tests.journeys.browsing import assert_accessible, button, heading, row, sign_in
from tests.journeys.reading_room import MASK, PASSWORD, Room, gray_photos
from tests.server.accounts.authenticator import code_at
from tests.server.exchange.bringing import write

NEW = "plum blossom ledger"


@pytest.fixture
def ward(glossa):
    write(glossa.folder, {"study.toml": MASK, "a.png": encode_png(gray_photos(1)[0])})
    glossa.run("study", "create", "pilot", "--file", glossa.folder / "study.toml")
    glossa.run(
        "import", "photos", "pilot", glossa.folder / "a.png", "--consent=label", "--consent-ref=x"
    )
    for name, role in (("lin", "lead"), ("ann", "annotator")):
        glossa.run(
            "user", "add", name, "--study=pilot", "--role", role, "--password-stdin", stdin=PASSWORD
        )
    glossa.url = glossa.url.replace("http:", "https:")
    return glossa.serve("--tls", "--no-workers")


def check_connection(ward):
    """As a device that trusts this server's authority and no other."""
    authority = ward.data / "tls" / "authority.crt"
    trust = ssl.create_default_context(cafile=authority)
    trust.verify_flags |= ssl.VERIFY_X509_STRICT
    response = httpx.get(f"{ward.url}/glossa.crt", verify=trust, trust_env=False)
    assert response.content == authority.read_bytes()
    assert "max-age" in response.headers["Strict-Transport-Security"]
    digest = hashlib.sha256(ssl.PEM_cert_to_DER_cert(response.text)).digest()
    assert digest.hex(" ").upper() in " ".join(ward.output.split())


def reset_link(page):
    sign_in(page, "lin", PASSWORD)
    page.goto("/s/pilot/members")
    button(row(page, "ann"), "Reset password").click()
    page.get_by_label("Your own password").fill(PASSWORD)
    button(page, "Make the link").click()
    return page.get_by_label("Reset link").input_value()


def add_authenticator(page):
    """Gives a recovery code."""
    page.goto("/account")
    button(page, "Turn it on").click()
    dialog = page.get_by_role("dialog")
    dialog.get_by_label("Current password").fill(NEW)
    button(dialog, "Continue").click()
    key = dialog.locator("code").inner_text().replace(" ", "")
    assert_accessible(page)
    dialog.get_by_label("Code from the app").fill(code_at(key, time.time()))
    button(dialog, "Continue").click()
    return dialog.get_by_role("listitem").first.inner_text()


def test_a_reader_on_a_tablet_gets_back_in_and_finds_their_drawing_after_a_time_out(ward, new_page):
    check_connection(ward)
    link = reset_link(new_page(ignore_https_errors=True))

    page = new_page(ignore_https_errors=True)
    page.goto(link)
    page.get_by_label("New password").fill(NEW)
    page.get_by_label("Password again").fill(NEW)
    button(page, "Set the password").click()
    expect(heading(page, "Sign in")).to_be_visible()
    sign_in(page, "ann", NEW)
    assert all(cookie["secure"] for cookie in page.context.cookies())
    recovery = add_authenticator(page)

    page.clock.install()
    page.goto("/s/pilot/read")
    room = Room(page).wait()
    with page.expect_response("**/session/activity"):
        room.press("b")
        room.drag(room.near_center(-100), room.near_center(100))
    page.mouse.move(0, 0)
    drawn = room.overlay()
    with closing(sqlite3.connect(ward.data / "glossa.sqlite3")) as database, database:
        database.execute("UPDATE django_session SET expire_date = '2000-01-01'")
    page.clock.fast_forward("31:00")
    expect(room.photo).to_be_hidden()

    page.get_by_label("Name").fill("ann")
    page.get_by_label("Password").fill(NEW)
    page.keyboard.press("Enter")
    expect(page.get_by_label("Code")).to_be_focused()
    page.keyboard.type(f"{recovery}\n")
    assert room.wait().overlay() == pytest.approx(drawn, abs=1)
