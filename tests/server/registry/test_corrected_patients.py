"""Merging, giving a photo away and correcting: toward train, never back, and never unnoticed."""

import itertools
from datetime import date

import pytest

from server.datasets.moves import fold_cautions, score_cautions
from server.patients.consent import Statement, record_consent
from server.patients.models import Patient
from tests.server.exchange.bringing import write

SPLITS = ["train", "validation", "test"]


def merge(command, gone, kept):
    return command("patient", "merge", "pilot", gone.patient.code, kept.patient.code, "--yes")


def patient_of(photo):
    return Patient.objects.get(photos=photo)


@pytest.mark.parametrize(("one", "other"), list(itertools.product(SPLITS, repeat=2)))
def test_no_photo_moves_away_from_train(shop, command, one, other):
    gone, kept, given, taker = (shop.photo(split=split) for split in (one, other) * 2)
    merge(command, gone, kept)
    command("patient", "give", "pilot", given.name, taker.patient.code)
    nearer = min(one, other, key=SPLITS.index)
    assert (patient_of(gone), patient_of(given)) == (kept.patient, taker.patient)
    assert (patient_of(gone).split, patient_of(given).split) == (nearer, nearer)
    assert Patient.objects.get(pk=given.patient_id).split == one


def test_a_merge_across_splits_marks_the_scores_and_ends_the_warm_start(shop, command):
    photos = shop.stock(test=6)
    model = shop.train()
    assert score_cautions(model.dataset) == []
    assert merge(command, photos["test"][0], photos["train"][0])["marked_models"] == [model.pk]
    assert "may be too high" in " ".join(shop.lead.get(f"models/{model.pk}")["cautions"])
    successor = shop.train()
    assert (successor.parent, score_cautions(successor.dataset)) == (None, [])


def test_a_merge_within_train_marks_only_the_folds(shop, command):
    photos = shop.stock()
    model = shop.train()
    merge(command, *photos["train"][:2])
    assert score_cautions(model.dataset) == []
    assert "two folds: 1" in str(fold_cautions(model.dataset)[0])
    assert shop.train().parent == model


def test_a_preview_tells_the_effects_and_changes_nothing(shop, command):
    gone, kept = shop.photo(age=40, consent=["label"]), shop.photo(split="test", age=41)
    route = f"patients/{gone.patient_id}/merge"
    effects = shop.lead.post(route, {"patient": kept.patient.code, "preview": True})["effects"]
    expected = ["from the test patients to the train", "differ in age", "afterward: train, share."]
    assert all(words in line for words, line in zip(expected, effects, strict=True))
    command("patient", "merge", "pilot", gone.patient.code, kept.patient.code, status=1)
    assert (patient_of(gone), patient_of(kept).split) == (gone.patient, "test")
    assert len(patient_of(kept).purposes) == 3


@pytest.mark.parametrize("order", [1, -1])
def test_after_a_merge_only_what_both_gave_holds_and_no_old_table_widens_it(
    shop, command, tmp_path, order
):
    one, other = shop.photo(), shop.photo(consent=["label", "train"])
    shop.withdraw(one)
    record_consent(other.patient, Statement(["label"], "form 2", expires=date(2999, 1, 1)), None)
    merge(command, *[one, other][::order])
    rows = "".join(f"{photo.patient.code},label train share,form 1\n" for photo in (one, other))
    write(tmp_path, {"t.csv": f"patient,consent,consent_ref\n{rows}"})
    command("import", "patients", "pilot", tmp_path / "t.csv")
    patient = Patient.objects.get()
    assert (patient.purposes, patient.label_until) == (["label"], date(2999, 1, 1))
    assert patient.consent_events.filter(reference="letter").exists()


def test_a_form_can_be_entered_again_after_a_merge_with_a_patient_who_had_none(shop, command):
    signed, stray = shop.photo(consent=[]), shop.photo(consent=[])
    form = Statement(["label"], "form 2", date=date(2020, 3, 1))
    record_consent(signed.patient, form, None)
    merge(command, stray, signed)
    assert patient_of(stray).purposes == []
    record_consent(patient_of(stray), form, None)
    assert patient_of(stray).purposes == ["label"]


def test_a_merge_that_ends_consent_to_training_stops_the_live_model(shop, command):
    learned = shop.stock()["train"][0]
    model = shop.train()
    assert merge(command, shop.photo(consent=["label"]), learned)["stopped_models"] == [model.pk]
    assert shop.live() is None


def test_giving_a_photo_away_cannot_undo_a_withdrawal(shop, command):
    photo, other = shop.photo(), shop.photo()
    shop.withdraw(photo)
    refused = command("patient", "give", "pilot", photo.name, other.patient.code, status=1)
    assert "withdrew consent (train)" in refused["error"]
    assert patient_of(photo) == photo.patient


def test_a_reader_cannot_find_out_whose_a_photo_is_by_trying_to_give_it_away(shop):
    photo, other = shop.photo(), shop.photo()
    reader = shop.person("Wu", "coordinator", "physician")
    guesses = [{"patient": one.patient.code, "preview": True} for one in (photo, other)]
    right, wrong = (reader.post(f"photos/{photo.pk}/patient", guess, 400) for guess in guesses)
    assert right == wrong


def test_a_code_is_corrected_unless_it_is_or_was_another_patients(shop, command):
    gone, kept, third = shop.photo(), shop.photo(), shop.photo()
    merge(command, gone, kept)
    route = f"patients/{third.patient_id}/correction"
    for taken in gone, kept:
        shop.lead.post(route, {"code": taken.patient.code, "site": "South"}, status=400)
    assert patient_of(third).site == ""
    command("patient", "correct", "pilot", third.patient.code, "--code", "007")
    assert patient_of(third).code == "007"


def test_a_train_patient_stays_train_at_an_external_site_whose_scores_are_marked(shop, command):
    photos = shop.stock()
    learned, (external, tested, *_) = photos["train"][0], photos["test"]
    Patient.objects.filter(pk=external.patient_id).update(site="North", external=True)
    dataset = shop.train().dataset
    assert score_cautions(dataset, "North") == []
    for photo in learned, tested:
        command("patient", "correct", "pilot", photo.patient.code, "--site", "North")
    assert [(p.split, p.external) for p in map(patient_of, (learned, tested))] == [
        ("train", False),
        ("test", True),
    ]
    assert len(score_cautions(dataset, "North")) == 2
