import datetime

import pytest

from ml.answers import Choice, from_json
from ml.dataset.manifest import Split
from ml.dataset.provenance import Labeling
from ml.dataset.read import Dataset as Folder
from ml.progress import Silent
from server.datasets import freezing
from server.datasets.contents import ConsentEnded, write_folder
from server.datasets.models import Dataset
from server.labeling.imported import import_reading, reader_named
from server.patients.models import Patient
from server.withdrawal.erasing import erase
from tests.server.clinic import choice, rectangle


def freeze(shop, target="color"):
    return shop.lead.post("datasets", {"target": target})


def test_the_flow_accounts_for_every_patient(shop):
    first, _, _ = shop.labeled(3, ["color"])
    shop.labeled(1, ["color"], patient=first.patient)
    shop.labeled(2, ["color"], consent=["label", "share"])
    shop.unlabeled()
    frozen = freeze(shop)
    counted = {reason: count for reason, count in frozen["flow"].items() if count}
    assert counted == {"enrolled": 6, "no_consent": 2, "not_final": 1, "used": 3}
    train = {"split": "train", "patients": 3, "photos": 4, "options": {"pale": 1, "red": 3}}
    assert frozen["splits"][0] == train


def test_the_manifest_tells_blind_readings_from_rulings_and_imports(shop):
    shop.unlabeled()
    for reader in shop.people(2, "physician"):
        reader.read(color=choice("red"))
    shop.lead.rule(shop.case(shop.unlabeled()), "edit", answer=choice("pale"))
    first, _ = shop.labeled(2, ["color"])
    from_file = shop.case(shop.unlabeled())
    for name in ("Wu", "Li"):
        import_reading(from_file.pk, reader_named(name), Choice("red"))
    shop.unlabeled(patient=first.patient)

    provenance = Dataset.objects.get(pk=freeze(shop)["id"]).manifest.provenance
    assert provenance.labeling["color"] == Labeling(2, 3, read=1, adjudicated=1, imported=3)
    flow = [(str(each.reason), each.patients, each.photos) for each in provenance.left_out]
    assert flow == [("Without consent to train", 0, 0), ("Without a final label", 0, 1)]


def test_expired_consent_keeps_a_patient_out(shop):
    expired, _ = shop.labeled(2, ["color"])
    Patient.objects.filter(pk=expired.patient_id).update(train_until=datetime.date(2020, 1, 1))
    assert freeze(shop)["photos"] == 1


def test_unchanged_labels_give_the_same_dataset(shop):
    shop.labeled(2, ["color"])
    first = freeze(shop)
    shop.unlabeled()
    assert freeze(shop)["id"] == first["id"]


@pytest.mark.parametrize(
    ("question", "answer"),
    [("color", Choice("purple")), ("tongue", from_json(rectangle(0, 0, 9, 9)))],
)
def test_a_correction_makes_a_new_dataset_and_leaves_the_old_one(shop, question, answer):
    (photo,) = shop.labeled(1, ["color", "tongue"])
    old = freeze(shop)
    shop.label(photo, question, answer)
    new = freeze(shop)
    assert new["fingerprint"] != old["fingerprint"]

    def labels(dataset):
        return shop.lead.get(f"datasets/{dataset['id']}/items")["results"][0]["labels"]

    assert labels(old) == {"color": {"choice": "red"}, "tongue": rectangle(10, 8, 20, 16)}
    assert from_json(labels(new)[question]) == answer


def test_the_folder_holds_labels_masks_and_splits_but_no_code_or_name(shop, tmp_path):
    (photo,) = shop.labeled(
        1, ["color", "tongue"], split="validation", name="Zhang San.png", age=40
    )
    write_folder(Dataset.objects.get(pk=freeze(shop)["id"]), tmp_path / "out", Silent())
    folder = Folder(tmp_path / "out")
    (example,) = folder.examples(folder.target("color"), Split.VALIDATION)
    assert example.label == Choice("red")
    assert example.sample.within == from_json(rectangle(10, 8, 20, 16))
    assert example.sample.attributes == {"age": 40}
    assert example.sample.pixels()[8, 10].tolist() == [220, 60, 60]
    table = (tmp_path / "out" / "patients.csv").read_text()
    assert photo.patient.code not in table
    assert "Zhang" not in table


def test_a_patient_who_withdraws_after_freezing_is_never_written(shop, tmp_path):
    gone, kept = shop.labeled(2, ["color"])
    frozen = freeze(shop)
    shop.withdraw(gone)
    with pytest.raises(ConsentEnded):
        write_folder(Dataset.objects.get(pk=frozen["id"]), tmp_path / "out", Silent())
    assert [path.stem for path in tmp_path.glob("out/photos/*")] == [str(kept.pk)]
    assert not (tmp_path / "out" / "manifest.json").exists()
    assert shop.lead.get(f"datasets/{frozen['id']}")["lapsed"]
    assert shop.lead.get(f"datasets/{frozen['id']}/items")["count"] == 1


def test_freezing_takes_no_query_for_each_photo(shop, django_assert_max_num_queries):
    shop.labeled(60, ["color", "tongue"])
    with django_assert_max_num_queries(59):
        freeze(shop)


@pytest.mark.django_db(transaction=True)
def test_a_patient_who_is_erased_during_a_freeze_is_left_out(shop, monkeypatch):
    waiting, describe = [shop.labeled(4, ["color"])[0].patient], freezing.provenance_of

    def erase_first(*arguments):
        while waiting:
            erase(waiting.pop(), None)
        return describe(*arguments)

    monkeypatch.setattr(freezing, "provenance_of", erase_first)
    assert freeze(shop)["flow"]["used"] == 3
