import pytest

from server.patients.consent import Statement, record_consent
from server.patients.models import Purpose
from tests.server.exchange.bringing import CONSENT, photo, refusals, run, write


@pytest.fixture
def bring(clinic, tmp_path_factory):
    def bring(files, *options, table=None, status=0):
        folder = write(tmp_path_factory.mktemp("photos"), files)
        if table:
            tables = write(tmp_path_factory.mktemp("table"), {"patients.csv": table})
            options += ("--patients", tables / "patients.csv")
        return run("import", "photos", "pilot", folder, *options, status=status)

    return bring


def owners(clinic):
    return sorted(clinic.study.photos.values_list("name", "patient__code"))


def test_each_photo_is_its_own_patient_and_the_summary_says_why_that_matters(clinic, bring):
    report = bring({"P1/IMG_1.png": photo(1), "舌 #1 (50%).png": photo(2)}, *CONSENT)
    assert owners(clinic) == [("P1/IMG_1.png", "P1/IMG_1"), ("舌 #1 (50%).png", "舌 #1 (50%)")]
    assert clinic.study.photos.consented_to(Purpose.TRAIN).count() == 2
    assert "both training and test" in report["notes"][0]


def test_the_good_files_of_a_batch_go_in_and_nothing_of_a_bad_one(clinic, bring):
    files = {"a.png": photo(1), "b.png": photo(2)[:200], "Thumbs.db": b"x", "read me.txt": "hi"}
    report = bring(files, status=1)
    assert [r["verdict"] for r in report["results"]] == ["added", "refused", "skipped"]
    assert refusals(report)[0].startswith("b.png: The picture is damaged")
    assert [patient.code for patient in clinic.study.patients.all()] == ["a"]


def test_copies_and_a_second_run_add_nothing(clinic, bring):
    files = {"a.png": photo(1), "b.png": photo(1)}
    first, second = bring(files, *CONSENT), bring(files, *CONSENT)
    assert (first["added"], first["skipped"], second["added"], second["skipped"]) == (1, 1, 0, 2)
    assert first["results"][1]["message"] == "An exact copy of a.png."
    assert clinic.study.patients.get().consent_events.count() == 3


def test_equal_names_never_merge_two_patients(clinic, bring):
    bring({"IMG_1.png": photo(1)})
    bring({"IMG_1.png": photo(2)})
    assert owners(clinic) == [("IMG_1.png", "IMG_1"), ("IMG_1.png", "IMG_1 (2)")]


def test_forgotten_consent_can_be_added_but_a_withdrawal_is_never_undone(clinic, bring):
    files = {"a.png": photo(1)}
    assert "No consent" in bring(files)["notes"][-1]
    assert bring(files, *CONSENT)["updated"] == 1
    record_consent(clinic.study.patients.get(), Statement([Purpose.SHARE], "", given=False), None)
    report = bring(files, *CONSENT)
    assert clinic.study.patients.get().purposes == ["label", "train"]
    assert "holds today is: label, train." in report["results"][0]["message"]


def test_a_table_groups_photos_by_patient_and_its_consent_outranks_the_option(clinic, bring):
    table = "patient,photo,age,consent\n007,a.png,54,label\n007,b,,\n7,c,61,\n"
    bring({f"ward/{n}.png": photo(ord(n)) for n in "abc"}, *CONSENT, table=table)
    assert [code for _, code in owners(clinic)] == ["007", "007", "7"]
    patients = clinic.study.patients.order_by("code")
    assert [(p.attributes["age"], p.purposes) for p in patients] == [(54, ["label"]), (61, [])]


def test_without_a_photo_column_folders_name_the_patients(clinic, bring):
    bring({"007/1.png": photo(1), "7/1.png": photo(2)}, table="patient\n007\n7\n")
    assert owners(clinic) == [("007/1.png", "007"), ("7/1.png", "7")]


def test_a_photo_that_the_table_does_not_place_for_certain_is_refused(clinic, bring):
    files = {name: photo(n) for n, name in enumerate(["x/1.png", "y/1.png", "z/2.png", "3.png"])}
    report = bring(files, table="patient,photo\nA,1\nB,w/2\nC,3\nD,3\n", status=1)
    causes = ["two patients, in rows 4 and 5", "more than one", "more than one", "not say whose"]
    assert all(cause in told for cause, told in zip(causes, refusals(report), strict=True))
    assert not clinic.study.patients.exists()


def test_a_copy_under_another_patient_is_refused(clinic, bring):
    table = "patient,photo\nA,a\nB,b\n"
    report = bring({"a.png": photo(1), "b.png": photo(1)}, table=table, status=1)
    assert "under another patient" in refusals(report)[0]
    assert owners(clinic) == [("a.png", "A")]


def test_an_external_site_is_all_test_and_takes_over_nobody(clinic, bring):
    bring({f"{n}.png": photo(n) for n in range(6)}, "--external", "North")
    assert set(clinic.study.patients.values_list("split", "site")) == {("test", "North")}
    code = clinic.photo().patient.code
    report = bring(
        {"a.png": photo(9)}, "--external=North", table=f"patient,photo\n{code},a", status=1
    )
    assert "Splits are permanent" in refusals(report)[0]


def test_consent_needs_a_reference_and_known_purposes(bring):
    bring({"a.png": photo(1)}, "--consent", "label", status=2)
    report = bring({"a.png": photo(1)}, "--consent=lable", "--consent-ref=x", status=1)
    assert "label, train, share" in report["error"]


def test_none_of_the_refused_files_is_stored(clinic, shared):
    report = run("import", "photos", "pilot", shared / "intake/refused", status=1)
    assert (report["refused"], clinic.study.photos.count()) == (6, 0)


@pytest.mark.parametrize("stem", ["张\u3000舌象", "Screenshot 9.41.00\u202fAM", "a\u00a0b"])
def test_a_name_with_an_unusual_space_goes_in(clinic, bring, stem):
    bring({f"{stem}.png": photo(1)})
    assert owners(clinic) == [(f"{stem}.png", stem)]


def test_consent_that_lets_nobody_read_the_photos_is_pointed_out(bring):
    report = bring({"a.png": photo(1)}, "--consent", "train", "--consent-ref", "form 1")
    assert "nobody reads these photos" in report["notes"][-1]
