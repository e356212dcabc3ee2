"""A prepared query gives what its queryset gives."""

from datetime import timedelta

import pytest
from django.db import transaction
from django.utils import timezone

from server.config.prepared import Update, prepared, prepared_update
from server.config.statements import FEW, insert, save
from server.labeling.models import Note
from server.patients.models import Patient, Purpose
from server.photos.models import Photo


@prepared
def named(name):
    return Photo.objects.filter(name=name).select_related("patient")


@prepared
def consenting(purpose):
    return Patient.objects.consented_to(purpose).values_list("code", flat=True)


def test_each_call_gets_the_rows_of_its_own_values(clinic, django_assert_num_queries):
    photos = [clinic.photo(name=name, age=40) for name in ("a.png", "100% o'clock %s.png")]
    for photo in photos:
        with django_assert_num_queries(1):
            (found,) = named(photo.name)
            assert (found.storage_id, found.created_at) == (photo.storage_id, photo.created_at)
            assert found.patient.attributes == {"age": 40}
    assert named("b.png") == []


def test_a_query_is_built_once_for_each_shape(clinic):
    built = []

    @prepared
    def photos(study, descending):
        built.append(descending)
        return Photo.objects.filter(study=study).order_by("-pk" if descending else "pk")

    both = [clinic.photo(), clinic.photo()]
    assert photos(clinic.study.pk + 1, False) == []
    assert photos(clinic.study.pk, False) == both
    assert photos(clinic.study.pk, True) == both[::-1]
    assert built == [False, True]


def test_constants_stay_text(clinic):
    photo = clinic.photo(name="100% o'clock %s.png")
    assert prepared(lambda: Photo.objects.filter(name__contains="% o'clock %s"))() == [photo]


@pytest.mark.parametrize("length", [0, 1, 2, FEW + 1])
def test_a_list_may_have_any_length(clinic, length):
    photo = clinic.photo()
    ids = list(range(photo.pk, photo.pk + length))
    found = prepared(lambda ids: Photo.objects.filter(pk__in=ids))(ids)
    changed = prepared_update(lambda ids: Update(Photo.objects.filter(pk__in=ids), {"width": 1}))
    assert (len(found), changed(ids)) == (min(length, 1),) * 2
    assert Photo.objects.filter(width=1).exists() == bool(length)


def test_consent_that_ends_overnight_ends_for_a_query_compiled_the_day_before(clinic, monkeypatch):
    patient, today = clinic.photo().patient, timezone.localdate()
    Patient.objects.update(label_until=today)
    assert consenting(Purpose.LABEL) == [patient.code]
    monkeypatch.setattr(timezone, "localdate", lambda: today + timedelta(days=1))
    assert consenting(Purpose.LABEL) == []


@pytest.mark.parametrize("count", [1, 3, FEW + 1])
def test_inserted_rows_get_their_own_ids_and_can_be_saved(clinic, count):
    photo, author = clinic.photo(), clinic.person("ann", "lead").user
    notes = [Note(photo=photo, author=author, text=f"note {n}") for n in range(count)]
    insert(*notes)
    assert dict(Note.objects.values_list("pk", "text")) == {note.pk: note.text for note in notes}
    notes[0].text, notes[0].resolved = "not saved", True
    save(notes[0], "resolved")
    assert list(Note.objects.filter(resolved=True).values_list("text", flat=True)) == ["note 0"]


def test_a_lock_outside_a_transaction_is_an_error_even_when_it_is_compiled(transactional_db):
    lock = prepared(lambda: Photo.objects.select_for_update())
    with transaction.atomic():
        assert lock() == []
    with pytest.raises(transaction.TransactionManagementError):
        lock()
