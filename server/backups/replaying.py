"""Doing to a restored database what its ledger says was done since. Consent only narrows."""

from contextlib import suppress
from dataclasses import dataclass
from datetime import date

from django.db.models import Q
from django.utils import timezone

from ml.dataset.manifest import Split
from ml.messages import Refusal
from server.backups.ledger import Entry, Ledger, mark_of
from server.config.counters import raise_counters
from server.exchange.regrouping import give_photo
from server.patients.consent import Statement
from server.patients.forms import remove_form
from server.patients.models import ConsentForm, Patient, Purpose
from server.patients.patients import enroll
from server.photos.models import Photo
from server.studies.models import Study
from server.withdrawal.erasing import erase
from server.withdrawal.withdrawing import record_statement

REFERENCE = "ledger"


@dataclass(slots=True)
class Replayed:
    """`moved` photos had since gone to another patient, who was erased or consents to less."""

    erased: int = 0
    narrowed: int = 0
    moved: int = 0
    removed_forms: int = 0


def replay(ledger: Ledger) -> Replayed:
    done = Replayed()
    sections = [(s, ledger[mark_of(s)]) for s in Study.objects.all() if mark_of(s) in ledger]
    for _, section in sections:
        raise_counters(section.counters)
    for study, section in sections:
        for entry in section.entries:
            _apply(study, entry, done)
        for pk in section.removed_forms:
            if form := ConsentForm.objects.filter(pk=pk, patient__study=study).first():
                remove_form(form, None)
                done.removed_forms += 1
    return done


def _apply(study: Study, entry: Entry, done: Replayed) -> None:
    theirs = Q(pk=entry.patient, created_at=entry.enrolled_at) | Q(pk__in=entry.former)
    patients = list(study.patients.filter(theirs).order_by("pk"))
    done.narrowed += sum(_narrow(patient, entry) for patient in patients if not entry.erased)
    elsewhere = study.photos.filter(pk__in=entry.photos).exclude(patient__in=patients)
    for photo in list(elsewhere.select_related("patient")):
        if entry.erased or _beyond(photo.patient, entry):
            holder = _hand_over(photo, patients)
            patients += [] if holder in patients else [holder]
            done.moved += 1
    for patient in patients if entry.erased else ():
        patient.refresh_from_db()
        erase(patient, None)
        done.erased += 1


def _beyond(patient: Patient, entry: Entry) -> list[Purpose]:
    """The purposes to which the backup has the patient consent for longer than the ledger does."""
    return [
        purpose
        for purpose in Purpose
        if (getattr(patient, f"{purpose}_until") or date.min) > entry.until.get(purpose, date.min)
    ]


def _narrow(patient: Patient, entry: Entry) -> bool:
    narrowed = False
    for purpose in _beyond(patient, entry):
        last = patient.consent_events.filter(purpose=purpose).latest("pk")
        # An entry from before an earlier restore may be older than the patient's last word.
        if last.created_at > entry.at:
            continue
        until = entry.until.get(purpose)
        if until and until >= last.date:
            statement = Statement([purpose], REFERENCE, date=last.date, expires=until)
        else:
            day = min(timezone.localdate(entry.at), timezone.localdate())
            statement = Statement([purpose], REFERENCE, given=False, date=day)
        narrowed |= bool(record_statement(patient.study, [patient], statement, None))
    return narrowed


def _hand_over(photo: Photo, patients: list[Patient]) -> Patient:
    """If the backup lacks the photo's new patient, one without any consent stands in."""
    for patient in patients:
        with suppress(Refusal):
            give_photo(photo, patient, None)
            return patient
    code = f"{REFERENCE}-{photo.storage_id.hex[:12]}"
    holder = enroll(photo.study, code, None, split=Split(photo.patient.split))
    give_photo(photo, holder, None)
    return holder
