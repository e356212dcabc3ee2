"""From upload to a corrected proposal in the next dataset, in browsers and with real workers."""

import numpy as np
import pytest
from PIL import Image, ImageDraw
from playwright.sync_api import expect

from ml.answers import from_json
from tests.journeys import toy_defaults
from tests.journeys.browsing import assert_accessible, button, call, heading, lead_a_study, sign_in
from tests.journeys.pictures import with_grain
from tests.journeys.reading_room import BOXES, MASK, PASSWORD, Room
from tests.processes import eventually

QUESTIONS = f'{MASK}{BOXES}[questions.coating]\nkind = "choice"\noptions = ["thin", "thick"]\n'
TEAM = {
    "ai": "physician",
    "bo": "physician",
    "chen": "physician",
    "dai": "annotator",
    "en": "researcher",
}
# Of a study's first 20 patients, 4 are test patients. So 7 photos give the 3 that training takes,
# and of 5 more at least one gets a proposal.
FIRST, LATER = range(7), range(7, 12)
CARD = np.s_[10:24, 8:26]
TRAINING_MS = 600_000


@pytest.fixture
def server(glossa):
    glossa.environment |= toy_defaults.ENVIRONMENT
    return glossa.serve()


def draw_photo(folder, number):
    """A red tongue with a black fissure, beside a white card."""
    picture = Image.new("RGB", (160, 120), (200, 170, 140))
    left, top = 48 + 2 * number, 14 + number
    pen = ImageDraw.Draw(picture)
    pen.ellipse((left, top, left + 60, top + 76), fill=(210, 70, 90))
    pen.rectangle((left + 27, top + 20, left + 33, top + 50), fill="black")
    pixels = np.array(with_grain(picture, number))
    pixels[CARD] = 255
    Image.fromarray(pixels).save(path := folder / f"{number}.png")
    return path


def is_tongue(rgb):
    return rgb[..., 0] - rgb[..., 1] > 100


def is_fissure(rgb):
    return rgb.max(axis=2) < 60


def is_card(rgb):
    return rgb.min(axis=2) > 197


def upload(page, folder, numbers):
    page.goto("/s/pilot/upload")
    page.get_by_label("Choose files").set_input_files([draw_photo(folder, n) for n in numbers])
    page.get_by_role("checkbox", name="Labeling").check()
    page.get_by_role("checkbox", name="Training").check()
    page.get_by_label("Where it is on file").fill("Binder 3")
    button(page, "Upload the photos").click()
    expect(button(page, f"Added {len(numbers)}")).to_be_visible()


def choose(page, physician, option):
    """Answer the first photo that is offered, and leave."""
    room = Room(page).enter(physician)
    with page.expect_response("**/readings"):
        room.button(option).click()
    page.close()


def draw_tongue_and_fissure(room):
    left, top, right, bottom = room.wait().on_screen(is_tongue)
    fissure = room.on_screen(is_fissure)
    turn = np.linspace(0, 2 * np.pi, 12, endpoint=False)
    xs = left + (right - left) * (1 + np.cos(turn)) / 2
    ys = top + (bottom - top) * (1 + np.sin(turn)) / 2
    room.press("o")
    room.drag(*zip(xs, ys, strict=True))
    room.press("Enter")
    room.drag(fissure[:2], fissure[2:])
    with room.page.expect_response("**/readings"):
        room.press("Enter")


def add_the_card_to_a_proposal(room):
    while "proposal" not in room.wait().question("Tongue").inner_text().lower():
        with room.page.expect_response("**/skip"):
            room.press("s")
    left, top, right, bottom = room.on_screen(is_card)
    room.press("p")
    for corner in (left, top), (right, top), (right, bottom), (left, bottom):
        room.page.mouse.click(*corner)
    with room.page.expect_response("**/readings"):
        room.press("Enter", "Enter", "x", "Enter")


def frozen_masks(page, dataset):
    items = call(page, f"studies/pilot/datasets/{dataset['id']}/items")["results"]
    return {item["photo"]: from_json(item["labels"]["tongue"]).to_array() for item in items}


def test_a_corrected_proposal_reaches_the_next_dataset_pixel_for_pixel(server, new_page, tmp_path):
    lead = new_page()
    lead_a_study(lead, server, file=QUESTIONS)
    for name, role in TEAM.items():
        options = ("--study", "pilot", "--role", role, "--password-stdin")
        server.run("user", "add", name, *options, stdin=PASSWORD)
    lead.goto("/s/pilot")
    expect(heading(lead, "Next steps")).to_be_visible()
    assert_accessible(lead)
    upload(lead, tmp_path, FIRST)

    choose(new_page(), "ai", "Thin")
    choose(new_page(), "bo", "Thick")
    assert call(lead, "studies/pilot/cases?status=final")["count"] == 0
    choose(new_page(), "chen", "Thick")
    lead.goto("/s/pilot/photos?question=coating&choice=thick")
    lead.get_by_role("link").filter(has_text="CoatingThick").click()
    expect(lead.get_by_role("main").get_by_role("listitem")).to_contain_text(
        ["aiThin", "boThick", "chenThick"]
    )

    annotator = Room(new_page()).enter("dai")
    for _ in FIRST:
        draw_tongue_and_fissure(annotator)
    annotator.expect_done()
    annotator.page.goto("/s/pilot/history")
    upload(lead, tmp_path, LATER)

    researcher = new_page()
    sign_in(researcher, "en", PASSWORD)
    researcher.get_by_role("link", name="Models").click()
    card = researcher.get_by_role("region", name="Tongue", exact=True)
    card.get_by_label("Budget").select_option("quick")
    button(card, "Train").click()
    expect(card.get_by_role("progressbar")).to_be_visible()
    assert_accessible(researcher)
    expect(card.get_by_role("progressbar")).to_be_hidden(timeout=TRAINING_MS)
    expect(card).to_contain_text("Version 1 is trained and live.")
    expect(card).to_contain_text("Provisional")
    expect(card).to_contain_text("Not yet scored")
    eventually(lambda: call(researcher, "studies/pilot/jobs?kind=propose&state=done")["count"], 120)

    annotator.page.goto("/s/pilot/read")
    add_the_card_to_a_proposal(annotator)
    proposed = from_json(annotator.stored()[-1]["tongue"]["proposal"]["answer"]).to_array()
    assert proposed.any()
    assert not proposed[CARD].any()

    card.get_by_role("link", name="Versions and datasets").click()
    button(researcher, "Freeze a dataset now").click()
    expect(researcher.get_by_text("holds today")).to_be_visible()
    datasets = call(researcher, "studies/pilot/datasets?target=tongue")["results"]
    after, before = (frozen_masks(researcher, dataset) for dataset in datasets)
    (corrected,) = after.keys() - before.keys()
    proposed[CARD] = True
    assert np.array_equal(after[corrected], proposed)
