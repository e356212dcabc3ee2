"""The scanned form bears a name, so few may see it."""

import io

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from PIL import Image

from server.audit.models import Event
from server.config.outages import StoreAway
from server.config.storage import FolderStorage
from server.jobs.sweeper import discard_leftovers
from server.patients.forms import attach_form

PDF = b"%PDF-1.7 signed by Li Na"


def attach(person, photo, content=PDF, status=201):
    route = f"patients/{photo.patient_id}/forms"
    body = {"scan": SimpleUploadedFile("Li Na.pdf", content), "reference": "form 1"}
    form = person.call("post", route, body, status, format="multipart")
    return f"{route}/{form['id']}" if status == 201 else form["detail"]


def picture(kind, **options):
    Image.new("RGB", (40, 60), "white").save(file := io.BytesIO(), kind, **options)
    return file.getvalue()


def test_a_pdf_comes_back_as_it_is_under_another_name_and_the_look_is_audited(shop):
    route = attach(shop.lead, shop.unlabeled())
    response = shop.lead.request("get", route)
    assert response.content == PDF
    assert response["Content-Disposition"].startswith('attachment; filename="consent-form-')
    assert Event.objects.get(action="form.view").actor == shop.lead.user


def test_a_photo_of_a_form_loses_its_metadata(shop):
    (exif := Image.Exif())[315] = "Dr Wang"
    content = shop.lead.get(attach(shop.lead, shop.unlabeled(), picture("JPEG", exif=exif)))
    assert Image.open(io.BytesIO(content)).size == (40, 60)
    assert b"Dr Wang" not in content


def test_neither_researchers_nor_a_coordinator_who_reads_may_open_it(shop):
    route = attach(shop.lead, shop.unlabeled())
    shop.person("researcher", "researcher").get(route, 403)
    assert (
        "may still read"
        in shop.person("both", "coordinator", "physician").get(route, 400)["detail"]
    )


def test_what_is_no_scan_or_would_lose_a_page_is_refused(shop, stored):
    photo, pages = shop.unlabeled(), {"save_all": True, "append_images": [Image.new("L", (9, 9))]}
    before = stored()
    assert "a PDF or a picture" in attach(shop.lead, photo, b"<script>", 400)
    assert "several pages" in attach(shop.lead, photo, picture("TIFF", **pages), 400)
    assert "20 MB" in attach(shop.lead, photo, PDF + bytes(20_000_000), 400)
    assert stored() == before


def test_a_scan_goes_when_it_is_removed_or_its_patient_is_erased(shop, erase, stored):
    photo = shop.unlabeled()
    shop.lead.call("delete", attach(shop.lead, photo))
    attach(shop.lead, photo)
    assert (erase(photo)["impact"]["forms"], stored()) == (1, set())


def test_a_scan_that_meets_an_outage_of_the_store_leaves_nothing(shop, stored, monkeypatch):
    patient, save = shop.unlabeled().patient, FolderStorage._save
    before = stored()

    def away(*arguments):
        raise StoreAway("ReadTimeoutError")

    with monkeypatch.context() as patch:
        # The file arrives, and the answer does not.
        patch.setattr(FolderStorage, "_save", lambda *arguments: away(save(*arguments)))
        patch.setattr(FolderStorage, "delete", away)
        with pytest.raises(StoreAway):
            attach_form(patient, PDF, "form 1", None)
    discard_leftovers()
    assert (patient.forms.count(), stored()) == (0, before)


def test_the_commands_record_a_version_and_keep_a_scan(shop, command, tmp_path):
    code = shop.unlabeled(consent=[]).patient.code
    terms = ("--purposes", "label", "--reference", "A-1", "--form-version", "2.1")
    command("consent", "give", "pilot", code, *terms, "--date", "2026-03-01")
    (scan := tmp_path / "scan.pdf").write_bytes(PDF)
    number = command("consent", "attach", "pilot", code, scan)["form"]
    command("consent", "form", "pilot", number, "--out", tmp_path / "copy.pdf")
    assert (tmp_path / "copy.pdf").read_bytes() == PDF
    (event,) = command("consent", "show", "pilot", code)["events"]
    assert (event["date"], event["form_version"]) == ("2026-03-01", "2.1")
