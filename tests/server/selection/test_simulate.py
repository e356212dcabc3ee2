import json

import pytest

from ml.reports.folder import write_report
from server.photos.models import Flag

PLAN = ("--seeds", 5, "--labels", 20)


@pytest.mark.parametrize("question", ["color", "tongue", "fissures"])
def test_command_writes_both_reports_from_train_and_validation_patients(
    shop, command, tmp_path, question
):
    shop.stock("tongue", "fissures", "color", train=22, validation=4, test=3)
    shop.withdraw(shop.labeled(1, ("tongue", "fissures", "color"))[0])
    write_report(tmp_path / "out", [("tables/earlier.csv", b"")])
    printed = command("simulate", "pilot", question, "--out", tmp_path / "out", *PLAN)
    assert not (tmp_path / "out" / "tables" / "earlier.csv").exists()
    written = json.loads((tmp_path / "out" / "report.json").read_text("utf-8"))
    assert printed == written | {"out": str(tmp_path / "out")}
    assert (written["patients"], written["labels"]) == (26, [5, 10, 15, 20])
    assert all(curve["scores"][-1]["value"] > 0.8 for curve in written["curves"])
    page = (tmp_path / "out" / "report.html").read_text("utf-8")
    assert "not a medical device" in page
    assert shop.study.datasets.get().fingerprint in page


def test_patients_who_share_a_near_duplicate_are_held_out_as_one(shop, command, tmp_path):
    one, _, other, *_ = shop.labeled(27, ("tongue", "color"))
    Flag.objects.create(photo=other, twin=one, kind=Flag.Kind.NEAR_DUPLICATE)
    printed = command("simulate", "pilot", "color", "--out", tmp_path, *PLAN)
    assert (printed["photos"], printed["patients"]) == (27, 26)


def test_route_gives_a_job_whose_result_names_the_report(shop):
    shop.labeled(26, ("tongue", "color"))
    job = shop.lead.post("simulations", {"question": "color", "seeds": 5}, status=202)
    shop.work()
    number = shop.lead.get(f"jobs/{job['id']}")["result"]["simulation"]
    (found,) = shop.lead.get("simulations", question="color")["results"]
    assert found == shop.lead.get(f"simulations/{number}")
    assert b"<svg" in shop.lead.get(f"simulations/{number}/plot")
    assert b'lang="zh-hans"' in shop.lead.get(f"simulations/{number}/report", language="zh-hans")
    shop.person("reader", "physician").get(f"simulations/{number}", status=403)


def test_too_few_labels_or_seeds_are_refused_before_any_job(shop, command, tmp_path):
    shop.labeled(3, ("color",))
    refusal = command("simulate", "pilot", "color", "--out", tmp_path, status=1)
    assert "at least 25" in refusal["error"]
    shop.lead.post("simulations", {"question": "color", "seeds": 1}, status=400)
    shop.lead.post("simulations", {"question": "nothing"}, status=400)
    assert not shop.study.jobs.exists()
