from collections import Counter

import pytest

from server.patients.patients import enroll


def test_each_block_of_twenty_is_split_13_3_4_in_its_own_order(clinic):
    splits = [enroll(clinic.study, str(code), None).split for code in range(60)]
    blocks = [tuple(splits[start : start + 20]) for start in (0, 20, 40)]
    assert all(Counter(block) == {"train": 13, "validation": 3, "test": 4} for block in blocks)
    assert len(set(blocks)) > 1


def test_an_external_site_is_all_test(clinic):
    patients = [enroll(clinic.study, str(n), None, site="Harbin", external=True) for n in range(20)]
    assert {patient.split for patient in patients} == {"test"}


def test_codes_are_text(lead):
    for code in ("007", "7", "12E3"):
        lead.post("patients", {"code": code})
    lead.post("patients", {"code": "007"}, status=400)
    assert [patient["code"] for patient in lead.get("patients")["results"]] == ["12E3", "7", "007"]


def test_attributes_change_one_by_one_and_the_split_stays(lead):
    before = lead.post("patients", {"code": "1", "attributes": {"age": 54}})
    lead.post("attributes", {"key": "note", "type": "text"})
    changes = {"attributes": {"age": None, "note": "=1+1"}, "split": "other"}
    after = lead.call("patch", f"patients/{before['id']}", changes)
    assert after == {**before, "attributes": {"note": "=1+1"}}


@pytest.mark.parametrize(
    ("attributes", "cause"),
    [({"age": "old"}, 'age: "old" is not a number.'), ({"name": "Li"}, 'no attribute "name"')],
)
def test_a_wrong_attribute_is_refused_by_name(lead, attributes, cause):
    refusal = lead.post("patients", {"code": "1", "attributes": attributes}, status=400)
    assert cause in refusal["detail"]
