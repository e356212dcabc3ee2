"""Photos, patients and labels come in, consent decides what goes out, and jobs can be followed."""

import re
import zipfile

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

PATIENTS = [f"P{number}" for number in range(8)]


def clinic_folders(root):
    """Three photos and masks for each patient, which with the rest is more than one batch."""
    photos, masks = root / "门诊 #1", root / "masks"
    for seed in range(3 * len(PATIENTS)):
        tongue, name = draw_tongue(seed, 96, 72), f"{PATIENTS[seed // 3]}/{seed}.png"
        for folder, pixels in (photos, tongue.pixels), (masks, tongue.mask):
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            Image.fromarray(pixels).save(folder / name)
    (photos / "P0" / "broken.jpg").write_text("not a photo")
    (photos / "patients.csv").write_text("\n".join(["patient,age", *(f"{p},50" for p in PATIENTS)]))
    return photos, masks


def upload_over_a_bad_connection(page, folder):
    page.goto("/s/pilot/upload")
    page.get_by_label("Choose a folder").set_input_files(folder)
    expect(page.get_by_text("each photo is its own patient")).to_be_visible()
    button(page, "Use patients.csv").click()
    page.get_by_role("checkbox", name="Labeling").check()
    page.get_by_role("checkbox", name="Training").check()
    page.get_by_label("Where it is on file").fill("Binder 3")
    assert_accessible(page)
    page.route("**/imports/photos", lambda route: route.abort(), times=1)
    button(page, "Upload the photos").click()
    expect(page.get_by_role("alert")).to_contain_text("The server cannot be reached")

    later = page.context.new_page()
    later.goto("/s/pilot/upload")
    button(later, "Use its settings").click()
    expect(later.get_by_role("radio", name="By a table")).to_be_checked()
    later.close()

    page.get_by_role("link", name="Patient table").click()
    expect(heading(page, "Its columns")).to_be_visible()
    assert_accessible(page)
    page.go_back()
    button(page, "Go on").click()
    expect(button(page, "Added 24")).to_be_visible()
    expect(row(page, "P0/broken.jpg")).to_contain_text("RefusedThe file is not a picture")
    assert_accessible(page)
    button(page, "Try 1 file again").click()
    expect(page.get_by_label("Where it is on file")).to_have_value("Binder 3")
    expect(page.get_by_text("P0/broken.jpg", exact=True)).to_be_visible()


def share_all_and_withdraw_one(page):
    page.goto("/s/pilot/patients")
    page.get_by_label("Select all on this page").check()
    assert_accessible(page)
    button(page, "Record consent").click()
    page.get_by_role("checkbox", name="Sharing").check()
    page.get_by_label("Where it is on file").fill("Binder 4")
    assert_accessible(page)
    confirm(page, "Record consent")
    expect(page.get_by_text("Consent is recorded for 8 patients.")).to_be_visible()

    page.get_by_label("Search by code").fill("p3")
    expect(page.get_by_role("row")).to_have_count(2)
    page.get_by_role("link", name="P3").click()
    expect(page.get_by_role("link", name="P3/9.png")).to_be_visible()
    button(page, "Edit").click()
    page.get_by_label("Age").fill("61.5")
    confirm(page, "Save")
    expect(page.get_by_role("region", name="Details")).to_contain_text("Age61.5")
    page.get_by_role("link", name="Withdraw or erase").click()
    page.get_by_label("Where it is on file").fill("Letter 9")
    button(page, "Withdraw consent").click()
    page.get_by_role("link", name="Back to the patient").click()
    expect(row(page, "Letter 9")).to_have_count(3)
    expect(page.get_by_text("Not shown without consent to labeling")).to_have_count(3)
    assert_accessible(page)
    page.evaluate("history.go(-3)")
    expect(page.get_by_label("Search by code")).to_have_value("p3")
    expect(row(page, "P3")).to_contain_text("No consent")


def assert_no_polling_while_hidden(page):
    hide = "(value) => Object.defineProperty(document, 'hidden', {value, configurable: true})"
    page.evaluate(hide, True)
    asked = []
    page.on("request", lambda request: asked.append(request.url))
    page.clock.run_for(10_000)
    page.evaluate(hide, False)
    assert asked == []
    with page.expect_request("**/jobs?*"):
        page.evaluate("document.dispatchEvent(new Event('visibilitychange'))")


def cancel_and_retry_a_job(page):
    job = call(page, "studies/pilot/models", target="tongue_mask", budget="quick")
    page.clock.install()
    page.goto("/s/pilot/jobs")
    expect(row(page, job["title"])).to_be_visible()
    assert_accessible(page)
    assert_no_polling_while_hidden(page)
    page.get_by_role("link", name=job["title"]).click()
    button(page, "Cancel the job").click()
    confirm(page, "Cancel the job")
    expect(page.get_by_text("Canceled", exact=True)).to_be_visible()
    assert_accessible(page)
    button(page, "Run it again").click()
    expect(page).to_have_url(re.compile(f"/jobs/{job['id'] + 1}$"))
    expect(page.get_by_text("Running", exact=True)).to_be_visible()


def test_a_folder_with_a_bad_file_goes_in_and_a_withdrawn_patient_stays_out(server, page):
    photos, masks = clinic_folders(server.folder)
    lead_a_study(page, server, template="lips")
    call(page, "studies/pilot/questions", key="tongue_mask", kind="mask")
    upload_over_a_bad_connection(page, photos)
    assert call(page, "studies/pilot/patients")["count"] == len(PATIENTS)

    page.get_by_role("link", name="Labels").click()
    expect(heading(page, "What the labels are")).to_be_visible()
    page.get_by_label("Choose a folder").set_input_files(masks)
    page.get_by_role("radio", name="Final labels").check()
    page.get_by_label("Question").select_option("tongue_mask")
    assert_accessible(page)
    button(page, "Import the labels").click()
    expect(button(page, "Added 24")).to_be_visible()

    share_all_and_withdraw_one(page)

    page.goto("/s/pilot/export")
    expect(page.get_by_role("region", name="Whom it leaves out")).to_contain_text("P3")
    assert_accessible(page)
    with page.expect_download() as download:
        page.get_by_role("link", name="Download the zip").click()
    with zipfile.ZipFile(download.value.path()) as export:
        folders = [name.rpartition("/")[0] for name in export.namelist()]
    assert (folders.count("photos"), folders.count("masks/tongue_mask")) == (21, 21)

    cancel_and_retry_a_job(page)
