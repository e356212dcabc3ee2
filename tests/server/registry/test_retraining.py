import pytest
from django.core.files.storage import default_storage
from django.db import IntegrityError, transaction

from ml.answers import Boxes, Choice
from ml.messages import Refusal
from server.jobs.models import Job
from server.patients.models import Patient
from server.registry.models import Model, ModelFile


def refusal(shop, target="color", **order):
    detail = shop.lead.post("models", {"target": target, **order}, status=400)["detail"]
    assert not Job.objects.exists()
    return detail


@pytest.mark.parametrize(
    ("target", "metric"), [("tongue", "dice"), ("fissures", "ap50"), ("color", "accuracy")]
)
def test_one_request_gives_a_scored_and_traced_live_model(shop, target, metric):
    shop.stock(target, validation=6)
    model = shop.lead.get(f"models/{shop.train(target, budget='quick', seed=7).pk}")
    assert (model["live"], model["provisional"], model["photos"]) == (True, False, 4)
    test = model["test"]["metrics"][metric]
    assert (test["value"], test["high"], test["n"]) == (1, 1, 5)
    assert test["low"] < 1
    assert model["validation"]["metrics"][metric]["n"] == 6
    assert model["trace"]["fingerprint"] == model["trained_on"]["fingerprint"]
    assert (model["trace"]["seed"], model["trace"]["budget"]) == (7, "quick")
    assert "not a medical device" in model["notice"]


def test_a_recipe_never_meets_a_test_patient(shop, meanwhile):
    photos, met = shop.stock(), []
    meanwhile.append(lambda task: met.extend([*task.train, *task.validation]))
    shop.train()
    expected = {str(photo.pk) for photo in photos["train"] + photos["validation"]}
    assert {example.sample.photo for example in met} == expected


def test_with_few_patients_a_model_is_provisional_and_not_yet_scored(shop):
    shop.stock(validation=4, test=4)
    model = shop.lead.get(f"models/{shop.train().pk}")
    assert (model["photos"], model["validation"], model["test"]) == (8, None, None)
    assert [caution.split(":")[0] for caution in model["cautions"][:2]] == [
        "Provisional",
        "Not yet scored",
    ]


def test_an_option_that_no_photo_shows_is_named(shop):
    shop.stock("color")
    cautions = shop.lead.get(f"models/{shop.train('color').pk}")["cautions"]
    assert any("No training photo shows purple" in caution for caution in cautions)


def test_an_attribute_can_be_the_target_and_never_proposes(shop):
    for split in ["train"] * 2 + ["validation"] * 3 + ["test"] * 3:
        shop.unlabeled("red", split=split, age=1.0)
        shop.unlabeled("pale", split=split, age=0)
    shop.unlabeled("red", age=1)
    shop.unlabeled("red")
    shop.train("age")
    model = shop.train("age")
    assert model.card.target.options == ("0", "1")
    assert (model.live, model.card.photos, model.card.test.headline.value) == (True, 5, 1)
    assert "1.0000 against 1.0000" in shop.lead.get(f"models/{model.pk}")["verdict"]
    assert not Job.objects.filter(kind="propose").exists()


def test_without_consent_the_refusal_says_so(shop):
    shop.labeled(4, ["color"], consent=["label"])
    assert 'Record consent for the purpose "train"' in refusal(shop)


def test_test_patients_do_not_count_toward_enough_labels(shop):
    shop.stock("color", train=2, validation=0, test=5)
    assert "too few labels" in refusal(shop)


def test_one_class_among_the_training_patients_is_refused(shop):
    for photo in shop.stock("color")["train"]:
        shop.label(photo, "color", Choice("red"))
    assert "nothing to tell apart" in refusal(shop)


def test_labels_that_are_all_empty_are_refused(shop):
    for photo in shop.labeled(3, []):
        shop.label(photo, "fissures", Boxes(()))
    assert "is empty" in refusal(shop, "fissures")


def test_an_attribute_with_too_many_values_is_refused(shop):
    for age in range(21):
        shop.unlabeled(age=age)
    assert "21 different values" in refusal(shop, "age")


def test_unknown_names_are_refused_with_the_known_ones(shop):
    assert "tongue, fissures, color, age" in refusal(shop, "colour")
    assert "nearest, always-red" in refusal(shop, recipe="magic")


def test_a_failed_run_leaves_no_model_and_no_file(shop, settings, monkeypatch):
    def fail(*arguments):
        raise Refusal("The disk is full.")

    shop.stock()
    monkeypatch.setattr("server.registry.registering.make_live", fail)
    shop.lead.post("models", {"target": "tongue"})
    assert [job.state for job in shop.work()] == ["failed"]
    assert not Model.objects.exists()
    assert not list(settings.MEDIA_ROOT.glob("studies/*/models/*"))


def test_the_database_allows_one_live_model_for_a_question(shop):
    shop.stock()
    shop.train()
    shop.train()
    with pytest.raises(IntegrityError), transaction.atomic():
        Model.objects.update(live=True)


def test_versions_share_the_stored_copy_of_an_equal_file(shop):
    shop.stock()
    shop.train()
    shop.train()
    (stored,) = set(ModelFile.objects.filter(name="network.onnx").values_list("stored", flat=True))
    assert default_storage.exists(stored)


def test_training_goes_on_from_the_live_model_and_says_so(shop):
    shop.stock()
    first, second, third = shop.train(), shop.train(), shop.train()
    lineage = shop.lead.get(f"models/{third.pk}")["lineage"]
    assert [(each["role"], each["id"]) for each in lineage] == [
        ("start", second.pk),
        ("start", first.pk),
    ]
    assert shop.train(fresh=True).parent is None


@pytest.mark.parametrize("risk", ["provisional", "withdrawal", "split", "recipe"])
def test_training_starts_afresh_where_going_on_is_unsafe(shop, meanwhile, risk):
    photo = shop.stock(validation=4 if risk == "provisional" else 5)["train"][0]
    shop.train(recipe="left-half" if risk == "recipe" else "threshold")
    shop.labeled(2, split="validation")
    if risk == "withdrawal":
        shop.withdraw(photo)
    if risk == "split":
        Patient.objects.filter(pk=photo.patient_id).update(split="validation")
    starts = []
    meanwhile.append(lambda task: starts.append(task.earlier))
    assert shop.train(recipe="threshold").parent is None
    assert starts == [None]


def test_the_live_mask_model_stands_in_for_missing_masks(shop, meanwhile):
    shop.stock("tongue")
    mask_model = shop.train("tongue")
    shop.stock("color")
    areas = []
    meanwhile.append(lambda task: areas.extend(e.sample.within.area for e in task.train))
    assert shop.train("color").masked_by == mask_model
    assert areas == [20 * 16] * 4
