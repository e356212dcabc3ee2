"""Pretraining from the browser, on drawn tongues that nobody has labeled."""

from PIL import Image
from playwright.sync_api import expect

from ml.imaging.synthetic import draw_tongue
from tests.journeys.browsing import assert_accessible, button, lead_a_study

TRAINING_MS = 600_000


def test_a_lead_pretrains_and_the_next_model_says_how_that_did(server, page, tmp_path):
    lead_a_study(page, server, template="tongue")
    page.goto("/s/pilot/models")
    panel = page.get_by_role("region", name="Pretraining", exact=True)
    expect(panel).to_contain_text("too few photos")

    (photos := tmp_path / "photos").mkdir()
    tongues = [draw_tongue(seed, 200, 150) for seed in range(40)]
    for number, tongue in enumerate(tongues):
        Image.fromarray(tongue.pixels).save(photos / f"{number}.png")
    server.run(
        "import", "photos", "pilot", photos, "--consent", "label,train", "--consent-ref", "A"
    )
    page.reload()
    panel.get_by_label("Pretraining budget").select_option("quick")
    button(panel, "Pretrain").click()
    expect(button(panel, "Cancel the job")).to_be_visible()
    page.reload()
    expect(panel.get_by_text("Pretraining is done.")).to_be_visible(timeout=TRAINING_MS)
    expect(button(panel, "Pretrain again")).to_be_visible()
    assert_accessible(page)

    page.goto("/s/pilot/models/of/body_color")
    page.get_by_label("Retrain automatically").click()
    rows = "".join(f"{number},{tongue.body_color}\n" for number, tongue in enumerate(tongues))
    (labels := tmp_path / "labels.csv").write_text(f"photo,body_color\n{rows}", encoding="utf-8")
    server.run("import", "labels", "pilot", labels, "--final")
    model = server.run("retrain", "pilot", "body_color", "--budget", "quick")
    won = model["pretraining"] is not None
    assert model["trace"]["weights"].startswith("pretraining-" if won else "timm/")
    page.goto(f"/s/pilot/models/{model['model']}")
    expect(page.get_by_text("Choice of weights").locator("..")).to_contain_text("in a trial")
