"""The lead's screens, on three separate passes over 48 real photos."""

import csv
import shutil
from collections import Counter, defaultdict

import krippendorff
from playwright.sync_api import expect
from sklearn.metrics import cohen_kappa_score

from tests.journeys.browsing import assert_accessible, button, call, heading, row, sign_in
from tests.journeys.reading_room import PASSWORD


def import_three_readers(glossa, source):
    """Gives each photo's body colors, by readers a, b and c."""
    colors = defaultdict(list)
    with (source / "three-readers-colors.csv").open(encoding="utf-8") as table:
        for line in csv.DictReader(table):
            colors[line["photo"]].append(line["body_color"])
    (photos := glossa.folder / "photos").mkdir()
    for name in colors:
        shutil.copy(source / "photos" / f"{name}.jpg", photos)
    study = (source / "study.toml").read_text(encoding="utf-8")
    (file := glossa.folder / "study.toml").write_text(study.replace("2 of 3", "3 of 3"), "utf-8")
    glossa.run("study", "create", "pilot", "--file", file)
    glossa.run("import", "photos", "pilot", photos, "--consent", "label", "--consent-ref", "public")
    glossa.run("import", "labels", "pilot", source / "three-readers-colors.csv")
    boxes = source / "three-readers-boxes.csv"
    glossa.run("import", "labels", "pilot", boxes, "--question", "fissures")
    roles = ("--role", "lead", "--role", "adjudicator")
    glossa.run("user", "add", "lin", "--study", "pilot", *roles, "--password-stdin", stdin=PASSWORD)
    return colors


def section(page, name):
    return page.get_by_role("region", name=name, exact=True)


def check_agreement(page, colors):
    panels = list(colors.values())
    a, b, c = zip(*panels, strict=True)
    alpha = krippendorff.alpha([a, b, c], level_of_measurement="nominal")
    overall = row(section(page, "Overall"), "Krippendorff").first
    expect(overall).to_contain_text(f"{alpha:.3f}")
    expect(overall).to_contain_text("n = 48")
    pair = row(page, "model-a · model-b").get_by_role("cell")
    expect(pair.nth(2)).to_contain_text(f"{cohen_kappa_score(a, b):.3f}")

    button(page, "model-c").click()
    expect(heading(page, "model-c in detail")).to_be_visible()
    finals = Counter(panel[0] for panel in panels if len(set(panel)) == 1)
    confusion = page.get_by_role("table").filter(has=page.get_by_text("Final label", exact=True))
    expect(confusion.get_by_role("row").nth(2).get_by_role("cell")).to_have_text(
        ["0", str(finals["regular"]), "0"]
    )
    assert_accessible(page)
    with page.expect_download() as download:
        page.get_by_role("link", name="Table for a paper").click()
    assert f"{alpha:.3f}" in download.value.path().read_text(encoding="utf-8-sig")

    button(page, "Draw a random sample…").click()
    page.get_by_label("Number of photos").fill("7")
    button(page, "Draw").click()
    expect(page.get_by_role("dialog")).to_contain_text("7 photos joined the sample")
    page.keyboard.press("Escape")
    page.get_by_label("Readings", exact=True).select_option("sample")
    expect(section(page, "Overall")).to_contain_text("7 photos with two readings or more")


def test_the_screens_agree_with_independent_arithmetic_on_three_readers(glossa, page, shared):
    colors = import_three_readers(glossa, shared / "tonguexpert")
    disputed = sorted(name for name, panel in colors.items() if len(set(panel)) > 1)
    glossa.serve()
    sign_in(page, "lin", PASSWORD)

    card = page.get_by_role("article").filter(has=heading(page, "Body color"))
    expect(card).to_contain_text(f"Final {48 - len(disputed)}")
    assert_accessible(page)
    card.get_by_role("link", name="Agreement").click()
    check_agreement(page, colors)

    page.goto("/s/pilot")
    card.get_by_role("link", name=f"Disputed {len(disputed)}").click()
    photos = page.get_by_role("main").get_by_role("listitem")
    expect(photos).to_have_count(len(disputed))
    assert sorted(text.split(".")[0] for text in photos.all_inner_texts()) == disputed
    assert_accessible(page)

    photos.filter(has_text=disputed[0]).click()
    page.get_by_role("link", name="Adjudicate").click()
    last = colors[disputed[0]][-1].capitalize()
    page.get_by_role("group", name="Final label").get_by_text("model-c").click()
    button(page, "Make final").click()
    expect(button(page, f"Body color {last}")).to_be_visible()
    with page.expect_response("**/marks"):
        page.get_by_label("An example for readers").click()
    expect(page.get_by_label("A hidden reference")).to_be_disabled()
    assert_accessible(page)
    assert [one["choice"] for one in call(page, "studies/pilot/examples")] == [last.lower()]
