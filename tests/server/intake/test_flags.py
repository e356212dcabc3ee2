from django.db import connection
from django.test.utils import CaptureQueriesContext

from ml.answers import Choice
from server.datasets.freezing import freeze
from server.labeling.imported import import_final
from server.photos import duplicates
from server.photos.duplicates import patient_groups
from server.photos.models import Band
from tests.server.exchange.bringing import run


def splits(clinic):
    return dict(clinic.study.patients.values_list("code", "split"))


def withheld(clinic):
    return sorted(clinic.study.photos.filter(withheld=True).values_list("name", flat=True))


def decide(choice, photo):
    return run("flags", "pilot", f"--{choice}", f"#{photo.pk}", "--reason", "Looked at it")


def test_a_flagged_photo_stays_in_use_until_it_is_excluded_and_the_reason_is_kept(
    clinic, lead, shoot
):
    photo = shoot("A", 1, light=0.2)
    reader = clinic.person("Wu", "physician")
    assert reader.next() is not None
    lead.post("flags/decisions", {"photos": [photo.pk], "choice": "exclude", "reason": "Too dark"})
    assert reader.next() is None
    assert lead.get("flags")["count"] == 0
    decide("keep", photo)
    assert reader.next() is not None
    (row,) = lead.get("flags", state="kept", kind="dark")["results"]
    assert [(d["choice"], d["reason"], d["by"]) for d in row["decisions"]] == [
        ("keep", "Looked at it", None),
        ("exclude", "Too dark", "lead"),
    ]


def test_an_excluded_photo_is_in_no_new_dataset_or_export_but_can_be_looked_at(
    clinic, lead, shoot, tmp_path
):
    good, bad = shoot("A", 1, "train"), shoot("A", 2)
    for photo in good, bad:
        import_final(clinic.case(photo).pk, Choice("red"), None)
    decide("exclude", bad)
    dataset = freeze(clinic.study.questions.get(key="color"), None)
    assert [item.photo for item in dataset.items.all()] == [good]
    run("export", "pilot", "--format", "folder", "--out", tmp_path / "out")
    assert [p.name.split("-")[0] for p in (tmp_path / "out/photos").iterdir()] == [str(good.pk)]
    assert lead.get(f"photos/{bad.pk}/picture").startswith(b"\xff\xd8")
    color = run("status", "pilot")["questions"]["color"]
    assert (color["total"], color["withheld"], color["without_consent"]) == (1, 1, 0)


def test_a_decision_needs_a_reason(lead, shoot):
    photo = shoot("A", 1)
    lead.post("flags/decisions", {"photos": [photo.pk], "choice": "exclude", "reason": " "}, 400)
    run("flags", "pilot", "--exclude", "A/1", status=2)
    assert not photo.decisions.exists()


def test_new_patients_with_a_near_duplicate_take_its_split_and_share_its_fold(clinic, shoot):
    first = shoot("A", 1, "validation")
    copies = [shoot(code, 1, quality=90 - n) for n, code in enumerate("BCD")]
    shoot("E", 2)
    assert [splits(clinic)[code] for code in "BCD"] == ["validation"] * 3
    assert withheld(clinic) == []
    group = {photo.patient_id: first.patient_id for photo in [first, *copies]}
    assert patient_groups(clinic.study.pk) == group


def test_a_near_duplicate_across_splits_is_withheld_and_moves_nobody(clinic, shoot):
    shoot("A", 1, "train")
    shoot("B", 1, "test", quality=80)
    assert (splits(clinic), withheld(clinic)) == ({"A": "train", "B": "test"}, ["B/1.jpg"])
    (row,) = run("flags", "pilot")["photos"]
    assert (row["flags"], row["twins"][0]["name"]) == (["near_duplicate"], "A/1.jpg")


def test_excluding_or_erasing_the_earlier_photo_does_not_release_its_copy(clinic, shoot):
    earlier = shoot("A", 1, "train")
    shoot("B", 1, "test", quality=80)
    decide("exclude", earlier)
    assert withheld(clinic) == ["A/1.jpg", "B/1.jpg"]
    earlier.patient.delete()
    assert [row["withheld"] for row in run("flags", "pilot")["photos"]] == [True]


def test_confirming_moves_toward_train_whichever_photo_came_first_and_never_back(clinic, shoot):
    shoot("A", 1, "test")
    copy = shoot("B", 1, "train", quality=80)
    assert decide("keep", copy)["moves"][0]["code"] == "A"
    assert (splits(clinic), withheld(clinic)) == ({"A": "train", "B": "train"}, [])
    decide("distinct", copy)
    assert splits(clinic) == {"A": "train", "B": "train"}


def test_a_dismissed_flag_releases_the_photo_and_moves_nobody(clinic, shoot):
    shoot("A", 1, "train")
    decide("distinct", shoot("B", 1, "test", quality=80))
    assert (splits(clinic), withheld(clinic)) == ({"A": "train", "B": "test"}, [])
    assert patient_groups(clinic.study.pk) == {}


def test_a_move_carries_confirmed_twins_along_and_withholds_undecided_ones(clinic, shoot):
    shoot("A", 1, "test"), shoot("A", 2), shoot("A", 3)
    decide("keep", shoot("confirmed", 2, quality=80))
    shoot("undecided", 3, quality=80)
    decide("keep", shoot("B", 1, "train", quality=80))
    assert splits(clinic) == {"A": "train", "B": "train", "confirmed": "train", "undecided": "test"}
    assert withheld(clinic) == ["undecided/3.jpg"]


def test_a_reader_learns_no_name_patient_or_reason_from_the_flags(clinic, shoot):
    shoot("SECRET-A", 1, "train")
    copy = shoot("SECRET-B", 1, "test", quality=80)
    run("flags", "pilot", "--exclude", copy.name, "--reason", "SECRET-A's again")
    reader = clinic.person("Wu", "coordinator", "physician")
    listed = reader.get("flags", state="all")
    kept = reader.post("flags/decisions", {"photos": [copy.pk], "choice": "keep", "reason": "Same"})
    assert listed["count"] == 1
    assert "SECRET" not in str([listed, kept])


def test_the_search_meets_a_bounded_number_of_rows_however_many_photos_are_alike(
    shoot, monkeypatch
):
    monkeypatch.setattr(duplicates, "MOST_PER_KEY", 1)
    monkeypatch.setattr(duplicates, "MOST_TWINS", 2)
    queries = []
    for number in range(6):
        with CaptureQueriesContext(connection) as made:
            photo = shoot(f"P{number}", 1, quality=95 - number)
        queries.append(len(made))
    keys = list(Band.objects.values_list("key", flat=True))
    assert len(keys) == len(set(keys))
    assert photo.flags.count() in (1, 2)
    assert queries[-1] == queries[2]
