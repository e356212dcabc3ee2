import csv
import io

import openpyxl
import pytest

from ml.answers import Choice
from server.audit.models import Event
from server.exchange.feature_table import FeatureTable
from server.patients.consent import Statement, record_consent
from server.patients.models import Patient
from server.photos.models import Photo


def rows(content):
    return list(csv.DictReader(io.StringIO(content.decode("utf-8-sig"))))


def test_each_shared_photo_has_a_row_and_each_gap_a_reason(shop, tongue):
    coated, *_ = tongue(age=40, seed=2), tongue(bare=True, seed=3), tongue(masked=False)
    tongue(consent=["label", "train"], seed=4)
    shop.label(coated, "color", Choice("red"))
    Photo.objects.update(device="Acme X1")
    content = shop.lead.get("features")
    first, bare, unmasked = rows(content)
    assert (first["age"], first["color"], first["camera"]) == ("40", "red", "camera-1")
    cover = coated.drawn.coating.sum() / coated.drawn.mask.sum()
    assert float(first["coating_cover"]) == pytest.approx(cover, abs=0.06)
    assert (bare["coating_lab_l"], bare["why_missing"]) == ("", "No coating was found.")
    assert (unmasked["body_lab_l"], "no final mask" in unmasked["why_missing"]) == ("", True)
    for secret in (coated.patient.code, coated.name, "Acme", "nan"):
        assert secret.encode() not in content
    assert len(Event.objects.get(action="features.export").subject["patients"]) == 3


def test_only_a_lead_gets_codes_and_none_becomes_a_formula(shop, tongue):
    tongue()
    Patient.objects.update(code="=1+1")
    shop.person("res", "researcher").get("features", 403, identified=True)
    (row,) = rows(shop.lead.get("features", identified=True))
    assert row["patient"] == "'=1+1"
    book = openpyxl.load_workbook(
        io.BytesIO(shop.lead.get("features", identified=True, format="xlsx"))
    )
    cells = {name.value: cell for name, cell in zip(*book["features"].rows, strict=True)}
    assert (cells["patient"].value, cells["patient"].data_type) == ("=1+1", "s")
    assert cells["body_lab_a"].value == float(row["body_lab_a"])


def test_a_reader_gets_no_figures_for_what_they_may_still_read(shop, tongue):
    shop.label(tongue(age=40), "color", Choice("red"))
    (row,) = rows(shop.person("doc", "physician", "researcher").get("features"))
    assert (row["age"], row["color"], row["body_lab_l"]) == ("", "", "")


def test_a_patient_who_withdraws_during_the_download_is_left_out(shop, tongue):
    _, second = tongue(), tongue()
    chunks = FeatureTable(shop.study, None).chunks("csv")
    sent = [next(chunks) for _ in range(3)]
    record_consent(second.patient, Statement(["share"], "letter", given=False), None)
    assert len(rows(b"".join([*sent, *chunks]))) == 1


def test_the_command_writes_the_table_or_says_why_not(tongue, command, tmp_path):
    out = tmp_path / "features.csv"
    assert "nothing to export" in command("features", "pilot", "--out", out, status=1)["error"]
    tongue()
    tongue(masked=False)
    done = command("features", "pilot", "--out", out)
    assert (done["photos"], done["unmeasured"], len(rows(out.read_bytes()))) == (2, 1, 2)
