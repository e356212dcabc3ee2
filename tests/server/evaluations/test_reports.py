import csv
import io
import json
import zipfile

import pytest
from django.core.files.storage import default_storage

from ml.answers import Choice
from ml.protocols.table import PROTOCOLS
from server.audit.models import Event
from server.evaluations.erasing import erase_from_runs
from server.evaluations.models import Report, Unit
from server.patients.consent import Statement, record_consent
from server.withdrawal.impact import impact_of
from tests.server.evaluations.conftest import finished, start

PICTURE = b"data:image/jpeg"


@pytest.fixture
def run(lab):
    return f"runs/{finished(lab)['id']}"


def unzipped(content):
    archive = zipfile.ZipFile(io.BytesIO(content))
    return {name: archive.read(name) for name in archive.namelist()}


def predicted_photos(files):
    rows = csv.DictReader(io.StringIO(files["predictions.csv"].decode()))
    return {int(row["photo"]) for row in rows}


def test_a_download_shows_a_patient_only_while_they_consent_to_sharing(lab, run):
    before = unzipped(lab.lead.get(f"{run}/files"))
    assert PICTURE in before["report.html"]
    assert lab.odd.pk in predicted_photos(before)
    assert {"figures/loss.svg", "figures/loss.png", "tables/patient-flow.csv"} <= set(before)
    assert lab.odd.patient_id in Event.objects.get(action="report.export").subject["patients"]

    record_consent(lab.odd.patient, Statement(["share"], "letter", given=False), None)
    after = unzipped(lab.lead.get(f"{run}/files"))
    for page in (after["report.html"], lab.lead.get(f"{run}/report")):
        assert PICTURE not in page
        assert f"Photo {lab.odd.pk}:".encode() not in page
    assert predicted_photos(after) == predicted_photos(before) - {lab.odd.pk}
    assert json.loads(after["report.json"])["photos_not_shared"] == 1
    assert PICTURE in lab.lead.get(f"{run}/page")


def test_the_report_comes_in_chinese_even_once_its_protocol_is_gone(lab, run, monkeypatch):
    monkeypatch.delitem(PROTOCOLS, "toy")
    assert lab.lead.get("runs")["results"][0]["title"] == "toy"
    page = lab.lead.get(f"{run}/report", language="zh-hans").decode()
    assert 'lang="zh-hans"' in page
    assert "未同意训练" in page


def test_two_runs_are_compared_on_the_patients_that_both_held_out(lab, run):
    lab.label(lab.odd, "color", Choice("pale"))
    lab.labeled(4, ["tongue", "color"])
    mended = finished(lab)["id"]
    paired = lab.lead.get(f"{run}/versus/{mended}")[0]["comparison"]
    assert (paired["first"]["value"], paired["second"]["value"]) == pytest.approx((8 / 9, 1))
    assert (paired["difference"]["value"], paired["difference"]["n"]) == pytest.approx((1 / 9, 9))


def test_whoever_may_still_read_gets_no_results_until_they_reveal(lab, run):
    reader = lab.person("both", "physician", "researcher")
    assert reader.get(run)["summary"] is None
    for route in ("page", "report", "files", "units"):
        assert "may still read" in reader.get(f"{run}/{route}", 400)["detail"]
    told = reader.post("runs/preview", {"protocol": "toy", "use": {"options": "red"}})
    assert (told["size"], "may still read" in told["problems"][0]) == (None, True)

    reader.post("questions/color/reveal", {"scope": "decided"})
    lab.unlabeled(patient=lab.odd.patient)
    assert reader.get(run)["summary"]["winner"] == "nearest"
    assert PICTURE not in reader.get(f"{run}/page")


def test_an_erased_patient_leaves_the_figures_and_nothing_of_their_own(lab, run):
    begun = start(lab, seed=1)
    caption = f"Photo {lab.odd.pk}:".encode()
    erase_from_runs(impact_of(lab.study, [lab.odd.patient]).runs)
    lab.odd.patient.delete()

    assert lab.lead.get(f"runs/{begun['id']}")["job"]["state"] == "canceled"
    assert "no longer consents" in lab.lead.post(f"{run}/again", status=400)["detail"]
    assert b"were erased: 1" in lab.lead.get(f"{run}/page")
    assert not Unit.objects.exclude(stored="").exists()
    for report in Report.objects.all():
        with default_storage.open(report.stored) as file:
            stored = b"".join(unzipped(file.read()).values())
        assert caption not in stored
        assert b"/9j/" not in stored
