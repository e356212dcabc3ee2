import pytest
from playwright.sync_api import expect

from tests.journeys.browsing import call
from tests.journeys.reading_room import MASK, PASSWORD, Room, gray_photos, open_study

TWO_READERS = MASK + 'rule = "2 of 2"'


def stroke(room, down=0):
    room.press("b")
    room.drag(room.near_center(-100, down), room.near_center(100, down))
    # The ring that follows the pointer would cover the end of the stroke.
    room.page.mouse.move(0, 0)


def test_a_drawing_outlasts_a_reload_and_a_connection_lost_in_mid_stroke(glossa, page):
    open_study(glossa, MASK, gray_photos(1))
    room = Room(page).enter()
    expect(room.button("Outline")).to_have_attribute("aria-pressed", "true")
    expect(page.get_by_text("It fills when you let go.")).to_be_in_viewport()
    stroke(room, down=-100)
    drawn = room.overlay()
    page.reload()
    assert room.wait().overlay() == pytest.approx(drawn, abs=1)

    page.mouse.move(*room.near_center(-100))
    page.mouse.down()
    page.context.set_offline(True)
    page.mouse.move(*room.near_center(100))
    page.mouse.up()
    room.press("Enter")
    expect(page.get_by_text("This device is keeping 1 answer")).to_be_visible()

    context = page.context
    page.close()
    context.set_offline(False)
    room = Room(context.new_page())
    room.page.goto("/")
    room.expect_done()
    column = room.stored_mask()[:, 320]
    assert column[240]
    assert (column[1:] != column[:-1]).sum() == 4


def test_work_left_at_an_expired_sign_in_waits_for_its_own_reader(glossa, page):
    open_study(glossa, TWO_READERS, gray_photos(2), readers=("ann", "bob"))
    room = Room(page).enter("ann")
    stroke(room)
    page.context.set_offline(True)
    room.press("Enter")
    room.wait()
    stroke(room, down=80)
    drawn = room.overlay()
    page.context.clear_cookies(name="sessionid")
    page.context.set_offline(False)
    expect(room.button("Sign in")).to_be_visible()

    sent = []
    page.on("request", lambda request: request.url.endswith("/readings") and sent.append(request))
    room.enter("bob")
    assert room.overlay() is None
    assert sent == []

    page.context.clear_cookies()
    page.reload()
    room.enter("ann")
    assert room.overlay() == pytest.approx(drawn, abs=1)
    assert room.stored_mask()[240, 320]

    # Bob signs in again, as from another tab, while Ann's drawing is still on screen.
    call(page, "session", username="bob", password=PASSWORD)
    sent.clear()
    room.press("Enter")
    expect(room.button("Account of bob")).to_be_visible()
    assert sent == []


def test_a_later_tab_is_told_and_can_take_the_draft_over(glossa, page):
    open_study(glossa, MASK, gray_photos(1))
    first = Room(page).enter()
    stroke(first)
    drawn = first.overlay()

    second = Room(page.context.new_page())
    second.page.goto("/")
    expect(second.page.get_by_role("alert")).to_contain_text("You are reading in another tab")
    expect(first.photo).to_be_visible()
    second.button("Read here instead").click()

    expect(page.get_by_role("alert")).to_contain_text("You are reading in another tab")
    assert second.wait().overlay() == pytest.approx(drawn, abs=1)

    second.press("Enter")
    second.expect_done()
    page.goto("/s/pilot/history")
    page.locator(".history-entry").click()
    first.button("Read here instead").click()
    assert first.wait().overlay() == pytest.approx(drawn, abs=1)
    first.press("s")
    expect(page).to_have_url("/s/pilot/read")


def test_a_later_device_is_told_and_its_answer_can_stand_as_a_correction(glossa, new_page):
    open_study(glossa, MASK, gray_photos(1))
    desk, tablet = Room(new_page()).enter(), Room(new_page()).enter()
    stroke(desk, down=-100)
    stroke(tablet)
    desk.press("Enter")
    desk.expect_done()

    tablet.press("Enter")
    expect(tablet.page.get_by_role("alert")).to_contain_text("in another window")
    assert not desk.stored_mask()[240, 320]
    tablet.button("Open it").click()
    with tablet.page.expect_response("**/readings"):
        tablet.button("Save correction").click()

    assert desk.stored_mask()[240, 320]
