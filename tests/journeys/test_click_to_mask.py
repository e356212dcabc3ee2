"""With the real network, on real workers."""

import numpy as np
from playwright.sync_api import expect

from ml.agreement.overlap import dice
from ml.answers import Mask
from ml.imaging.synthetic import draw_tongue
from tests.journeys.browsing import assert_accessible
from tests.journeys.reading_room import MASK, Room, gray_photos, open_study
from tests.processes import eventually

# The first photo of an install waits for the model to be fetched, loaded and exported.
FIRST_EMBEDDING_MS = 300_000


def is_frame(rgb):
    return (rgb[..., 1] > 200) & (rgb[..., 0] < 90) & (rgb[..., 2] < 90)


def test_a_box_gives_the_tongue_and_a_click_and_the_brush_change_it(glossa, page):
    tongue = draw_tongue(3)
    # A green frame tells where the photo is on the screen.
    photo = np.full_like(tongue.pixels, (0, 255, 0))
    photo[4:-4, 4:-4] = tongue.pixels[4:-4, 4:-4]
    open_study(glossa, MASK, [photo], consent="label,train", workers=True)
    room = Room(page).enter()
    left, top, right, _ = room.on_screen(is_frame)
    scale = (right - left) / photo.shape[1]

    def at(x, y):
        return left + x * scale, top + y * scale

    def answered(act, timeout=None):
        with page.expect_response("**/mask", timeout=timeout) as response:
            act()
        return Mask(**response.value.json()["mask"]).to_array()

    rows, columns = np.nonzero(tongue.mask)
    room.press("w")
    expect(page.get_by_text("Preparing this photo")).to_be_visible()
    corners = at(columns.min(), rows.min()), at(columns.max(), rows.max())
    boxed = answered(lambda: room.drag(*corners), FIRST_EMBEDDING_MS)
    assert dice(Mask.from_array(boxed), Mask.from_array(tongue.mask)) > 0.95
    expect(page.get_by_text("Click beside the mask to add")).to_be_visible()
    assert_accessible(page)

    x, y = int(columns[rows == rows.max()].mean()), rows.max() - 8
    clicked = answered(lambda: page.mouse.click(*at(x, y)))
    assert boxed[y, x]
    assert not clicked[y, x]
    # The tip is gone from the screen.
    eventually(lambda: room.overlay()[3] < corners[1][1] - 4)

    room.press("Control+z", "b")
    page.mouse.click(*at(30, 30))
    room.press("Enter")
    room.expect_done()
    stored = room.stored_mask()
    assert stored[30, 30]
    assert np.array_equal(stored[60:], boxed[60:])


def test_without_consent_the_tool_says_so_and_the_brush_works(glossa, page):
    open_study(glossa, MASK, gray_photos(1), workers=True)
    room = Room(page).enter()
    room.button("Click to mask").click()
    expect(page.get_by_text("its patient has not consented")).to_be_visible()
    room.press("b")
    room.drag(room.near_center(), room.near_center(40))
    room.press("Enter")
    room.expect_done()
    assert room.stored_mask().any()
