"""Flagging photos as they come in, and what a coordinator decides about them.

Near-duplicates never lie in two splits. A new patient takes the split of their photo's twin. Where
both patients have a split already, the later photo is withheld until someone decides: confirming
the pair moves the patients toward train, which a mere resemblance must not do.
"""

from collections.abc import Collection
from enum import StrEnum

from django.db.models import Exists, F, OuterRef, Q, QuerySet

from ml.messages import Refusal
from server.accounts.models import User
from server.audit.models import audit
from server.patients.models import Patient
from server.patients.splits import Move, move_toward_train, nearest_to_train
from server.photos.duplicates import file_signature, standing_pairs
from server.photos.models import LONGEST_REASON, Choice, Flag, Photo
from server.photos.pictures import Prepared

ACTIONS = {
    Choice.KEEP: "photo.keep",
    Choice.DISTINCT: "photo.distinct",
    Choice.EXCLUDE: "photo.exclude",
}


class State(StrEnum):
    OPEN = "open"
    KEPT = "kept"
    EXCLUDED = "excluded"
    ALL = "all"


_DECISIONS: dict[State, list[str]] = {
    State.OPEN: [""],
    State.KEPT: [Choice.KEEP, Choice.DISTINCT],
    State.EXCLUDED: [Choice.EXCLUDE],
    State.ALL: ["", *Choice],
}


def flag(photo: Photo, prepared: Prepared, twins: list[Photo]) -> list[Flag.Kind]:
    """For a photo that was just saved, in the same transaction. Gives the kinds of its flags."""
    flags = [Flag(photo=photo, kind=Flag.Kind(fault)) for fault in prepared.faults]
    flags += [Flag(photo=photo, kind=Flag.Kind.NEAR_DUPLICATE, twin=twin) for twin in twins]
    Flag.objects.bulk_create(flags)
    if prepared.signature:
        file_signature(photo, prepared.signature)
    if any(twin.patient.split != photo.patient.split for twin in twins):
        photo.withheld = True
        photo.save(update_fields=["withheld"])
    return list(dict.fromkeys(Flag.Kind(one.kind) for one in flags))


def flagged(photos: QuerySet[Photo], state: State, kind: str = "") -> QuerySet[Photo]:
    """Those that are withheld come first. An unflagged photo counts once it is decided on."""
    flags = Flag.objects.filter(photo=OuterRef("pk"))
    # A photo stays withheld when its twin is erased, since models may have learned from that.
    noted = Q(Exists(flags)) | Q(withheld=True) | ~Q(decision="")
    found = photos.filter(noted, decision__in=_DECISIONS[state]).order_by("-withheld", "-pk")
    return found.filter(Exists(flags.filter(kind=kind))) if kind else found


def decide(photos: Collection[Photo], choice: Choice, reason: str, by: User | None) -> list[Move]:
    """A later decision replaces an earlier one. The caller holds the study's lock."""
    if not 0 < len(reason := reason.strip()) <= LONGEST_REASON:
        raise Refusal("Give the reason, in at most {most} characters.", most=LONGEST_REASON)
    for photo in photos:
        photo.refresh_from_db(fields=["patient"])
        photo.decisions.create(choice=choice, reason=reason, by=by)
        photo.decision, photo.withheld = choice, choice is Choice.EXCLUDE
        photo.save(update_fields=["decision", "withheld"])
        audit(photo.study_id, by, ACTIONS[choice], photo=photo.pk)
    return [move for photo in photos for move in keep_twins_together(photo.patient_id, by)]


def keep_twins_together(patient_id: int, by: User | None) -> list[Move]:
    """Restore the rule after a patient's split, photos or decisions changed, under the lock."""
    joined = _joined_to(patient_id)
    patients = list(Patient.objects.filter(pk__in=joined).order_by("pk"))
    split = nearest_to_train(patient.split for patient in patients)
    moves = [move for patient in patients if (move := move_toward_train(patient, split, by))]

    undecided = Photo.objects.filter(decision="", pk__in=_touching(joined).values("photo"))
    apart = standing_pairs().exclude(twin__patient__split=F("photo__patient__split"))
    undecided.update(withheld=Exists(apart.filter(photo=OuterRef("pk"))))
    return moves


def _joined_to(patient_id: int) -> set[int]:
    """The patients whom confirmed duplicates join, however many steps apart."""
    joined, latest = {patient_id}, {patient_id}
    while latest:
        confirmed = _touching(latest).filter(photo__decision=Choice.KEEP)
        pairs = confirmed.values_list("photo__patient", "twin__patient")
        latest = {patient for pair in pairs for patient in pair} - joined
        joined |= latest
    return joined


def _touching(patient_ids: Collection[int]) -> QuerySet[Flag]:
    photos = Photo.objects.filter(patient__in=patient_ids)
    return standing_pairs().filter(Q(photo__in=photos) | Q(twin__in=photos))
