"""Pretraining from the browser, on the demo's drawn tongues."""

import re

from playwright.sync_api import expect

from tests.journeys.browsing import assert_accessible, button, sign_in

TRAINING_MS = 600_000


def test_a_researcher_pretrains_and_the_next_model_says_how_it_did(glossa, page):
    glossa.serve("--demo")
    sign_in(page, "demo-lead", re.search(r"demo-lead +(\S+)", glossa.output)[1])
    page.goto("/s/demo/models")
    panel = page.get_by_role("region", name="Pretraining", exact=True)
    panel.get_by_label("Pretraining budget").select_option("quick")
    button(panel, "Pretrain").click()
    expect(panel.get_by_role("progressbar")).to_be_visible()
    page.reload()
    expect(panel.get_by_text("Pretraining is done.")).to_be_visible(timeout=TRAINING_MS)
    expect(button(panel, "Pretrain again")).to_be_visible()
    assert_accessible(page)

    model = glossa.run("retrain", "demo", "body_color", "--budget", "quick")
    won = model["pretraining"] is not None
    assert model["trace"]["weights"].startswith("pretraining-" if won else "timm/")
    page.goto(f"/s/demo/models/{model['model']}")
    expect(page.get_by_text("Choice of weights").locator("..")).to_contain_text("in a trial")
