"""The log says who viewed, changed or exported what, by id, and keeps readers blind."""

import pytest
from django.utils import timezone

from server.audit.models import Event, Mention
from server.patients.patients import set_attributes
from tests.server.clinic import choice
from tests.server.queries import statements


def entries(lead, **search):
    return [(e["person"], e["action"]) for e in lead.get("audit", **search)["results"]][::-1]


def test_a_search_by_patient_finds_what_was_done_to_their_photos_also_after_erasure(shop, erase):
    photo = shop.unlabeled()
    shop.person("ann", "physician").read(color=choice("red"))
    other = shop.unlabeled()
    shop.lead.get(f"photos/{other.pk}/picture")
    shop.lead.get("export")
    expected = [
        (None, "patient.enroll"),
        (None, "consent.give"),
        (None, "photo.add"),
        ("ann", "photo.view"),
        ("ann", "case.read"),
        ("lead", "study.export"),
    ]
    assert entries(shop.lead, patient=photo.patient.code) == expected
    erase(photo)
    expected += [("lead", "consent.withdraw"), ("lead", "patient.erase")]
    assert entries(shop.lead, patient=f"#{photo.patient_id}") == expected
    assert entries(shop.lead, person="ANN", deed="changed") == [("ann", "case.read")]
    assert entries(shop.lead, until="2020-01-01") == []
    today, everything = timezone.localdate(), entries(shop.lead)
    assert entries(shop.lead, since=today, until=today) == everything
    assert entries(shop.lead, since="0001-01-01", until="9999-12-31") == everything


def test_looks_are_recorded_once_a_sitting_and_refused_ones_not_at_all(shop):
    photo = shop.unlabeled()
    for route in [f"photos/{photo.pk}/picture", f"patients/{photo.patient_id}", "patients"] * 2:
        shop.lead.get(route)
    shop.person("ann", "physician").get(f"photos/{photo.pk}/picture", 403)
    looks = [("lead", f"{thing}.view") for thing in ("photo", "patient", "list")]
    assert entries(shop.lead, deed="viewed") == looks


def test_fetching_an_assigned_picture_and_renewing_its_lease_write_nothing(shop):
    shop.unlabeled()
    reader = shop.person("ann", "physician")
    held = reader.next()
    with statements() as found:
        reader.get(f"assignments/{held['id']}/picture")
        reader.next()
    assert {sql.split()[0] for sql in found} == {"SELECT"}


def test_a_change_whose_handler_audits_nothing_is_on_record_all_the_same(shop, monkeypatch):
    patient = shop.unlabeled().patient
    monkeypatch.setattr("server.patients.patients.audit", lambda *args, **subject: None)
    shop.lead.call("patch", f"patients/{patient.pk}", {"attributes": {"age": 40}})
    (entry,) = shop.lead.get("audit", action="route.call")["results"]
    assert entry["subject"] == {"route": f"PATCH /patients/{patient.pk}", "patient": patient.pk}


def test_a_lead_who_reads_learns_nothing_of_a_case_until_they_reveal_it(shop):
    photo, chief = shop.unlabeled(), shop.person("chief", "lead", "physician")
    ann, bob = shop.people(2, "physician")
    searches = [{}, {"photo": photo.pk}, {"patient": photo.patient.code}]
    before = [chief.get("audit", **search) for search in searches]
    ann.read(color=choice("red"))
    bob.read(color=choice("pale"))
    shop.lead.get(f"cases/{shop.case(photo).pk}")
    set_attributes(photo.patient, {"age": 40}, None)
    assert [chief.get("audit", **search) for search in searches] == before
    assert entries(chief, patient=photo.patient.code)[-1] == (None, "consent.give")
    chief.post(f"cases/{shop.case(photo).pk}/reveal")
    assert entries(chief, action="case.read") == [
        (p.user.username, "case.read") for p in (ann, bob)
    ]


def test_nothing_in_it_can_be_changed_or_deleted(shop):
    shop.unlabeled()
    for rows in Event.objects.all(), Mention.objects.all():
        with pytest.raises(TypeError):
            rows.delete()
        with pytest.raises(TypeError):
            rows.update(id=0)


def test_the_command_searches_it_and_taking_it_as_a_table_is_on_record(shop, command, tmp_path):
    patient = shop.unlabeled().patient
    found = command("audit", "pilot", "--patient", patient.code, "--action", "consent.")
    assert [entry["subject"]["patient"] for entry in found["entries"]] == [patient.pk]
    command("audit", "pilot", "--action", "patient.", "--out", tmp_path / "log.csv")
    assert f",,patient.enroll,patient={patient.pk}" in (tmp_path / "log.csv").read_text("utf-8")
    assert entries(shop.lead, deed="exported") == [(None, "audit.export")]
