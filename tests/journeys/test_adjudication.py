import numpy as np
from PIL import Image
from playwright.sync_api import expect

from ml.answers import from_json
from tests.journeys.browsing import assert_accessible, button, call, confirm, heading, sign_in
from tests.journeys.reading_room import PASSWORD, gray_photos

COATING = '[questions.coating]\nkind = "choice"\noptions = ["thin", "thick"]\nrule = "2 of 2"\n'
TONGUE = '[questions.tongue]\nkind = "mask"\nrule = "2 of 2"\nreview = true\n'


def start_study(glossa, questions, count, *roles):
    """The study "pilot" with gray photos named by number, and the adjudicator "ada"."""
    (photos := glossa.folder / "photos").mkdir()
    for number, pixels in enumerate(gray_photos(count, 160, 120)):
        Image.fromarray(pixels).save(photos / f"{number}.png")
    (file := glossa.folder / "study.toml").write_text(questions, encoding="utf-8")
    glossa.run("study", "create", "pilot", "--file", file)
    glossa.run("import", "photos", "pilot", photos, "--consent", "label", "--consent-ref", "test")
    options = [part for role in ("adjudicator", *roles) for part in ("--role", role)]
    glossa.run(
        "user", "add", "ada", "--study", "pilot", *options, "--password-stdin", stdin=PASSWORD
    )


def rectangles(*parts):
    inside = np.zeros((120, 160), bool)
    for part in parts:
        inside[part] = True
    return inside


def open_case(page):
    """The API route of the case on screen, once it shows."""
    expect(page.get_by_role("application").first).to_have_attribute("aria-busy", "false")
    number = page.url.split("?")[0].rsplit("/", 1)[1]
    return f"studies/pilot/cases/{number}"


def test_a_reader_reveals_the_disputes_and_settles_them_by_keyboard(glossa, page):
    start_study(glossa, COATING, 4, "physician")
    rows = "".join(f"{number},ann,thin\n{number},bo,thick\n" for number in range(4))
    (table := glossa.folder / "readings.csv").write_text(f"photo,reader,coating\n{rows}", "utf-8")
    glossa.run("import", "labels", "pilot", table)
    glossa.serve("--no-workers")
    page.goto("/s/pilot/adjudication")
    sign_in(page, "ada", PASSWORD)

    expect(heading(page, "Nothing waits among the cases that you can see")).to_be_visible()
    button(page, "Reveal disputes…").click()
    expect(page.get_by_role("dialog")).to_contain_text("cannot be undone")
    assert_accessible(page)
    confirm(page, "Reveal")
    expect(page.get_by_text("4 cases waiting")).to_be_visible()
    assert_accessible(page)
    page.get_by_role("link", name="Start adjudicating").click()

    expect(page.get_by_text("1 of 4")).to_be_visible()
    picked = open_case(page)
    assert_accessible(page)
    page.keyboard.press("Enter")
    page.keyboard.press("2")
    expect(button(page, "Thick bo")).to_have_attribute("aria-pressed", "true")
    page.keyboard.press("Enter")

    expect(page.get_by_text("1 of 3")).to_be_visible()
    sent_back = open_case(page)
    page.keyboard.press("s")
    page.get_by_label("Comment for the readers").fill("Look at the <root> again")
    page.keyboard.press("Enter")

    expect(page.get_by_text("1 of 2")).to_be_visible()
    skipped = open_case(page)
    page.keyboard.press("n")
    expect(page.get_by_text("2 of 2", exact=True)).to_be_visible()
    excluded = open_case(page)
    page.keyboard.press("x")
    page.get_by_label("Reason").fill("Stained by tea")
    confirm(page, "Exclude")

    expect(page.get_by_text("1 of 1")).to_be_visible()
    assert open_case(page) == skipped
    call(page, f"{skipped}/rulings", action="exclude", comment="From another tab")
    button(page, "Thin ann").click()
    button(page, "Make final").click()
    expect(page.get_by_role("alert")).to_contain_text("while you had it open")
    expect(page.get_by_text("From another tab")).to_be_visible()
    button(page, "Make final").click()
    # That is the one sent back: its readers cannot sign in, and this person has revealed it.
    expect(page.get_by_text("1 case with no reader left")).to_be_visible()

    cases = [call(page, case)["case"] for case in (picked, sent_back, excluded, skipped)]
    assert [(case["status"], case["choice"]) for case in cases] == [
        ("final", "thick"),
        ("pending", None),
        ("excluded", None),
        ("final", "thin"),
    ]
    page.goto(f"/s/pilot/photos/{cases[1]['photo']}")
    expect(page.get_by_role("main").get_by_role("listitem")).to_contain_text(
        ["annThin", "boThick", "Sent backLook at the <root> again"]
    )


