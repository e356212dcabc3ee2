import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from PIL import Image

from server.patients.models import Patient
from server.photos.pictures import original


def test_the_live_model_is_scored_on_a_later_site_without_refitting(shop, command, meanwhile):
    shop.stock("color")
    model = shop.train("color", recipe="always-red")
    meanwhile.append(lambda task: pytest.fail("It was trained again."))
    later = shop.labeled(6, ["color"], split="test")
    Patient.objects.filter(photos__in=later).update(site="North", external=True)

    north = command("score", "pilot", "color", "--site", "North")
    accuracy = north["test"]["accuracy"]
    assert (north["model"], accuracy["value"], accuracy["n"]) == (model.pk, 3 / 6, 6)
    assert accuracy["low"] < 0.5 < accuracy["high"]

    shop.lead.post("scorings", {"target": "color"}, status=202)
    (job,) = shop.work("score")
    everyone = shop.lead.get(f"scorings/{job.result['scoring']}")
    assert everyone["metrics"]["accuracy"]["value"] == pytest.approx(6 / 11)
    assert shop.lead.get("scorings", target="color")["count"] == 2


def test_too_few_test_patients_or_an_unknown_site_start_no_job(shop, command):
    shop.stock(test=4)
    shop.train()
    assert "there are 4" in command("score", "pilot", "tongue", status=1)["error"]
    assert (
        '"Nowhere"' in command("score", "pilot", "tongue", "--site", "Nowhere", status=1)["error"]
    )
    assert not shop.study.jobs.filter(kind="score").exists()


@pytest.mark.parametrize(
    ("target", "recipe", "metric", "value"),
    [
        ("tongue", "left-half", "dice", 2 / 3),
        ("fissures", "bounds", "ap50", 1),
        ("color", "always-red", "accuracy", 3 / 5),
    ],
)
def test_what_predict_writes_can_be_scored(shop, command, tmp_path, target, recipe, metric, value):
    shop.stock(target)
    shop.train(target, recipe=recipe)
    (tmp_path / "in").mkdir()
    for photo in shop.study.photos.all():
        (tmp_path / "in" / photo.name).write_bytes(original(photo))
    command("predict", "pilot", target, tmp_path / "in", "--out", tmp_path / "out")
    scored = command("score", "pilot", target, "--predictions", tmp_path / "out")
    assert scored["test"][metric]["value"] == pytest.approx(value)
    assert (scored["model"], scored["test"][metric]["n"]) == (None, 5)


@pytest.mark.parametrize(
    ("last_row", "complaint"),
    [
        ("", "without a prediction: 1"),
        ("{last},green,1", 'row 6, column answer: "green" is not one of the options'),
        ("{last},red,80", "between 0 and 1"),
        ("{last},red,1\n{last},pale,1", "answer for the same photo"),
    ],
)
def test_faulty_predictions_are_refused_and_not_left_out(shop, last_row, complaint):
    *others, last = shop.stock("color", train=0, validation=0)["test"]
    lines = ["photo,answer,confidence", *(f"{photo.name},red,1" for photo in others), last_row]
    table = SimpleUploadedFile("mine.csv", "\n".join(lines).format(last=last.name).encode())
    form = {"target": "color", "files": [table]}
    refused = shop.lead.call("post", "scorings/outside", form, 400, format="multipart")
    assert complaint in refused["detail"]


def test_a_mask_of_the_wrong_size_is_named(shop, command, tmp_path):
    photos = shop.stock(train=0, validation=0)["test"]
    (tmp_path / "masks").mkdir()
    for photo in photos:
        Image.new("L", (32, 24)).save(tmp_path / "masks" / photo.name)
    refused = command("score", "pilot", "tongue", "--predictions", tmp_path / "masks", status=1)
    assert refused["error"].startswith(f"{photos[0].name}: tongue: the mask is 32×24")


def test_scoring_stops_reading_photos_once_a_test_patient_withdraws(shop, monkeypatch):
    first, *_, last = shop.stock(test=20)["test"]
    shop.train()
    read = []

    def read_and_withdraw(photo):
        read.append(photo)
        if photo == first:
            shop.withdraw(last)
        return original(photo)

    monkeypatch.setattr("server.datasets.contents.original", read_and_withdraw)
    monkeypatch.setattr("workers.consent.SECONDS_BETWEEN_CONSENT_CHECKS", 0)
    shop.lead.post("scorings", {"target": "tongue"}, status=202)
    (job,) = shop.work("score")
    assert job.state == "failed"
    assert first in read
    assert last not in read
