import json

import pytest
from click.testing import CliRunner

from ml.answers import Choice
from ml.messages import Refusal
from server.cli.main import glossa
from server.labeling.imported import import_final
from server.studies.files import read_study_file, read_template
from server.studies.studies import create_study
from tests.server.clinic import QUESTIONS, Clinic, choice

CRITERIA = """
[attributes.tumor]
type = "choice"
options = ["no", "yes"]

[criteria.adult]
kind = "include"
zh = "成年"
attribute = "age"
at_least = 18
below = 80

[criteria.tumor]
kind = "exclude"
attribute = "tumor"
one_of = ["yes"]
"""


@pytest.fixture
def ward(db):
    clinic = Clinic(file=QUESTIONS + CRITERIA)
    clinic.lead = clinic.person("lead", "lead")
    return clinic


def labeled(clinic, **options):
    photo = clinic.photo(**options)
    import_final(clinic.case(photo).pk, Choice("red"), None)
    return photo


def left_out(dataset):
    return {line["reason"]: line["patients"] for line in dataset["left_out"]}


def test_the_flow_counts_each_patient_under_the_first_criterion_that_excludes_them(ward):
    kept = [labeled(ward, age=18, tumor="no"), labeled(ward, age=79.5)]
    for attributes in ({"age": 17.9, "tumor": "yes"}, {"age": 80}, {}, {"age": 40, "tumor": "yes"}):
        labeled(ward, **attributes)
    labeled(ward, age=9, consent=["label"])
    Clinic("elsewhere", QUESTIONS.replace('"number"', '"text"')).photo(age="old")
    dataset = ward.lead.post("datasets", {"target": "color"})

    assert left_out(dataset) == {
        "Without consent to train": 1,
        "Inclusion criterion not met: Adult": 2,
        "No value for the criterion: Adult": 1,
        "Exclusion criterion met: Tumor (kept without a value: 1)": 1,
    }
    assert (dataset["flow"]["ineligible"], dataset["flow"]["used"]) == (4, 2)
    items = ward.lead.get(f"datasets/{dataset['id']}/items")["results"]
    assert [item["photo"] for item in items] == [photo.pk for photo in kept]


def test_a_criterion_is_named_in_the_readers_language(ward):
    labeled(ward, age=30)
    dataset = ward.lead.post("datasets", {"target": "color"})
    chinese = ward.lead.call("get", f"datasets/{dataset['id']}", HTTP_ACCEPT_LANGUAGE="zh-hans")
    assert chinese["left_out"][1]["reason"].endswith("：成年")


def test_the_lead_decides_what_a_missing_value_does_and_old_datasets_stay(ward):
    labeled(ward, age=30), labeled(ward)
    before = ward.lead.post("datasets", {"target": "color"})
    lenient = {"kind": "include", "attribute": "age", "at_least": 18, "if_missing": "keep"}
    ward.lead.call("put", "criteria/adult", lenient)
    assert ward.lead.post("datasets", {"target": "color"})["photos"] == 2
    assert ward.lead.get(f"datasets/{before['id']}") == before


def test_criteria_that_exclude_everyone_are_named_as_the_cause(ward):
    labeled(ward)
    assert "eligibility criteria" in ward.lead.post("datasets", {"target": "color"}, 400)["detail"]


def test_disputes_and_photos_that_nobody_could_assess_have_their_own_lines(ward):
    ward.photo(age=30)
    for reader, option in zip(ward.people(3, "physician"), ["red", "pale", "purple"], strict=True):
        reader.read(color=choice(option))
    ward.photo(age=30)
    for reader in ward.people(2, "physician"):
        reader.read(color={"cannot_assess": "blurry"})
    labeled(ward, age=30), ward.photo(age=30)
    dataset = ward.lead.post("datasets", {"target": "color"})
    counted = {reason: patients for reason, patients in left_out(dataset).items() if patients}
    assert counted == {"Without a final label": 1, "Not assessable": 1, "Disputed": 1}

    blind = ward.person("both", "physician", "researcher").get(f"datasets/{dataset['id']}")
    assert left_out(blind) == {"Without consent to train": 0, "Without a final label": 3}