def test_two_readers_who_differ_under_two_of_three_are_listed_and_can_be_ruled_on(glossa, page):
    start_study(glossa, COATING.replace("2 of 2", "2 of 3"), 2, "physician")
    readings = "photo,reader,coating\n0,ada,thin\n0,bo,thick\n1,ada,thin\n"
    (table := glossa.folder / "readings.csv").write_text(readings, "utf-8")
    reader = ("bo", "--study=pilot", "--role=physician", "--password-stdin")
    glossa.run("user", "add", *reader, stdin=PASSWORD)
    glossa.run("import", "labels", "pilot", table)
    glossa.serve("--no-workers")
    page.goto("/s/pilot/adjudication")
    sign_in(page, "ada", PASSWORD)

    button(page, "Reveal disputes…").click()
    confirm(page, "Reveal")
    expect(page.get_by_text("1 case with no reader left")).to_be_visible()
    expect(page.get_by_text("Nothing waits")).to_be_hidden()
    page.get_by_role("link", name="Show them").click()
    # The ruling is kept even though the case's place in the queue never loads.
    page.route("**/cases?*before=*", lambda route: route.abort())
    page.get_by_role("link", name="Start adjudicating").click()
    case = open_case(page)
    button(page, "Thick bo").click()
    button(page, "Make final").click()
    expect(page.get_by_text("No case matches.")).to_be_visible()
    assert call(page, case)["case"]["choice"] == "thick"


def test_a_disputed_mask_is_edited_from_a_reading_and_agreed_work_is_approved(glossa, page):
    start_study(glossa, TONGUE, 2)
    body, stray, agreed = np.s_[20:90, 30:100], np.s_[5:12, 140:150], np.s_[40:80, 40:120]
    drawn = {
        "ann": [rectangles(np.s_[50:110, 70:140]), rectangles(agreed)],
        "bo": [rectangles(body, stray), rectangles(agreed)],
    }
    for reader, masks in drawn.items():
        (folder := glossa.folder / reader).mkdir()
        for number, mask in enumerate(masks):
            Image.fromarray(mask).save(folder / f"{number}.png")
        glossa.run("import", "labels", "pilot", folder, "--question", "tongue", "--reader", reader)
    glossa.serve("--no-workers")
    sign_in(page, "ada", PASSWORD)
    page.get_by_role("link").filter(has_text="Disputed").click()

    disputed = open_case(page)
    # Two readings, their merger, and all three together.
    expect(page.get_by_role("application")).to_have_count(4)
    assert_accessible(page)
    page.keyboard.press("v")
    expect(page.get_by_role("application")).to_have_count(1)
    expect(button(page, "Difference")).to_have_attribute("aria-pressed", "true")
    button(page, "bo Mask").click()
    page.keyboard.press("e")
    button(page, "Keep largest").click()
    page.reload()
    assert open_case(page) == disputed
    assert_accessible(page)
    button(page, "Make final").click()

    expect(button(page, "Approve")).to_be_visible()
    reviewed = open_case(page)
    page.keyboard.press("Enter")
    expect(heading(page, "Nothing waits for you")).to_be_visible()

    for case, action, part in (disputed, "edit", body), (reviewed, "approve", agreed):
        record = call(page, case)
        assert [ruling["action"] for ruling in record["adjudications"]] == [action]
        assert np.array_equal(from_json(record["answer"]).to_array(), rectangles(part))
