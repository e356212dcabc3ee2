"""With nobody asking, a wrong mask reaches the re-read list. A lead replays the labels."""

from PIL import Image
from playwright.sync_api import expect

from ml.imaging.synthetic import draw_tongue
from tests.journeys.browsing import assert_accessible, button, call, confirm, heading, row, sign_in
from tests.journeys.reading_room import PASSWORD
from tests.processes import eventually

STUDY = """
[questions.tongue]
kind = "mask"
"""
PATIENTS = 44


def import_masks(glossa):
    """Drawn tongues. Six masks are left empty, so that test patients will hardly have them all."""
    photos, masks = glossa.folder / "photos", glossa.folder / "masks"
    photos.mkdir(), masks.mkdir()
    for number in range(PATIENTS):
        tongue = draw_tongue(number, 160, 120)
        Image.fromarray(tongue.pixels).save(photos / f"{number}.png")
        inside = tongue.mask & (number >= 6)
        Image.fromarray(inside).save(masks / f"{number}.png")
    (file := glossa.folder / "study.toml").write_text(STUDY, "utf-8")
    glossa.run("study", "create", "pilot", "--file", file)
    consent = ("--consent", "label,train", "--consent-ref", "drawn")
    glossa.run("import", "photos", "pilot", photos, *consent)
    roles = ("--role", "lead", "--role", "adjudicator")
    glossa.run("user", "add", "lin", "--study", "pilot", *roles, "--password-stdin", stdin=PASSWORD)
    return masks


def stop_retraining(page):
    """Training would only keep the worker from the jobs under test."""
    token = next(one["value"] for one in page.context.cookies() if one["name"] == "csrftoken")
    route = "/api/studies/pilot/learning/tongue/loop"
    assert page.request.put(route, data={"automatic": False}, headers={"X-CSRFToken": token}).ok


def test_an_adjudicator_sends_a_doubted_mask_back_and_a_lead_simulates(glossa, new_page):
    masks = import_masks(glossa)
    glossa.serve()
    page = new_page()
    sign_in(page, "lin", PASSWORD)
    stop_retraining(page)
    glossa.run("import", "labels", "pilot", masks, "--question", "tongue", "--final")

    page.goto("/s/pilot/simulation")
    button(page, "Simulate").click()
    expect(heading(page, "Result")).to_be_visible(timeout=300_000)
    expect(row(page, "Random order").last).to_be_visible()
    expect(page.locator(".simulation-plot")).not_to_have_js_property("naturalWidth", 0)
    assert_accessible(page)
    with page.expect_download() as download:
        page.get_by_role("link", name="Download the report").click()
    assert "not a medical device" in download.value.path().read_text("utf-8")

    doubts = eventually(lambda: call(page, "studies/pilot/doubts")["results"])
    names = {call(page, f"studies/pilot/photos/{each['photo']}")["name"] for each in doubts}
    assert names <= {f"{number}.png" for number in range(6)}
    page.goto("/s/pilot/rereads")
    expect(button(page, "Send back")).to_have_count(len(doubts))
    assert_accessible(page)
    button(page, "Send back").first.click()
    confirm(page, "Send back")
    expect(button(page, "Send back")).to_have_count(len(doubts) - 1)
    assert call(page, f"studies/pilot/cases/{doubts[0]['case']}")["round"] == 2
