from playwright.sync_api import expect

from tests.journeys.browsing import assert_accessible
from tests.journeys.reading_room import CHOICES, Room, gray_photos, open_study


def test_each_choice_costs_one_key_and_going_back_corrects(glossa, page):
    open_study(glossa, CHOICES, gray_photos(3))
    room = Room(page).enter()
    expect(page.get_by_role("dialog")).to_contain_text("True Tone")
    room.press("Enter")
    expect(room.question("Body color")).to_contain_text("Judge the <b>sides</b>.")

    room.press("1", "2")
    room.wait().press("z")
    expect(room.button("Thick")).to_have_attribute("aria-pressed", "true")
    assert_accessible(page)
    room.press("3", "Enter")
    room.wait().press("s")
    room.wait().press("c")
    assert_accessible(page)
    room.press("1", "1")

    room.button("Read the skipped photos").click()
    room.wait().press("n")
    page.keyboard.type("See 1 and 2")
    with page.expect_response("**/notes") as note:
        room.button("Send").press("Enter")
    assert note.value.status == 204
    page.reload()
    room.wait().press("2", "2")

    room.expect_done()
    assert room.stored_choices() == [["purple", "thick"], [None, "thin"], ["red", "thick"]]
    first, second, _ = room.stored()
    assert [ask["revision"] for ask in first.values()] == [2, 1]
    assert second["body_color"]["answer"] == {"cannot_assess": "Blurred"}

    page.get_by_role("link", name="My readings").last.click()
    entry = page.get_by_role("link").filter(has_text="Corrected")
    expect(entry).to_contain_text("Purple")
    assert_accessible(page)
    entry.click()
    expect(room.button("Purple")).to_have_attribute("aria-pressed", "true")
    with page.expect_response("**/readings"):
        room.wait().press("2", "Enter")
    assert room.stored_choices()[0] == ["red", "thick"]


def test_a_phone_reads_in_chinese_without_scrolling(glossa, new_page):
    open_study(glossa, CHOICES, gray_photos(2))
    phone = {"viewport": {"width": 360, "height": 600}, "has_touch": True, "is_mobile": True}
    page = new_page(locale="zh-CN", **phone)
    room = Room(page).enter()
    room.button("已关闭").tap()

    for width, height in (1366, 640), (820, 1100), (740, 360), (360, 600):
        page.set_viewport_size({"width": width, "height": height})
        for control in room.photo, room.button("淡白"), room.button("紫"), room.button("下一题"):
            expect(control).to_be_in_viewport(ratio=0.99)
    assert room.photo.bounding_box()["height"] > 270
    assert_accessible(page)
    for option in "淡白", "厚", "红", "薄":
        room.wait().button(option).tap()

    room.expect_done()
    expect(page.locator("html")).to_have_attribute("lang", "zh-Hans")
    assert room.stored_choices() == [["pale", "thick"], ["red", "thin"]]


def test_a_double_click_or_a_held_key_answers_one_photo(glossa, page):
    open_study(glossa, '[questions.size]\nkind = "choice"\noptions = ["a", "b"]', gray_photos(4))
    room = Room(page).enter()
    page.wait_for_load_state("networkidle")

    room.button("A").dblclick()
    page.wait_for_load_state("networkidle")
    room.wait()
    for _ in range(5):
        page.keyboard.down("2")

    expect(page.get_by_text("2 read today · 2 left")).to_be_visible()
