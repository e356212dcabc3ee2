import numpy as np
from PIL import Image
from playwright.sync_api import expect

from ml.features.chart import reference_colors
from ml.imaging.masks import encode_mask
from ml.imaging.synthetic import draw_tongue
from tests.journeys.browsing import assert_accessible, button, confirm, heading, row, sign_in
from tests.journeys.reading_room import PASSWORD
from tests.staging import Light, with_chart


def test_a_lead_calibrates_the_camera_then_picks_on_a_sheet_and_prints_it(glossa, page):
    warm, tongue = Light(gains=(0.9, 0.7, 0.5)), draw_tongue(2, 320, 240)
    photo, mask, chart = (glossa.folder / name for name in ("a.jpg", "a.png", "chart.png"))
    Image.fromarray(warm.on(tongue.pixels)).save(photo)
    mask.write_bytes(encode_mask(tongue.mask))
    table = np.full((300, 400, 3), 150, np.uint8)
    Image.fromarray(warm.on(with_chart(table, reference_colors(), 0.7))).save(chart)
    glossa.run("study", "create", "pilot", "--template", "diabetes")
    glossa.run("import", "photos", "pilot", photo, "--consent", "label,share", "--consent-ref", "x")
    glossa.run("import", "labels", "pilot", mask, "--question", "tongue_mask", "--final")
    lead = ("--study", "pilot", "--role", "lead", "--password-stdin")
    glossa.run("user", "add", "lin", *lead, stdin=PASSWORD)
    glossa.serve()
    sign_in(page, "lin", PASSWORD)

    page.goto("/s/pilot/devices")
    button(page, "Calibrate").click()
    page.locator("input[type=file]").set_input_files(chart)
    confirm(page, "Calibrate")
    expect(button(page, "Calibrate again")).to_be_visible()
    assert_accessible(page)

    page.goto("/s/pilot/photos/1")
    page.get_by_role("link", name="Analysis sheet").click()
    expect(page.get_by_text("By the device's calibration")).to_be_visible()
    page.locator(".stage-surface[aria-busy=false]").click()
    expect(row(page, "1. Point at")).to_be_visible()
    assert_accessible(page)

    page.context.add_init_script("window.print = () => (document.title = 'printed')")
    with page.expect_popup() as opened:
        button(page, "Print").click()
    expect(opened.value).to_have_title("printed")
    expect(heading(opened.value, "Tongue coating")).to_be_visible()
    expect(row(opened.value, "1. Point at")).to_be_visible()
