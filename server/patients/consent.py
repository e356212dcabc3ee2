"""Recording that consent was given or taken back."""

import datetime
from collections.abc import Collection
from dataclasses import dataclass, field

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from ml.messages import Refusal
from server.accounts.models import User
from server.audit.models import audit
from server.config.prepared import prepared
from server.config.statements import insert, save
from server.patients.models import Consent, Patient, Purpose
from server.patients.patients import locked

LONGEST_REFERENCE = 200
LONGEST_VERSION = 50


@dataclass(frozen=True, slots=True)
class Statement:
    """What a patient said, on which day, and where it is on file."""

    purposes: Collection[Purpose]
    reference: str
    given: bool = True
    date: datetime.date = field(default_factory=timezone.localdate)
    expires: datetime.date | None = None
    form_version: str = ""

    def __post_init__(self) -> None:
        # A clinic east of the server's time zone is a day ahead of it.
        if self.date > timezone.localdate() + datetime.timedelta(days=1):
            raise Refusal("The consent date {date} lies in the future.", date=str(self.date))
        if self.expires and self.expires < self.date:
            raise Refusal(
                "The consent expires on {expires}, before its date {date}.",
                expires=str(self.expires),
                date=str(self.date),
            )
        check_reference(self.reference)
        if len(self.form_version) > LONGEST_VERSION:
            raise Refusal("A form's version holds at most {most} characters.", most=LONGEST_VERSION)


def check_reference(reference: str) -> None:
    if len(reference) > LONGEST_REFERENCE:
        raise Refusal(
            "A consent reference holds at most {most} characters.", most=LONGEST_REFERENCE
        )


@transaction.atomic
def record_consent(
    patient: Patient, statement: Statement, by: User | None, *, imported: bool = False
) -> bool:
    """Add an event for each purpose. False when all of it was on record already.

    A withdrawal takes effect whatever its date. After one, only consent dated on or after it
    counts, and never imported consent: running an old import again must not undo a withdrawal.
    """
    stored, history = locked(patient), _history(patient.pk)
    added = []
    for purpose in sorted(set(statement.purposes)):
        event = Consent(
            patient=patient,
            purpose=purpose,
            given=statement.given,
            date=statement.date,
            expires=statement.expires,
            reference=statement.reference,
            form_version=statement.form_version,
            recorded_by=by,
        )
        if _is_news(event, [e for e in history if e.purpose == purpose], imported):
            added.append(event)
    if not added:
        return False
    insert(*added)
    shortened = [
        event.purpose
        for event in added
        if event.expires
        and event.expires < (getattr(stored, f"{event.purpose}_until") or event.expires)
    ]
    for event in added:
        until = (event.expires or datetime.date.max) if event.given else None
        setattr(patient, f"{event.purpose}_until", until)
    save(patient, *(f"{event.purpose}_until" for event in added))
    action = "consent.give" if statement.given else "consent.withdraw"
    purposes = sorted(event.purpose for event in added)
    audit(patient.study_id, by, action, patient=patient.pk, purposes=purposes)
    if shortened:
        audit(patient.study_id, by, "consent.shorten", patient=patient.pk, purposes=shortened)
    return True


@prepared
def _history(patient: int) -> QuerySet[Consent]:
    return Consent.objects.filter(patient=patient).order_by("pk")


def _is_news(event: Consent, history: list[Consent], imported: bool) -> bool:
    if not history:
        return True
    last = history[-1]
    if not event.given:
        # A later withdrawal also voids any form from in between that is yet to be entered.
        return last.given or event.date > last.date
    if imported:
        known = any(_form(each) == _form(event) for each in history)
        # An import that states no dates is dated today, and is no new form without a last day.
        lifts = bool(last.expires) and not event.expires and event.date >= timezone.localdate()
        return last.given and not (known or lifts) and event.date >= last.date
    if event.date < last.date:
        raise Refusal(
            "{patient}: the consent of {date} is older than the entry of {last} for {purpose}.",
            patient=f"#{event.patient_id}",
            date=str(event.date),
            last=str(last.date),
            purpose=event.purpose,
        )
    return not last.given or (event.date, _form(event)) != (last.date, _form(last))


def _form(event: Consent) -> tuple[object, ...]:
    return event.reference, event.form_version, event.expires
