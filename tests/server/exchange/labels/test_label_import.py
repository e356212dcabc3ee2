import numpy as np

from ml.dataset.workbook import Sheet, workbook_chunks
from ml.imaging.masks import encode_mask
from server.accounts.users import find_user
from server.exchange import label_import
from server.labeling.models import Adjudication
from server.patients.patients import enroll
from tests.server.clinic import HEIGHT, WIDTH, boxes, choice, rectangle
from tests.server.exchange.bringing import refusals
from tests.server.exchange.labels.stored import labels

BOX_HEADER = "photo,x,y,width,height\n"


def mask(x=8, height=HEIGHT):
    inside = np.zeros((height, WIDTH), bool)
    inside[10:30, x : x + 20] = True
    return encode_mask(inside)


def test_masks_find_their_photos_by_path_or_unique_stem_and_go_in_once(clinic, bring):
    for name in ("P1/a.jpg", "P2/a.jpg", "P2/visit.2.jpg"):
        clinic.photo(name=name)
    files = {"P1/a.png": mask(1), "masks/P2/a.png": mask(2), "visit.2.png": mask(3)}
    assert (bring(files, "--final")["added"], bring(files, "--final")["skipped"]) == (3, 3)
    assert labels(clinic, "tongue") == {
        "P1/a.jpg": rectangle(1, 10, 20, 20),
        "P2/a.jpg": rectangle(2, 10, 20, 20),
        "P2/visit.2.jpg": rectangle(3, 10, 20, 20),
    }
    assert Adjudication.objects.filter(imported=True).count() == 3


def test_a_label_in_one_patients_folder_never_lands_on_anothers_photo(clinic, bring):
    one, other = (enroll(clinic.study, code, None) for code in ("A", "B"))
    clinic.photo(name="A/IMG_1.jpg", patient=one)
    clinic.photo(name="B/IMG_2.jpg", patient=other)
    names = "B/IMG_1.png", "B/IMG_1_jpg.rf.ab12.png", "masks/IMG_2.png"
    plain, renamed = refusals(bring(dict.fromkeys(names, mask()), "--final", status=1))
    assert 'no photo named "B/IMG_1"' in plain
    assert 'no photo named "B/IMG_1_jpg' in renamed
    assert list(labels(clinic, "tongue")) == ["B/IMG_2.jpg"]


def test_a_bad_mask_is_refused_by_name_and_the_others_go_in(clinic, bring):
    for name in ("P1/a.jpg", "P2/a.jpg", "b.jpg", "c.jpg"):
        clinic.photo(name=name)
    files = {"a.png": mask(), "b.png": mask(height=40), "c.png": mask(), "d.png": mask()}
    ambiguous, wrong_size, unknown = refusals(bring(files, "--final", status=1))
    assert all(part in ambiguous for part in ("a.png: ", "P1/a.jpg", "P2/a.jpg"))
    assert all(part in wrong_size for part in ("b.png: ", "64×40", "64×48"))
    assert unknown.startswith('d.png: The study has no photo named "d"')
    assert list(labels(clinic, "tongue")) == ["c.jpg"]


def test_choices_are_read_by_any_spelling_and_an_empty_cell_is_no_label(clinic, bring):
    photos = [clinic.photo(name=f"{name}.jpg") for name in "abcd"]
    table = "Photo,Color\na.jpg, RED\nb,\nc,Cannot assess\nd,green\n"
    assert refusals(bring({"t.csv": table}, "--final", status=1)) == [
        't.csv, row 5, column Color: "green" is not one of the options. '
        "Write one of: pale, red, purple."
    ]
    statuses = [clinic.case(photo).status for photo in photos]
    assert statuses == ["final", "pending", "not_assessable", "pending"]
    assert labels(clinic, "color") == {"a.jpg": choice("red")}


def test_two_different_answers_for_one_photo_are_both_refused(clinic, bring):
    clinic.photo(name="a.jpg")
    report = bring({"t.csv": "photo,color\na,red\na.jpg,pale\n"}, "--final", status=1)
    assert (report["refused"], labels(clinic, "color")) == (2, {})


