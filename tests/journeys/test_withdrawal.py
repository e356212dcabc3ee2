"""A coordinator's day: consent by table, a scanned form, a withdrawal, an erasure, and the log."""

from PIL import Image
from playwright.sync_api import expect

from tests.journeys.browsing import assert_accessible, button, confirm, heading, row, sign_in
from tests.journeys.reading_room import PASSWORD

TABLE = """患者编号,姓名,用途,签署日期,版本
007,李娜,标注、共享,2026-03-01,2.1
7,王芳,标注,2026-03-01,2.1
"""


def upload(name, content):
    return {"name": name, "mimeType": "application/octet-stream", "buffer": content}


def open_study(glossa):
    Image.effect_noise((160, 120), 40).convert("RGB").save(photo := glossa.folder / "007.png")
    glossa.run("study", "create", "pilot", "--template", "tongue")
    glossa.run("import", "photos", "pilot", photo)
    options = ("--study", "pilot", "--role", "lead", "--password-stdin")
    glossa.run("user", "add", "Lin", *options, stdin=PASSWORD)
    glossa.serve("--no-workers")


def record_consent_by_table(page):
    page.goto("/s/pilot/patients")
    page.get_by_role("link", name="Consent by table").click()
    page.get_by_label("Choose a table").set_input_files(upload("同意.csv", TABLE.encode("gbk")))
    expect(row(page, "New")).to_contain_text("Labeling, Sharing")
    expect(row(page, "Refused")).to_contain_text('no patient "7"')
    assert_accessible(page)
    button(page, "Record 1 row").click()
    expect(page.get_by_text("1 row recorded.")).to_be_visible()


def record_consent_with_its_scan(page):
    page.goto("/s/pilot/patients")
    page.get_by_role("link", name="007").click()
    expect(row(page, "Form version 2.1")).to_have_count(2)
    button(page, "Record consent").click()
    dialog = page.get_by_role("dialog")
    dialog.get_by_role("checkbox", name="Training").check()
    dialog.get_by_label("Where it is on file").fill("Binder 3")
    dialog.get_by_label("Attach a scan").set_input_files(upload("Li Na.pdf", b"%PDF-1.7 Li Na"))
    confirm(page, "Record consent")
    with page.expect_download() as download:
        page.get_by_role("link", name="Scan 1 (PDF)").click()
    assert download.value.path().read_bytes() == b"%PDF-1.7 Li Na"
    assert_accessible(page)


def erase(page):
    page.get_by_role("link", name="Withdraw or erase").click()
    expect(page.get_by_text("Photos that leave every queue")).to_be_visible()
    page.get_by_role("radio", name="Withdraw and erase").check()
    expect(page.get_by_text("which Glossa cannot reach: 1.")).to_be_visible()
    page.get_by_label("To confirm, type 007").fill("7")
    button(page, "Erase for good").click()
    expect(page.get_by_role("alert")).to_contain_text("Nothing was erased")
    assert_accessible(page)
    page.get_by_label("To confirm, type 007").fill("007")
    button(page, "Erase for good").click()
    expect(page.get_by_text("Finishing", exact=True)).to_be_visible()


def test_a_patient_consents_and_is_erased_with_a_receipt(glossa, page):
    open_study(glossa)
    sign_in(page, "Lin", PASSWORD)
    record_consent_by_table(page)
    record_consent_with_its_scan(page)
    assert page.request.get("/api/studies/pilot/export").ok
    erase(page)
    assert not [path for path in glossa.data.glob("files/**/*") if path.is_file()]

    glossa.run("consent", "erasures", "pilot")
    expect(page.get_by_text("Finished", exact=True)).to_be_visible()
    assert_accessible(page)
    with page.expect_popup() as receipt:
        page.get_by_role("link", name="Receipt to print").click()
    expect(heading(receipt.value, "Earlier exports and backups")).to_be_visible()
    expect(row(receipt.value, "Export")).to_contain_text("by Lin")

    page.get_by_role("main").get_by_role("link", name="Audit log").click()
    expect(row(page, "Erased a patient")).to_contain_text("Lin")
    page.get_by_label("Kind").select_option("viewed")
    expect(row(page, "Erased a patient")).to_have_count(0)
    expect(row(page, "Opened a scanned form")).to_have_count(1)
    assert_accessible(page)
