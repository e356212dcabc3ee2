"""A lead says who is eligible, runs a protocol, repeats it, and compares the two runs."""

import sqlite3
import zipfile
from contextlib import closing
from pathlib import Path

import numpy as np
from PIL import Image
from playwright.sync_api import expect

from tests.journeys.browsing import assert_accessible, button, confirm, heading, lead_a_study, row
from tests.workers import toy_settings

COLORS = {"pale": (225, 170, 170), "red": (200, 60, 70)}
STUDY = """
[questions.color]
kind = "choice"
options = ["pale", "red"]

[attributes.age]
type = "number"
"""


def bring_patients(glossa, folder):
    """Eight adults, and a child. All go to train, and they are too few to start a retrain."""
    (photos := folder / "photos").mkdir()
    ages, labels = ["patient,photo,age"], ["photo,color"]
    for number, color in enumerate([*COLORS] * 4 + ["red"]):
        noise = np.random.default_rng(number).integers(-25, 25, (48, 64, 3))
        Image.fromarray(np.uint8(noise + COLORS[color])).save(photos / f"{number}.png")
        ages.append(f"P{number},{number},{40 if number < 8 else 9}")
        labels.append(f"{number},{color}")
    for name, lines in (("patients.csv", ages), ("labels.csv", labels)):
        (folder / name).write_text("\n".join(lines), encoding="utf-8")
    consent = ("--consent", "label,train,share", "--consent-ref", "A")
    glossa.run("import", "photos", "pilot", photos, "--patients", folder / "patients.csv", *consent)
    glossa.run("import", "labels", "pilot", folder / "labels.csv", "--final")
    with closing(sqlite3.connect(glossa.data / "glossa.sqlite3")) as database, database:
        database.execute("UPDATE patients_patient SET split = 'train'")


def test_a_protocol_from_its_criteria_to_the_comparison_of_two_runs(glossa, page, tmp_path):
    glossa.environment["DJANGO_SETTINGS_MODULE"] = toy_settings.__name__
    glossa.environment["PYTHONPATH"] = str(Path(__file__).parents[2])
    lead_a_study(page, glossa.serve(), file=STUDY)
    page.goto("/s/pilot/protocols")
    page.get_by_role("link", name="Set up a run: Nearest color").click()
    expect(page.get_by_text("has a final label")).to_be_visible()
    expect(button(page, "Run")).to_be_disabled()
    bring_patients(glossa, tmp_path)

    page.goto("/s/pilot/settings/eligibility")
    button(page, "Add a criterion").click()
    page.get_by_label("Name in English").fill("Adult")
    page.get_by_label("Lower end", exact=True).select_option("at_least")
    page.get_by_label("Lower end: value").fill("18")
    assert_accessible(page)
    confirm(page, "Save")
    expect(page.get_by_text("Eligible today: 8 of 9 patients.")).to_be_visible()

    page.goto("/s/pilot/protocols/new/toy")
    expect(page.get_by_text("It takes about 5 seconds")).to_be_visible()
    assert_accessible(page)
    (glossa.data / "pause-1").touch()
    button(page, "Run").click()
    expect(heading(page, "Fold (under way)")).to_be_visible()
    expect(page.get_by_text("2 of 6 units finished")).to_be_visible()
    assert_accessible(page)
    (glossa.data / "go").touch()

    report = page.frame_locator("iframe")
    expect(row(report, "Inclusion criterion not met: Adult")).to_contain_text("1")
    with page.expect_download() as download:
        page.get_by_role("link", name="Download with tables and figures").click()
    names = zipfile.ZipFile(download.value.path()).namelist()
    assert {"report.html", "report.json", "figures/winner-confusion.png"} <= set(names)

    button(page, "Run again exactly").click()
    expect(page.get_by_text("A repeat of")).to_be_visible()
    page.get_by_role("link", name="Compare", exact=True).click()
    expect(page.get_by_text("Both runs gave exactly the same scores.")).to_be_visible()
    expect(page.get_by_role("columnheader", name="Difference")).to_be_visible()
    assert_accessible(page)
