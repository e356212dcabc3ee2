"""What has left the server, and with whose data. Erasure cannot reach it, but must list it."""

from collections.abc import Iterable
from datetime import datetime
from enum import StrEnum

from django.db.models import Q, QuerySet

from server.accounts.models import User
from server.audit.models import Event, Mention, Thing, audit

# In these events, `patient` has taken over photos from `source`.
TRANSFERS = ("patient.merge", "photo.move")


class Release(StrEnum):
    """Each is an action in the audit log."""

    EXPORT = "study.export"
    REPORT = "report.export"
    SHEET = "sheet.export"
    FEATURES = "features.export"
    AGREEMENT = "agreement.export"
    MODEL = "model.export"
    BACKUP = "backup.export"


def record_release(
    study_id: int,
    by: User | None,
    release: Release,
    patient_ids: Iterable[int] | None,
    **details: object,
) -> None:
    """Call it before the first byte leaves. None stands for everyone, as in a backup."""
    held = {"everyone": True} if patient_ids is None else {"patients": sorted(set(patient_ids))}
    audit(study_id, by, release.value, **details, **held)


def releases_of(study_id: int, patient_id: int, since: datetime, until: datetime) -> list[Event]:
    """Those that held a patient who was enrolled between these times, oldest first."""
    events = Event.objects.filter(study_id=study_id)
    held = Q()
    for pk, last in _former_ids(events, patient_id, until).items():
        named = Mention.objects.filter(thing=Thing.PATIENT, number=pk).values("event")
        held |= Q(pk__in=named, created_at__lte=last)
        if enrolled := events.filter(pk__in=named, action="patient.enroll").first():
            since = min(since, enrolled.created_at)
    held |= Q(subject__everyone=True, created_at__range=(since, until))
    return _in_order(events.filter(held, action__in=list(Release)).select_related("actor"))


def _former_ids(events: QuerySet[Event], patient_id: int, until: datetime) -> dict[int, datetime]:
    """The ids under which the patient's photos have been filed, each with the time that ended."""
    ids = {patient_id: until}
    for transfer in reversed(_in_order(events.filter(action__in=TRANSFERS))):
        last = ids.get(transfer.subject["patient"])
        if last and transfer.created_at <= last:
            ids.setdefault(transfer.subject["source"], transfer.created_at)
    return ids


def _in_order(events: QuerySet[Event]) -> list[Event]:
    """Asked for this order, SQLite would go through the study's whole log to spare the sorting."""
    return sorted(events, key=lambda event: event.pk)
