"""Consent has one gate, and it is checked at the time of use."""

import datetime

import pytest
from django.utils import timezone

from server.patients.consent import Statement, record_consent
from server.patients.models import Consent, Purpose
from tests.server.clinic import choice

DAY = datetime.timedelta(days=1)


def record(lead, photo, status=None, **details):
    statement = {"patients": [photo.patient_id], "purposes": ["label"], "reference": "form 2"}
    return lead.post("consent", statement | details, status)


def test_no_consent_recorded_means_none_given(clinic, lead):
    photo = clinic.photo(consent=[Purpose.TRAIN, Purpose.SHARE])
    reader = clinic.person("reader", "physician")
    assert reader.next() is None
    lead.get(f"photos/{photo.pk}/picture", status=404)
    assert lead.get("photos", lacks="label")["results"][0]["cases"] == []
    record(lead, photo)
    assert reader.next() is not None
    assert lead.get(f"photos/{photo.pk}/picture")[:2] == b"\xff\xd8"


def test_a_withdrawal_reaches_a_photo_that_a_reader_holds(clinic, lead):
    photo = clinic.photo()
    reader = clinic.person("reader", "physician")
    held = reader.next()
    record(lead, photo, given=False)
    assert reader.next() is None
    reader.get(f"assignments/{held['id']}/picture", status=404)
    reader.answer(held, status=404, color=choice("red"))
    lead.get(f"cases/{clinic.case(photo).pk}", status=404)
    events = lead.get(f"patients/{photo.patient_id}/consent")
    assert [event["given"] for event in events if event["purpose"] == "label"] == [False, True]


@pytest.mark.parametrize(("last_day", "valid"), [(0, True), (-1, False)])
def test_consent_holds_through_its_last_day(clinic, lead, last_day, valid):
    photo, today = clinic.photo(consent=[]), timezone.localdate()
    record(lead, photo, date=str(today - 9 * DAY), expires=str(today + last_day * DAY))
    assert clinic.study.photos.consented_to(Purpose.LABEL).exists() is valid


def test_an_import_adds_no_event_twice_and_never_undoes_a_withdrawal(clinic, lead):
    photo = clinic.photo(consent=[Purpose.LABEL])
    assert not record_consent(
        photo.patient, Statement([Purpose.LABEL], "form 1"), None, imported=True
    )
    record(lead, photo, given=False)
    assert not record_consent(photo.patient, Statement([Purpose.LABEL], "new"), None, imported=True)
    assert Consent.objects.count() == 2
    assert not clinic.study.patients.consented_to(Purpose.LABEL).exists()


def test_a_form_older_than_a_withdrawal_does_not_count(clinic, lead):
    photo = clinic.photo()
    record(lead, photo, given=False)
    refusal = record(lead, photo, status=400, date=str(timezone.localdate() - DAY))
    assert "is older than" in refusal["detail"]


def test_consent_dated_in_the_future_is_refused(clinic, lead):
    refusal = record(lead, clinic.photo(), status=400, date=str(timezone.localdate() + 30 * DAY))
    assert "future" in refusal["detail"]


def test_a_form_that_lies_between_two_withdrawals_does_not_count(clinic, lead):
    photo, today = clinic.photo(), timezone.localdate()
    record(lead, photo, given=False, date=str(today - 9 * DAY))
    record(lead, photo, given=False)
    record(lead, photo, status=400, date=str(today - 5 * DAY))
    assert not clinic.study.patients.consented_to(Purpose.LABEL).exists()


def test_an_import_without_dates_does_not_revive_a_consent_that_has_run_out(clinic):
    patient, today = clinic.photo(consent=[]).patient, timezone.localdate()
    signed = Statement([Purpose.TRAIN], "form 1", date=today - 9 * DAY, expires=today - 5 * DAY)
    record_consent(patient, signed, None)
    record_consent(patient, Statement([Purpose.TRAIN], "form 1"), None, imported=True)
    assert patient.purposes == []
    renewed = Statement([Purpose.TRAIN], "form 2", date=today - DAY)
    record_consent(patient, renewed, None, imported=True)
    assert patient.purposes == [Purpose.TRAIN]
