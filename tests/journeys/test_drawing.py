import numpy as np
import pytest
from playwright.sync_api import expect

from tests.journeys.browsing import assert_accessible
from tests.journeys.reading_room import BOXES, MASK, Room, gray_photos, open_study


def photo_with_patch(width, height, patch):
    photo = np.zeros((height, width, 3), np.uint8)
    photo[patch] = 255
    return photo


def is_patch(rgb):
    return rgb.min(axis=2) > 127


def test_tracing_a_patch_while_zoomed_on_a_dense_display_gives_its_very_pixels(glossa, new_page):
    photo = photo_with_patch(3000, 2000, np.s_[701:724, 1903:1940])
    open_study(glossa, MASK, [photo])
    room = Room(new_page(device_scale_factor=2.625)).enter()
    left, top, right, bottom = room.on_screen(is_patch)
    room.page.mouse.move((left + right) / 2, (top + bottom) / 2)
    with room.page.expect_request_finished(lambda request: "size=full" in request.url):
        room.page.mouse.wheel(0, -5500)
    room.page.set_viewport_size({"width": 1201, "height": 777})
    room.press("p")

    left, top, right, bottom = patch = room.on_screen(is_patch)
    assert right - left > 37 * 8
    for corner in (left, top), (right, top), (right, bottom), (left, bottom):
        room.page.mouse.click(*corner)
    room.press("Enter")
    assert room.overlay() == pytest.approx(patch, abs=2)
    room.press("h")
    assert room.overlay() is None
    room.press("Enter")

    room.expect_done()
    assert np.array_equal(room.stored_mask(), photo[..., 0] == 255)


def test_a_pinch_zooms_without_a_mark_and_a_finger_draws(glossa, new_page):
    photo = photo_with_patch(640, 480, np.s_[200:230, 300:350])
    open_study(glossa, MASK, [photo])
    tablet = {"viewport": {"width": 820, "height": 1100}, "has_touch": True, "is_mobile": True}
    room = Room(new_page(device_scale_factor=2, **tablet)).enter()
    screen = room.page.context.new_cdp_session(room.page)

    def touch(*moments):
        for index, fingers in enumerate([*moments, []]):
            kind = "touchMove" if index and fingers else "touchStart" if fingers else "touchEnd"
            points = [{"x": x, "y": y, "id": id_} for id_, (x, y) in enumerate(fingers)]
            screen.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": points})

    before = room.on_screen(is_patch)
    touch(*([room.near_center(-apart), room.near_center(apart)] for apart in (40, 80, 120, 160)))
    left, top, right, bottom = room.on_screen(is_patch)
    assert right - left == pytest.approx(4 * (before[2] - before[0]), rel=0.02)
    assert room.overlay() is None

    room.button("Outline").tap()
    touch([(left, top)], [(right, top)], [(right, bottom)], [(left, bottom)])
    room.button("Submit").tap()
    room.expect_done()
    assert np.array_equal(room.stored_mask(), photo[..., 0] == 255)


def test_boxes_are_drawn_moved_resized_and_deleted(glossa, page):
    open_study(glossa, BOXES, [photo_with_patch(320, 240, np.s_[60:100, 50:130])])
    room = Room(page).enter()
    left, top, right, bottom = room.on_screen(is_patch)

    room.drag((right + 100, top), (right + 150, bottom))
    room.drag((left - 40, top + 20), (left + 20, top + 80))
    expect(room.question("Fissures")).to_contain_text("2 boxes")
    room.drag((left - 10, top + 50), (left + 30, top + 30))
    room.drag((left + 60, top + 60), (right, bottom))
    page.mouse.click(right + 125, top + 30)
    room.press("Delete", "x", "Control+z")
    assert_accessible(page)
    room.press("Enter")

    room.expect_done()
    assert room.stored()[0]["fissures"]["answer"] == {
        "boxes": [{"x": 50, "y": 60, "width": 80, "height": 40}]
    }


def test_a_mask_and_a_box_can_be_drawn_with_the_keyboard_alone(glossa, page):
    open_study(glossa, MASK + BOXES, gray_photos(1))
    room = Room(page).enter()
    right, down, left, up = ([f"Arrow{way}"] * 8 for way in ("Right", "Down", "Left", "Up"))

    room.press("b", "Space", *right, *down, *left, *up, "Space", "f")
    assert_accessible(page)
    room.press("Enter", "Space", *right, *down, "Space", "Enter")

    room.expect_done()
    (box,) = room.stored()[0]["fissures"]["answer"]["boxes"]
    assert (box["x"], box["y"]) == (320, 240)
    side = int(box["width"])
    assert box["height"] == side > 40
    # The brush went around this square, and only filling the hole covers its middle.
    mask = room.stored_mask()
    assert mask[240 : 240 + side, 320 : 320 + side].all()
    assert not mask[:220].any()


def test_one_key_accepts_a_proposal_unchanged(glossa, page):
    count = 6
    open_study(glossa, BOXES, gray_photos(count))
    table = glossa.folder / "boxes.csv"
    rows = "".join(f"{number},10.5,20.25,100,50\n" for number in range(count))
    table.write_text(f"photo,x,y,width,height\n{rows}", encoding="utf-8")
    report = glossa.run("import", "labels", "pilot", table, "--question", "fissures", "--proposals")
    assert report["added"] > 0
    room = Room(page).enter()

    for done in range(count):
        expect(page.get_by_text(f"{done} read today")).to_be_visible()
        # Test patients, who are drawn at random, get no proposal.
        if not room.wait().button("Accept proposal").is_visible():
            room.press("x")
        room.press("Enter")

    room.expect_done()
    found = [box for asks in room.stored() for box in asks["fissures"]["answer"]["boxes"]]
    assert found == [{"x": 10.5, "y": 20.25, "width": 100, "height": 50}] * report["added"]
