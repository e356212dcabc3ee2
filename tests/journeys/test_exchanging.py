import openpyxl
from playwright.sync_api import expect

from tests.journeys.browsing import assert_accessible, button, call, lead_a_study
from tests.server.exchange.bringing import CONSENT, photo, write

# More files than go into one batch, so that most would travel without their list of classes.
PHOTOS = 25


def test_a_yolo_folder_comes_in_under_other_names_and_leaves_as_a_workbook(glossa, page, tmp_path):
    folder = write(
        tmp_path / "yolo",
        {"classes.txt": "ruler\ncrack\n"}
        | {f"images/{n}.png": photo(n) for n in range(PHOTOS)}
        | {f"labels/{n}.txt": "0 .1 .1 .1 .1\n1 .5 .5 .25 .5\n" for n in range(PHOTOS)},
    )
    lead_a_study(page, glossa.serve("--no-workers"), template="fissure")
    glossa.run("import", "photos", "pilot", folder / "images", *CONSENT)

    page.goto("/s/pilot/upload/labels")
    page.get_by_label("Choose a folder").set_input_files(folder)
    page.get_by_role("radio", name="Final labels").check()
    page.get_by_label("Other names").fill("crack = fissures\nruler =\n")
    button(page, "Import the labels").click()
    expect(button(page, f"Added {PHOTOS}")).to_be_visible()

    page.goto("/s/pilot/export")
    page.get_by_label("Format", exact=True).select_option("masks")
    expect(page.get_by_text(f"cannot hold fissures. Answers left out: {PHOTOS}")).to_be_visible()
    page.get_by_label("Format", exact=True).select_option("xlsx")
    assert_accessible(page)
    with page.expect_download() as download:
        page.get_by_role("link", name="Download the workbook").click()
    download.value.save_as(saved := tmp_path / download.value.suggested_filename)
    _, *rows = openpyxl.load_workbook(saved)["boxes"].values
    assert [row[1:6] for row in rows] == [("fissures", 24, 12, 16, 24)] * PHOTOS

    glossa.run("export", "pilot", "--format", "coco", "--out", tmp_path / "coco")
    call(page, "studies", key="copy", template="fissure")
    page.goto("/s/copy/upload")
    page.get_by_label("Choose a folder").set_input_files(tmp_path / "coco")
    expect(page.get_by_text(f"{PHOTOS} photos of {PHOTOS} patients")).to_be_visible()
    button(page, "Upload the photos").click()
    expect(button(page, f"Added {PHOTOS}")).to_be_visible()
