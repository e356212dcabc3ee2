"""Every file that people really bring, through the browser, and putting right what came in."""

import io
import re

from PIL import Image
from playwright.sync_api import expect

from ml import answers
from ml.imaging.synthetic import draw_tongue
from tests.journeys.browsing import assert_accessible, button, call, confirm, lead_a_study, row
from tests.server.exchange.bringing import write
from tests.server.intake import files


def named(name, content):
    return {"name": name, "mimeType": "application/octet-stream", "buffer": content}


def drawn(seed, light=1.0, quality=95):
    file = io.BytesIO()
    picture = Image.fromarray(draw_tongue(seed, 160, 120).pixels)
    picture.point(lambda value: value * light).save(file, "JPEG", quality=quality)
    return file.getvalue()


def send(page, submit):
    button(page, submit).click()
    expect(page.get_by_role("heading", name="Finished")).to_be_visible()


def consent_to_labeling(page):
    page.get_by_role("checkbox", name="Labeling").check()
    page.get_by_label("Where it is on file").fill("Binder 3")


def upload_photos(page, paths):
    page.get_by_label("Choose files").set_input_files(paths)
    consent_to_labeling(page)
    send(page, "Upload the photos")


def photos_zips_and_poor_files(page, intake):
    page.goto("/s/pilot/upload")
    upload_photos(page, list((intake / "photos").iterdir()))
    photos = call(page, "studies/pilot/photos")["results"]
    assert len(photos) == 23
    for photo in photos:
        served = page.request.get(f"/api/studies/pilot/photos/{photo['id']}/picture?size=full")
        files.assert_is_reference(served.body(), intake, photo["name"])

    button(page, "Upload more").click()
    refused = [intake / "refused" / name for name in files.REFUSED_PHOTOS]
    upload_photos(page, [*(intake / "quality").iterdir(), *intake.glob("*.zip"), *refused])
    for name, flag in files.FLAGS.items():
        expect(row(page, name)).to_contain_text(re.compile(flag.replace("_", "."), re.IGNORECASE))
    for name, cause in files.REFUSED_PHOTOS.items():
        expect(row(page, name)).to_contain_text(cause)
    for name in (name for names in files.ZIPS.values() for name in names):
        expect(row(page, name)).to_contain_text(re.compile("Added|exact copy"))
    expect(page.get_by_role("row")).to_have_count(1 + 5 + 4 + 4)


def masks(page, intake):
    (photo,) = call(page, "studies/pilot/photos?search=cmyk.jpg")["results"]
    case = next(one["id"] for one in photo["cases"] if one["question"] == "tongue_mask")
    page.get_by_role("link", name="Labels").click()
    good = list((intake / "masks").iterdir())
    for path in [*good, *(intake / "refused" / name for name in files.REFUSED_MASKS)]:
        page.get_by_role("radio", name="Final labels").check()
        page.get_by_label("Choose files").set_input_files(named("cmyk.jpg", path.read_bytes()))
        page.get_by_label("Question", exact=True).select_option("tongue_mask")
        send(page, "Import the labels")
        if path in good:
            expect(row(page, "cmyk.jpg")).not_to_contain_text("Refused")
            answer = answers.from_json(call(page, f"studies/pilot/cases/{case}")["answer"])
            files.assert_is_reference_mask(answer.to_array(), intake, path.name)
        else:
            expect(row(page, "cmyk.jpg")).to_contain_text(files.REFUSED_MASKS[path.name])
        button(page, "Upload more").click()


def tables(page, intake):
    for number, path in enumerate((intake / "tables").iterdir()):
        call(page, "studies", key=f"t{number}", template="diabetes")
        page.goto(f"/s/t{number}/upload/patients")
        page.get_by_label("Choose a patient table").set_input_files(path)
        expect(page.get_by_text("3 new patients, 0 known")).to_be_visible()
        send(page, "Import the table")
        files.assert_are_the_patients(call(page, f"studies/t{number}/patients")["results"], path)
    button(page, "Upload more").click()
    contradictory = intake / "refused" / files.REFUSED_TABLE
    page.get_by_label("Choose a patient table").set_input_files(contradictory)
    expect(page.get_by_text('The patient 007 has "male" here')).to_be_visible()
    send(page, "Import the table")
    expect(button(page, "Refused 1")).to_be_visible()


def test_every_real_file_gives_its_right_result(shared, server, page):
    lead_a_study(page, server, template="diabetes")
    for part in photos_zips_and_poor_files, masks, tables:
        part(page, shared / "intake")