def test_a_photos_boxes_go_in_together_or_not_at_all(clinic, bring):
    for name in "abcd":
        clinic.photo(name=f"{name}.jpg")
    rows = "a,1,2,3,4\nb,,,,\nc,1,2,3,4\na,5.5,6,7,8\nc,60,2,30,4\nd,1,2,,4\n"
    off, partial = refusals(bring({"t.csv": BOX_HEADER + rows}, "--final", status=1))
    assert "x=60, y=2, width=30, height=4 lies off the photo" in off
    assert partial.startswith("t.csv, row 7, column width: ")
    assert labels(clinic, "fissures") == {
        "a.jpg": boxes((1, 2, 3, 4), (5.5, 6, 7, 8)),
        "b.jpg": boxes(),
    }


def test_a_reader_column_gives_readings_by_people_who_cannot_sign_in(clinic, bring):
    agreed, split = clinic.photo(name="a.jpg"), clinic.photo(name="b.jpg")
    rows = "a,Li,red\na,Wu,red\nb,Li,red\nb,Wu,pale\nb,Xu,purple\n"
    files = {"t.csv": "photo,reader,color\n" + rows}
    assert (bring(files)["added"], bring(files)["skipped"]) == (5, 5)
    assert (clinic.case(agreed).status, clinic.case(split).status) == ("final", "disputed")
    assert not find_user("Li").has_usable_password()
    assert "its labels are readings" in bring(files, "--final", status=1)["error"]


def test_a_named_reader_casts_one_vote(clinic, bring):
    photo = clinic.photo(name="a.jpg")
    bring({"t.csv": "photo,color\na,red\n"}, "--reader", "Li")
    assert (clinic.case(photo).status, clinic.case(photo).votes) == ("pending", 1)


def test_predictions_become_proposals_but_not_for_test_patients(clinic, bring):
    train, test = clinic.photo(name="a.jpg"), clinic.photo(name="b.jpg", split="test")
    files = {"predictions.csv": "photo,answer,confidence\na,red,0.8\nb,red,0.9\n"}
    report = bring(files, "--proposals", "--question", "color")
    proposal = clinic.case(train).proposal
    assert (proposal.answer, proposal.confidence) == (choice("red"), 0.8)
    assert (clinic.case(test).proposal, report["skipped"]) == (None, 1)


def test_labels_never_become_final_by_default(clinic, bring):
    clinic.photo(name="a.jpg")
    assert "--final" in bring({"a.png": mask()}, status=1)["error"]
    bring({"a.png": mask()}, "--final", "--proposals", status=2)
    assert labels(clinic, "tongue") == {}


def test_a_question_keeps_the_rest_of_a_folder_out(clinic, bring):
    clinic.photo(name="a.jpg")
    files = {"a.png": mask(), "t.csv": "photo,color\na,red\n", "b.csv": BOX_HEADER + "a,,,,\n"}
    assert bring(files, "--final", "--question", "color")["added"] == 1
    assert bring(files, "--final")["added"] == 2


def test_a_final_label_that_replaces_another_says_so(clinic, bring):
    clinic.photo(name="a.jpg")
    bring({"a.png": mask(1)}, "--final")
    (result,) = bring({"a.png": mask(2)}, "--final")["results"]
    assert (result["verdict"], result["message"]) == ("updated", "It replaces another final label.")


def test_a_refused_label_leaves_its_batch_in_and_no_account_behind(clinic, bring, monkeypatch):
    monkeypatch.setattr(label_import, "LABELS_AT_ONCE", 3)
    clinic.photo(name="a.jpg")
    clinic.photo(name="b.jpg")
    rows = ["a,1,1,9,9,Wu", "a,1,1,900,9,Stray", "a,1,1,9,9,Li", "b,2,2,9,9,Wu", "b,2,2,9,9,Li"]
    table = "\n".join(["photo,x,y,width,height,reader", *rows])
    report = bring({"boxes.csv": table}, status=1)
    assert (report["added"], report["refused"]) == (4, 1)
    assert labels(clinic, "fissures") == {
        "a.jpg": boxes((1, 1, 9, 9)),
        "b.jpg": boxes((2, 2, 9, 9)),
    }
    assert find_user("Stray") is None


def test_a_sheet_with_a_misspelled_question_is_named_as_left_out(clinic, bring):
    clinic.photo(name="a.jpg")
    good = Sheet("first", ["photo", "color"], [["a", "red"]])
    misspelled = Sheet("second", ["photo", "colr"], [["a", "red"]])
    report = bring({"labels.xlsx": b"".join(workbook_chunks([good, misspelled]))}, "--final")
    assert report["added"] == 1
    assert "[second]: these columns were left out: colr." in report["notes"][0]
