"""A researcher's screens, on the demo's drawn tongues."""

import re

from PIL import Image
from playwright.sync_api import expect

from ml.imaging.synthetic import draw_tongue
from tests.journeys import toy_defaults
from tests.journeys.browsing import assert_accessible, button, call, confirm, heading, row, sign_in

TRAINING_MS = 600_000


def section(page, name):
    return page.get_by_role("region", name=name, exact=True)


def train(page, label, version):
    page.get_by_label("Budget").select_option("quick")
    button(page, "More settings").click()
    page.get_by_label("Goes live").select_option("always")
    button(page, "More settings").click()
    button(page, label).click()
    expect(page.get_by_text(f"Version {version} is trained and live.")).to_be_visible(
        timeout=TRAINING_MS
    )


def test_versions_are_compared_tried_scored_and_rolled_back(glossa, page, tmp_path):
    glossa.environment |= toy_defaults.ENVIRONMENT
    glossa.serve("--demo")
    sign_in(page, "demo-lead", re.search(r"demo-lead +(\S+)", glossa.output)[1])
    page.goto("/s/demo/models/of/body_color")
    page.get_by_label("Retrain automatically").click()
    expect(page.get_by_text("It retrains only when someone asks.")).to_be_visible()
    train(page, "Train", 1)
    for case in call(page, "studies/demo/cases?question=body_color&status=disputed")["results"]:
        call(
            page,
            f"studies/demo/cases/{case['id']}/rulings",
            action="edit",
            answer={"choice": "red"},
        )
    train(page, "Retrain", 2)

    button(page, "Score the live model").click()
    expect(row(section(page, "Scoring"), "Version 2")).to_be_visible(timeout=TRAINING_MS)
    drawn = draw_tongue(1000)
    Image.fromarray(drawn.pixels).save(photo := tmp_path / "舌 #1.png")
    (broken := tmp_path / "broken.png").write_text("not a picture")
    page.get_by_label("Choose photos").set_input_files([photo, broken])
    expect(section(page, "Try the live model").get_by_role("listitem")).to_contain_text(
        ["舌 #1.pngAnswer", "not a picture"]
    )
    assert_accessible(page)

    first, second = (row(section(page, "Versions"), f"Version {number}") for number in (1, 2))
    button(first, "Roll back").click()
    confirm(page, "Roll back")
    expect(first).to_contain_text("Live")
    expect(button(second, "Make live")).to_be_visible()

    second.get_by_role("link").click()
    expect(heading(page, "Body color · Version 2")).to_be_visible()
    model = call(page, f"studies/demo/models/{page.url.rsplit('/', 1)[1]}")
    test = model["test"]["metrics"]["accuracy"]
    expect(section(page, "Scores").get_by_role("cell").first).to_have_text(
        f"{test['value']:.3f} {test['low']:.3f} to {test['high']:.3f} (n = {test['n']})"
    )
    expect(section(page, "Against another version")).to_contain_text("No clear difference")
    expect(section(page, "Where it goes wrong").get_by_role("listitem")).to_have_count(5)
    expect(heading(page, "Calibration")).to_be_visible()
    assert_accessible(page)
    button(page, "中文").click()
    with page.expect_download() as download:
        page.get_by_role("link", name="模型说明卡").click()
    card = download.value.path().read_text(encoding="utf-8")
    assert model["trace"]["fingerprint"] in card
    assert "不是医疗器械" in card