def test_a_reader_is_told_no_count_of_the_attributes_hidden_from_them(ward):
    ward.photo(age=9)
    assert ward.lead.get("eligibility")["criteria"][0]["by_value"] == 1
    standing = ward.person("both", "physician", "lead").get("eligibility")
    assert (standing["criteria"][0]["by_value"], standing["hidden"]) == (0, 1)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('attribute = "weight"\nabove = 1', 'no attribute "weight"'),
        ('attribute = "age"', "Give either"),
        ('attribute = "age"\nat_least = 1\nabove = 2', "Give either"),
        ('attribute = "age"\nabove = 5\nat_most = 5', "No number lies"),
        ('attribute = "age"\nabove = nan', "criteria.x.above"),
        ('attribute = "age"\none_of = ["9"]', "A number takes a range"),
        ('attribute = "tumor"\none_of = ["ja"]', "Its options: no, yes"),
        ('attribute = "age"\nabove = 1\nmissing = "keep"', "Unknown setting"),
    ],
)
def test_a_criterion_that_cannot_apply_is_refused(db, text, cause):
    file = f'{QUESTIONS}{CRITERIA}[criteria.x]\nkind = "include"\n{text}'
    with pytest.raises(Refusal, match=r"^mine\.toml") as refusal:
        create_study("pilot", read_study_file("mine.toml", file.encode()), None)
    assert cause in str(refusal.value)


def test_the_diabetes_template_lists_glucose_values_that_contradict_the_diagnosis(db):
    clinic = Clinic()
    clinic.study = create_study("sugar", read_template("diabetes"), None)
    contradictory = [
        clinic.photo(diabetes="no", fasting_glucose=7.0),
        clinic.photo(diabetes="no", fasting_glucose=5, two_hour_glucose=11.1),
        clinic.photo(diabetes="yes", fasting_glucose=6.9, two_hour_glucose=11),
    ]
    clinic.photo(diabetes="no", fasting_glucose=6.9)
    clinic.photo(diabetes="yes", fasting_glucose=5, two_hour_glucose=12)
    clinic.photo(diabetes="yes")
    clinic.photo(fasting_glucose=15, severe_disease="yes")

    listed = clinic.person("lead", "lead").get("diagnoses/diabetes/contradictions")["results"]
    assert [row["patient"] for row in listed] == [photo.patient_id for photo in contradictory]
    assert [row["reaches_threshold"] for row in listed] == [True, True, False]
    reader = clinic.person("both", "annotator", "lead")
    assert reader.get("diagnoses/diabetes/contradictions")["count"] == 0

    told = json.loads(CliRunner().invoke(glossa, "study eligibility sugar --json").stdout)
    assert [row["code"] for row in told["contradictions"]] == [row["code"] for row in listed]
    assert (told["eligible"], told["patients"]) == (6, 7)


def test_an_attribute_changes_as_far_as_its_values_and_criteria_allow(ward):
    ward.photo(tumor="no")

    def change(status=None, **changes):
        return ward.lead.call("patch", "attributes/tumor", changes, status)

    assert change(zh="肿瘤", options=["no", "yes", "unsure"])["zh"] == "肿瘤"
    assert "would no longer fit" in change(400, options=["yes", "unsure"])["detail"]
    assert 'rule tumor names "yes"' in change(400, options=["no", "unsure"])["detail"]
    assert "would no longer fit" in change(400, type="number", options=[])["detail"]
    assert change(type="text", options=[])["type"] == "text"

    assert "so it stays" in ward.lead.call("delete", "attributes/tumor", status=400)["detail"]
    assert "criterion" in ward.lead.call("delete", "attributes/age", status=400)["detail"]
    ward.lead.call("delete", "criteria/adult")
    ward.lead.call("delete", "attributes/age")
    assert [each["key"] for each in ward.lead.get("attributes")] == ["tumor"]


def test_a_lead_who_reads_cannot_try_out_which_options_are_in_use(ward):
    ward.photo(tumor="no")
    reader = ward.person("both", "physician", "lead")
    reader.call("patch", "attributes/tumor", {"options": ["no", "yes", "unsure"]})
    refused = reader.call("patch", "attributes/tumor", {"options": ["no", "yes"]}, 400)
    assert "may still read" in refused["detail"]
