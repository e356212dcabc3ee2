"""The lead does in the browser what a study file can."""

from PIL import Image
from playwright.sync_api import expect

from ml.imaging.synthetic import draw_tongue
from tests.journeys.browsing import (
    assert_accessible,
    button,
    call,
    confirm,
    heading,
    lead_a_study,
    row,
)

# Under "2 of 3" both photos are final. Under "3 of 3" the first needs a third reader, and
# the second can no longer be agreed on.
READINGS = """photo,reader,lip_color
0,a,red
0,b,red
1,a,pale
1,b,purple
1,c,pale
"""


def question(page, key):
    return next(one for one in call(page, "studies/pilot/questions") if one["key"] == key)


def statuses(page):
    cases = call(page, "studies/pilot/cases?question=lip_color")["results"]
    return sorted(case["status"] for case in cases)


def change_the_rule(page):
    page.get_by_role("link", name="Lip color", exact=True).click()
    for language, title in ("中文", "唇色"), ("English", "Lip color"):
        with page.expect_response("**/questions"):
            button(page, language).click()
        expect(heading(page, title)).to_be_visible()
    expect(page.get_by_text("Saved.")).to_have_count(0)
    page.get_by_label("Readers who must agree").select_option("3")
    page.get_by_label("Name in English, option 2").fill("Bright red")
    button(page, "Move up, option 2").click()
    expect(button(page, "Move up, option 1")).to_be_focused()
    button(page, "Retire, option 3").click()
    assert_accessible(page)
    button(page, "Save").click()
    expect(row(page, "Disputed")).to_have_text("FinalDisputed1")
    expect(row(page, "Pending")).to_have_text("FinalPending1")
    assert_accessible(page)
    assert statuses(page) == ["final", "final"]
    confirm(page, "Apply the rule")
    expect(page.get_by_text("Saved.")).to_be_visible()


def add_a_question_and_an_attribute(page):
    page.get_by_role("link", name="Add a question").click()
    page.get_by_role("radio", name="Boxes").check()
    page.get_by_label("Name in English").fill("Lip color")
    page.get_by_label("Name in Chinese").fill("唇裂")
    page.get_by_label("Boxes match from").fill("0.35")
    page.get_by_label("Lies within").select_option("lip_mask")
    page.get_by_role("checkbox", name="Hide everything outside").check()
    page.get_by_label("Repeats").fill("7")
    button(page, "Add the question").click()
    expect(page.get_by_role("alert")).to_contain_text('"lip_color" names a question')
    assert_accessible(page)
    page.get_by_label("Name in English").fill("Lip cracks")
    button(page, "Add the question").click()
    expect(row(page, "Lip cracks")).to_contain_text("BoxesAnnotator1 of 1")

    button(page, "Add an attribute").click()
    page.get_by_label("Name in English").fill("Smoker")
    page.get_by_label("Kind").select_option("choice")
    page.get_by_label("Name in English, option 1").fill("No")
    page.get_by_label("Name in English, option 2").fill("Yes")
    confirm(page, "Add the attribute")
    expect(row(page, "Smoker")).to_contain_text("No, Yes")
    assert_accessible(page)


def test_a_new_rule_shows_its_effect_before_it_applies(server, page):
    lead_a_study(page, server, template="lips")
    photos, readings = server.folder / "photos", server.folder / "readings.csv"
    photos.mkdir()
    for seed in range(2):
        Image.fromarray(draw_tongue(seed, 96, 72).pixels).save(photos / f"{seed}.png")
    readings.write_text(READINGS)
    server.run("import", "photos", "pilot", photos, "--consent", "label", "--consent-ref", "test")
    server.run("import", "labels", "pilot", readings)

    page.goto("/s/pilot/settings")
    change_the_rule(page)
    assert statuses(page) == ["disputed", "pending"]
    options = question(page, "lip_color")["options"]
    assert [(one["key"], one["en"], one["retired"]) for one in options[:3]] == [
        ("red", "Bright red", False),
        ("pale", "Pale", False),
        ("deep_red", "Deep red", True),
    ]

    page.get_by_role("main").get_by_role("link", name="Settings").click()
    add_a_question_and_an_attribute(page)
    wanted = {"zh": "唇裂", "min_iou": 0.35, "hide_outside": True, "repeat_share": 0.07}
    assert wanted.items() <= question(page, "lip_cracks").items()
