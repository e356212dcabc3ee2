from dataclasses import fields

import pytest

from ml.answers import Choice
from server.api.cases import CaseSerializer
from server.api.photos import PhotoSerializer
from server.labeling import workload
from server.labeling.browsing import CaseRow, PhotoPatient, PhotoRow
from server.labeling.imported import import_final


@pytest.fixture
def photos(clinic):
    """Ids, oldest first. All but the last are final: red, pale, red, red."""
    photos = [clinic.photo() for _ in range(5)]
    for photo, option in zip(photos, ["red", "pale", "red", "red"], strict=False):
        import_final(clinic.case(photo).pk, Choice(option), None)
    return [photo.pk for photo in photos]


def listed(person, route, **query):
    return person.call("get", route, query)


def ids(page):
    return [row["id"] for row in page["results"]]


def test_a_count_is_whole_unless_it_is_waived(lead, photos):
    def paged(**query):
        page = lead.get("photos", page_size=2, **query)
        return len(page["results"]), page["count"], page["next_page"]

    assert [paged(page=n) for n in (1, 3, 4)] == [(2, 5, 2), (1, 5, None), (0, 5, None)]
    assert [paged(page=n, counted=False) for n in (1, 3)] == [(2, 3, 2), (1, 5, None)]


@pytest.mark.parametrize("also", [{}, {"split": "train"}])
def test_a_photo_is_listed_once_however_many_of_its_cases_match(lead, photos, also):
    pending = listed(lead, "photos", status="pending", page_size=4, **also)
    assert (ids(pending), pending["count"]) == (photos[:0:-1], 5)
    assert ids(listed(lead, "photos", status="pending", question="color", **also)) == photos[4:]
    assert ids(listed(lead, "photos", choice="red", before=photos[3], **also)) == photos[2::-2]
    assert ids(listed(lead, "photos", status="final", question="unknown", **also)) == []


def test_cases_are_listed_outward_from_a_given_one(lead, photos):
    final = ids(listed(lead, "cases", status="final"))
    assert ids(listed(lead, "cases", status="final", after=final[1])) == final[2:]
    assert ids(listed(lead, "cases", status="final", before=final[2])) == final[1::-1]


def test_what_is_left_to_read_is_counted_only_so_far(clinic, photos, monkeypatch):
    annotator = clinic.person("ann", "annotator")
    annotator.next()
    assert annotator.get("queue/workload")["left"] == 5
    monkeypatch.setattr(workload, "MOST_LEFT", 3)
    assert annotator.get("queue/workload")["left"] == 3


@pytest.mark.parametrize(
    ("row", "schema"),
    [
        (CaseRow, CaseSerializer),
        (PhotoRow, PhotoSerializer),
        (PhotoPatient, PhotoSerializer.PhotoPatientSerializer),
    ],
)
def test_a_row_that_is_sent_as_it_is_has_the_fields_of_its_schema(row, schema):
    assert [field.name for field in fields(row)] == list(schema().fields)
