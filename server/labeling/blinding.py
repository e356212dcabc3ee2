"""What a member may not be sent, because they may still read it.

Whoever answers a question is blind to every case of it, final ones too: a correction, a re-read, a
sample or a hidden check can bring any case back to them. Only a reveal ends that.

A viewer of None is the machine's owner on the command line, who sees everything.
"""

from django.db import transaction
from django.db.models import Exists, OuterRef, Q, QuerySet, Value

from ml.messages import Refusal
from server.audit.models import audit
from server.labeling import seats
from server.labeling.models import Case, CaseQuerySet, Reveal, Seat
from server.studies.models import Member

BATCH = 500


def given_up_by(reader: int, path: str = "") -> Q:
    """The condition that a reader has given up the case at `path`, or that nobody reads it."""
    reveals = Reveal.objects.filter(case=OuterRef(f"{path}pk"), user=reader)
    return Q(Exists(reveals)) | Q(**{f"{path}example": True})


def hidden_from(viewer: Member | None) -> Q:
    """The condition on cases whose readings, consensus and proposal the viewer must not get."""
    if viewer is None or not viewer.blind_as:
        return Q(Value(False))
    return Q(role__in=viewer.blind_as) & ~given_up_by(viewer.user_id)


def visible(cases: CaseQuerySet, viewer: Member | None) -> CaseQuerySet:
    return cases.exclude(hidden_from(viewer))


def check_visible(viewer: Member, case: Case) -> None:
    if Case.objects.filter(hidden_from(viewer), pk=case.pk).exists():
        raise Refusal("You may still read this case. Reveal it first, which gives that up.")


def has_hidden_case(viewer: Member | None, **link: OuterRef) -> Q:
    """The condition that hides a photo's name and its patient's attributes.

    `link` leads from a case to the outer row, as in `photo__patient=OuterRef("pk")`.
    """
    if viewer is None or not viewer.blind_as:
        return Q(Value(False))
    return Q(Exists(Case.objects.filter(hidden_from(viewer), **link)))


def reveal(viewer: Member, cases: QuerySet[Case]) -> int:
    """Give up reading and correcting `cases` to see them. Counts those that were hidden."""
    hidden = list(cases.filter(hidden_from(viewer)).values_list("pk", flat=True))
    for start in range(0, len(hidden), BATCH):
        with transaction.atomic():
            ids = Case.objects.filter(pk__in=hidden[start : start + BATCH]).lock()
            give_up(viewer, ids)
            audit(viewer.study_id, viewer.user, "case.reveal", cases=ids)
    return len(hidden)


def give_up(viewer: Member, case_ids: list[int]) -> None:
    """End the viewer's reading of locked cases."""
    reveals = [Reveal(case_id=case_id, user_id=viewer.user_id) for case_id in case_ids]
    Reveal.objects.bulk_create(reveals, ignore_conflicts=True)
    seats.release(Seat.objects.filter(case__in=case_ids, reader_id=viewer.user_id))
