"""Labels go in and better proposals come out, with nobody pressing retrain."""

from PIL import Image, ImageDraw

from tests.journeys import toy_defaults
from tests.journeys.browsing import call, sign_in
from tests.journeys.pictures import with_grain
from tests.journeys.reading_room import PASSWORD, Room
from tests.processes import eventually

STUDY = """
[questions.shade]
kind = "choice"
options = ["pale", "red", "purple"]
rule = "1 of 1"
show_proposals = true
"""
SHADES = {"pale": (225, 180, 175), "red": (200, 60, 70), "purple": (120, 70, 150)}
# Twenty patients hold four test patients, so at least six of the purple ones get a proposal.
LABELED, UNLABELED = ["pale", "red"] * 5, ["purple"] * 10
TRAINING_SECONDS = 400


def open_study(glossa):
    """No label shows a purple tongue yet."""
    (photos := glossa.folder / "photos").mkdir()
    for number, shade in enumerate(LABELED + UNLABELED):
        picture = Image.new("RGB", (160, 120), (200, 170, 140))
        color = tuple(channel + number % 7 for channel in SHADES[shade])
        ImageDraw.Draw(picture).ellipse((20 + number, 5, 130 + number, 115), fill=color)
        with_grain(picture, number).save(photos / f"{number}.png")
    rows = [f"{number},{shade}" for number, shade in enumerate(LABELED)]
    (labels := glossa.folder / "labels.csv").write_text("\n".join(["photo,shade", *rows]), "utf-8")
    (file := glossa.folder / "study.toml").write_text(STUDY, "utf-8")
    glossa.run("study", "create", "pilot", "--file", file)
    consent = ("--consent", "label,train", "--consent-ref", "drawn")
    glossa.run("import", "photos", "pilot", photos, *consent)
    glossa.run("import", "labels", "pilot", labels, "--final")
    for name, role in ("ann", "physician"), ("en", "researcher"):
        options = ("--study", "pilot", "--role", role, "--password-stdin")
        glossa.run("user", "add", name, *options, stdin=PASSWORD)
    # The loop waits one lease after an import.
    glossa.environment["GLOSSA_JOB_LEASE"] = "15"
    glossa.environment |= toy_defaults.ENVIRONMENT
    glossa.serve()


def wait_for_proposals(researcher, version):
    def proposed():
        models = call(researcher, "studies/pilot/models")["results"]
        live = [model["id"] for model in models if model["live"] and model["version"] == version]
        jobs = call(researcher, "studies/pilot/jobs?kind=propose&state=done")["results"]
        return any(job["params"]["model"] in live for job in jobs)

    eventually(proposed, TRAINING_SECONDS)


def answer_next_proposal(room, key):
    """Test patients get no proposal, and are skipped."""
    while "proposal" not in room.wait().question("Shade").inner_text().lower():
        with room.page.expect_response("**/skip"):
            room.press("s")
    with room.page.expect_response("**/readings"):
        room.press(key)
    return room.stored()[-1]["shade"]


def test_three_corrections_teach_the_next_model_an_option_that_the_first_lacked(glossa, new_page):
    open_study(glossa)
    researcher = new_page()
    sign_in(researcher, "en", PASSWORD)
    wait_for_proposals(researcher, version=1)

    room = Room(new_page()).enter()
    for _ in range(3):
        corrected = answer_next_proposal(room, "3")
        assert corrected["proposal"]["answer"] != corrected["answer"] == {"choice": "purple"}
    room.page.get_by_role("link", name="My readings").click()
    wait_for_proposals(researcher, version=2)

    room.page.get_by_role("link", name="Read", exact=True).click()
    accepted = answer_next_proposal(room, "Enter")
    assert accepted["proposal"]["answer"] == accepted["answer"] == {"choice": "purple"}
    models = call(researcher, "studies/pilot/models")["results"]
    assert [model["automatic"] for model in models] == [True, True]
