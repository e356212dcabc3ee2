"""The audit log as a lead may search it: blinded, and by patient even after their erasure."""

import datetime
from dataclasses import dataclass
from enum import StrEnum

from django.db.models import Exists, OuterRef, Q, QuerySet
from django.utils import timezone

from ml.dataset.tables import encode_table
from ml.messages import Refusal
from server.audit.models import Event, Mention, Thing, audit
from server.labeling.blinding import has_hidden_case
from server.labeling.models import Case
from server.patients.releases import Release
from server.studies.models import Member, Study
from server.withdrawal.preview import is_hidden
from server.withdrawal.withdrawing import id_in, patient_named

MOST_IDS_SHOWN = 10
MOST_DOWNLOADED = 100_000
# What tells a reader nothing about a patient's photos, labels, attributes or split.
_HARMLESS = (
    Q(action__startswith="consent.")
    | Q(action__startswith="form.")
    | Q(action__in=["patient.enroll", "patient.view", "list.view", Release.EXPORT])
)


class Deed(StrEnum):
    VIEWED = "viewed"
    CHANGED = "changed"
    EXPORTED = "exported"


_VIEWED, _EXPORTED = Q(action__endswith=".view"), Q(action__endswith=".export")
_DEEDS = {Deed.VIEWED: _VIEWED, Deed.EXPORTED: _EXPORTED, Deed.CHANGED: ~(_VIEWED | _EXPORTED)}


@dataclass(frozen=True, slots=True)
class Search:
    """`patient` is a code, or an id as "#12". `action` may be a beginning, such as "consent."."""

    person: str = ""
    deed: Deed | None = None
    action: str = ""
    patient: str = ""
    photo: int | None = None
    since: datetime.date | None = None
    until: datetime.date | None = None


@dataclass(frozen=True, slots=True)
class Entry:
    """It has no id: a gap in the ids would tell a reader that something was hidden there."""

    at: datetime.datetime
    person: str | None
    action: str
    subject: dict[str, object]


def search_log(study: Study, viewer: Member | None, search: Search) -> QuerySet[Event]:
    """Newest first."""
    events = Event.objects.filter(study_id=study.pk)
    plain = {
        "actor__username__iexact": search.person,
        "action__startswith": search.action,
        "created_at__gte": _on(search.since, datetime.time.min),
        "created_at__lte": _on(search.until, datetime.time.max),
    }
    events = events.filter(**{lookup: value for lookup, value in plain.items() if value})
    if search.deed:
        events = events.filter(_DEEDS[search.deed])
    if search.patient:
        events = events.filter(_about_patient(study, viewer, search.patient))
    if search.photo:
        cases = Case.objects.filter(photo=search.photo).values("pk")
        events = events.filter(_naming(photo=[search.photo], case=cases))
    if viewer and viewer.blind_as:
        events = events.exclude(_hidden_from(viewer))
    return events.select_related("actor").order_by("-pk")


def entry_of(event: Event, viewer: Member | None) -> Entry:
    """A list of ids that is too long is given as its length. To a reader, all of patients are."""
    subject = dict(event.subject)
    for name in (f"{thing}s" for thing in Thing):
        blind = name == "patients" and viewer and viewer.blind_as
        if isinstance(ids := subject.get(name), list) and (blind or len(ids) > MOST_IDS_SHOWN):
            subject[name] = len(ids)
    person = event.actor.username if event.actor else None
    return Entry(event.created_at, person, event.action, subject)


def log_table(study: Study, viewer: Member | None, search: Search) -> bytes:
    """What a search finds, as CSV. Taking it is itself on record."""
    events = search_log(study, viewer, search)
    if (count := events.count()) > MOST_DOWNLOADED:
        raise Refusal(
            "The search finds {count} entries, and a table holds {most}. Narrow it by date.",
            count=count,
            most=MOST_DOWNLOADED,
        )
    entries = (entry_of(event, viewer) for event in events.iterator())
    rows = ((e.at.isoformat(), e.person or "", e.action, in_words(e.subject)) for e in entries)
    table = encode_table(["at", "person", "action", "subject"], rows)
    audit(study.pk, viewer.user if viewer else None, "audit.export", entries=count)
    return table


def in_words(subject: dict[str, object]) -> str:
    return " ".join(f"{name}={value}" for name, value in subject.items())


def _on(day: datetime.date | None, time: datetime.time) -> datetime.datetime | None:
    """Asked for each entry's date, SQLite would call Python for each entry."""
    if day is None:
        return None
    # The calendar's first and last days have no place in every time zone.
    held = min(max(day, datetime.date(1970, 1, 2)), datetime.date(9999, 12, 30))
    return timezone.make_aware(datetime.datetime.combine(held, time))


def _about_patient(study: Study, viewer: Member | None, name: str) -> Q:
    if erasure := study.erasures.filter(patient_id=id_in(name) or 0).first():
        ids = [erasure.patient_id, *erasure.former_ids]
        return _naming(patient=ids, photo=erasure.photo_ids, case=erasure.case_ids)
    patient = patient_named(study, name)
    ids = [patient.pk, *patient.mergers.values_list("former_id", flat=True)]
    if is_hidden(viewer, [patient]):
        return _naming(patient=ids) & _HARMLESS
    cases = Case.objects.filter(photo__patient=patient).values("pk")
    return _naming(patient=ids, photo=patient.photos.values("pk"), case=cases)


def _naming(**ids: object) -> Q:
    any_of = Q(*(Q(thing=thing, number__in=pks) for thing, pks in ids.items()), _connector=Q.OR)
    return Q(pk__in=Mention.objects.filter(any_of).values("event"))


def _hidden_from(viewer: Member) -> Q:
    """Who opened or ruled on a case tells how it stands, and one's own entries expose repeats."""

    def names_hidden(thing: Thing, link: str) -> Q:
        hidden = has_hidden_case(viewer, **{link: OuterRef("number")})
        return Q(Exists(Mention.objects.filter(hidden, event=OuterRef("pk"), thing=thing)))

    return (
        names_hidden(Thing.CASE, "pk")
        | names_hidden(Thing.PHOTO, "photo")
        | (~_HARMLESS & ~_EXPORTED & names_hidden(Thing.PATIENT, "photo__patient"))
    )
