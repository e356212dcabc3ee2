import pytest

from server.evaluations.models import Run, StandIn
from server.jobs.models import Job
from tests.server.evaluations.conftest import finished, start


def preview(lab, **order):
    return lab.lead.post("runs/preview", {"protocol": "toy", **order})


def test_a_preview_tells_the_inputs_the_size_and_the_time_and_freezes_nothing(lab):
    lab.unlabeled()
    told = preview(lab)
    assert told["size"]["left_out"] == [{"reason": "Without a final label", "patients": 1}]
    assert told["use"] == {"target": "color", "mask": "tongue"}
    assert (told["problems"], told["size"]["patients"], told["size"]["test_patients"]) == ([], 9, 6)
    assert told["size"]["cpu_seconds"] == pytest.approx(1 + 0.01 * 15)
    assert not lab.study.datasets.exists()


@pytest.mark.parametrize(
    ("order", "cause"),
    [
        ({"protocol": "magic"}, 'no protocol "magic"'),
        ({"use": {"target": "tongue"}}, "takes a choice question"),
        ({"use": {"colour": "color"}}, 'no input "colour"'),
        ({"use": {"options": "red"}}, "fewer than two options"),
    ],
)
def test_a_wrong_order_is_refused_before_there_is_a_job(lab, order, cause):
    assert cause in start(lab, 400, **order)["detail"]
    assert not Job.objects.filter(kind="evaluate").exists()


def test_every_class_with_fewer_patients_than_folds_is_named_with_the_fix(shop):
    shop.labeled(3, ["color"])
    refused = start(shop, 400)["detail"]
    assert '"pale": 1. The folds need 3' in refused
    assert '"red": 2. The folds need 3' in refused
    assert len(preview(shop)["problems"]) == 2


def test_a_preview_names_no_flag_of_the_command_line(lab):
    lab.lead.post(
        "questions", {"key": "shape", "kind": "choice", "options": [{"key": "a"}, {"key": "b"}]}
    )
    (problem,) = preview(lab, protocol="color-cnn")["problems"]
    assert problem.endswith("Choose one of: color, shape.")


def test_a_run_on_an_old_dataset_keeps_to_it(lab):
    old = lab.lead.post("datasets", {"target": "color"})
    lab.labeled(2, ["color", "tongue"])
    assert finished(lab, dataset=old["id"])["summary"]["patients"] == 15
    masks = lab.lead.post("datasets", {"target": "tongue"})
    assert "holds labels for: tongue" in start(lab, 400, dataset=masks["id"])["detail"]


def test_an_attribute_can_be_the_target(shop):
    for age in (30, 60):
        shop.labeled(3, ["tongue"], age=age)
    run = finished(shop, use={"target": "age"})
    assert "sensitivity:60" in run["summary"]["arms"][0]["metrics"]


def test_the_live_model_stands_in_for_missing_masks_and_a_repeat_keeps_to_that_model(lab):
    unmasked = lab.labeled(2, ["color"])
    model = lab.train("tongue")
    assert preview(lab)["size"]["stand_ins"] == 2
    first = finished(lab)
    assert first["mask_model"] == model.pk
    assert set(StandIn.objects.values_list("photo", flat=True)) == {each.pk for each in unmasked}
    masks = Run.objects.get().provenance.labeling["tongue"]
    assert (masks.imported, masks.by_model) == (15, 2)

    lab.train("tongue", promote="always")
    lab.labeled(2, ["color"])
    again = lab.lead.post(f"runs/{first['id']}/again")
    lab.work("evaluate")
    again = lab.lead.get(f"runs/{again['id']}")
    assert (again["repeats"], again["mask_model"]) == (first["id"], model.pk)
    assert again["summary"]["arms"] == first["summary"]["arms"]


def test_the_command_writes_the_report_and_lists_the_run(lab, command, tmp_path):
    out = tmp_path / "out"
    assert command("evaluate", "pilot", "toy", "--dry-run", "--out", out)["patients"] == 9
    assert not lab.study.runs.exists()
    told = command("evaluate", "pilot", "toy", "--use", "wild=yes", "--seed", 3, "--out", out)
    assert told["arms"][0]["metrics"]["accuracy"]["value"] == pytest.approx(8 / 9)
    assert (told["seed"], told["diverged"]) == (3, ["The wild arm"])
    assert {"report.html", "report.json", "tables"} <= {path.name for path in out.iterdir()}
    (listed,) = command("runs", "list", "pilot")["runs"]
    assert (listed["run"], listed["state"]) == (told["run"], "done")
    again = command("runs", "again", told["run"], "--out", out)
    (paired, _) = command("runs", "compare", told["run"], again["run"])["pairings"]
    assert paired["comparison"]["difference"]["value"] == 0
    assert "toy: Nearest color" in command("protocols", text=True)