def upload_by_pattern_across_a_closed_tab(page, folder):
    shots = {f"P{seed // 11}_{seed}.jpg": drawn(seed) for seed in range(22)}
    write(folder, {**shots, "P1_dark.jpg": drawn(30, light=0.2), "stray.jpg": drawn(31)})
    held = []
    page.goto("/s/pilot/upload")
    page.get_by_label("Choose a folder").set_input_files(folder)
    page.get_by_role("radio", name="By file name").check()
    consent_to_labeling(page)
    expect(page.get_by_text("23 photos of 2 patients, 2 of them new")).to_be_visible()
    expect(page.get_by_text("stray.jpg: The name does not fit")).to_be_visible()
    assert_accessible(page)
    assert call(page, "studies/pilot/patients")["count"] == 0

    def first_only(route):
        held.append(route)
        return route.continue_() if len(held) == 1 else route.abort()

    page.route("**/imports/photos", first_only)
    button(page, "Upload the photos").click()
    expect(button(page, "Go on")).to_be_visible()
    arrived = call(page, "studies/pilot/photos")["count"]
    page.unroute("**/imports/photos")

    page.reload()
    expect(page.get_by_text("broke off after 20 of 24 files")).to_be_visible()
    page.evaluate(
        """() => {
            const append = FormData.prototype.append;
            window.sent = 0;
            FormData.prototype.append = function (name, value) {
                if (name === "files") window.sent += 1;
                append.call(this, name, value);
            };
        }"""
    )
    button(page, "Use its settings").click()
    page.get_by_label("Choose a folder").set_input_files(folder)
    expect(page.get_by_text("23 photos of 2 patients, 0 of them new")).to_be_visible()
    send(page, "Upload the photos")
    assert page.evaluate("sent") == 23 - arrived
    assert call(page, "studies/pilot/photos")["count"] == 23


def map_a_mixed_sheet(page):
    sheet = "Nr,Name,Colour,HbA1c,Ward\nP0,Jo Größe,rosy,6.1,3\nP1,Li Na,Red,5.4,4\n"
    page.get_by_role("link", name="Patient table").click()
    page.get_by_label("Choose a patient table").set_input_files(
        named("sheet.csv", sheet.encode("cp1252"))
    )
    expect(page.get_by_role("alert")).to_contain_text("(Windows-1252) or")
    page.get_by_label("Encoding of a text table").select_option("windows-1252")
    expect(row(page, "looks like it holds names")).to_contain_text("NameLeft out")
    page.get_by_label("Nr stands for").select_option("patient")
    page.get_by_label("Colour stands for").select_option("body_color")
    page.get_by_label("HbA1c stands for").select_option("new:number")
    expect(page.get_by_text('"rosy" is not one of the options')).to_be_visible()
    assert_accessible(page)
    page.get_by_label("Colour: rosy stands for").select_option("light_red")
    expect(page.get_by_text("2 known, 23 labels")).to_be_visible()
    page.get_by_role("radio", name="Final labels").check()
    send(page, "Import the table")
    assert call(page, "studies/pilot/photos?choice=light_red")["count"] == 11


def photograph_a_patient_who_is_there_twice(page):
    twice = call(page, "studies/pilot/patients", code="P0 again")["id"]
    page.goto(f"/s/pilot/patients/{twice}")
    camera = page.get_by_label("Take a photo")
    expect(camera).to_have_attribute("capture", "environment")
    camera.set_input_files(named("image.jpg", drawn(0, quality=80)))
    page.get_by_label("Device").fill("Tablet 2")
    assert_accessible(page)
    button(page, "Add it to this patient").click()
    expect(page.get_by_role("dialog")).to_contain_text("Near-duplicate")
    confirm(page, "Done")
    assert call(page, f"studies/pilot/photos?patient={twice}")["results"][0]["device"] == "Tablet 2"


def decide_on_the_flags(page):
    page.goto("/s/pilot/flags")
    dark = page.get_by_role("listitem", name="P1_dark.jpg")
    expect(dark).to_contain_text("Dark")
    assert_accessible(page)
    button(dark, "Exclude").click()
    confirm(page, "Exclude")
    expect(dark).to_have_count(0)
    button(page, "Merge the two patients").click()
    button(page, "See what it would do").click()
    expect(page.get_by_role("dialog")).to_contain_text("does not hold afterward: label")
    assert_accessible(page)
    confirm(page, "Merge")
    patients = call(page, "studies/pilot/patients")["results"]
    assert [(one["code"], one["purposes"]) for one in patients if one["code"] != "P1"] == [
        ("P0", [])
    ]
    page.get_by_role("link", name="Excluded").click()
    expect(dark).to_contain_text("Excluded Dark Lin")


def test_photos_and_a_sheet_go_in_by_their_previews_and_flags_are_decided(server, page):
    lead_a_study(page, server, template="tongue")
    upload_by_pattern_across_a_closed_tab(page, server.folder / "photos")
    map_a_mixed_sheet(page)
    photograph_a_patient_who_is_there_twice(page)
    decide_on_the_flags(page)
