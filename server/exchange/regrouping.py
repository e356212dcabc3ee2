"""Merging two patients, giving a photo to another, and confirming that two photos are one.

Whoever gets a photo moves to its split if that is nearer to train, since models may have learned
from it. `datasets.moves` then marks the scores, and `registry.retraining` ends the warm starts.
"""

from collections.abc import Collection, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from datetime import date

from django.db import transaction
from django.db.models import ForeignObjectRel
from django.utils import timezone

from ml.dataset.manifest import Split
from ml.messages import Message, Refusal
from server.accounts.models import User
from server.audit.models import audit
from server.datasets.moves import moved_items
from server.patients.models import Consent, Patient, Purpose, name_purposes
from server.patients.splits import Move, move_toward_train
from server.photos.flags import decide, keep_twins_together
from server.photos.models import Choice, Merger, Photo
from server.registry.live import retire_lapsed
from server.studies.models import Study


@dataclass(slots=True)
class Effects:
    """What a correction did, or would do."""

    moves: list[Move] = field(default_factory=list)
    # Ids of the models whose scores it puts in doubt, and of the live ones that it stops.
    marked_models: list[int] = field(default_factory=list)
    stopped_models: list[int] = field(default_factory=list)
    consent_lost: list[Purpose] = field(default_factory=list)
    consent_gained: list[Purpose] = field(default_factory=list)
    # The attributes, and the site, on which two merged patients differ.
    conflicts: list[str] = field(default_factory=list)

    def in_words(self, *, blind: bool = False) -> list[Message]:
        """Someone who reads in the study learns no patient's split or attributes."""
        lines = [] if blind else [move.in_words() for move in self.moves]
        if self.conflicts and not blind:
            lines.append(
                Message(
                    "The two differ in {keys}. The values of the patient who stays are kept.",
                    keys=", ".join(self.conflicts),
                )
            )
        if self.consent_lost:
            lines.append(
                Message(
                    "Consent that only one of the two gave does not hold afterward: {purposes}.",
                    purposes=name_purposes(self.consent_lost),
                )
            )
        if self.consent_gained:
            lines.append(
                Message(
                    "The photo comes under its new patient's consent, which adds: {purposes}.",
                    purposes=name_purposes(self.consent_gained),
                )
            )
        if self.marked_models:
            lines.append(
                Message(
                    "The scores of these models are marked as doubtful, and no training starts "
                    "from them: {models}.",
                    models=", ".join(map(str, self.marked_models)),
                )
            )
        if self.stopped_models:
            lines.append(
                Message(
                    "These live models lose consent to training, and stop: {models}.",
                    models=", ".join(map(str, self.stopped_models)),
                )
            )
        return lines


def decide_on(
    study: Study,
    photos: Collection[Photo],
    choice: Choice,
    reason: str,
    by: User | None,
    *,
    preview: bool = False,
) -> Effects:
    """Keep or exclude photos. Keeping a near-duplicate joins its patients' splits."""
    with _watching(study, preview=preview) as effects:
        effects.moves = decide(photos, choice, reason, by)
    return effects


def give_photo(photo: Photo, to: Patient, by: User | None, *, preview: bool = False) -> Effects:
    """The photo keeps its labels, and comes under its new patient's consent."""
    with _watching(photo.study, preview=preview) as effects:
        photo.refresh_from_db(fields=["patient"])
        former, to = _locked(photo.patient_id), _locked(to.pk)
        if former == to:
            raise Refusal("The photo belongs to this patient already.")
        effects.consent_lost = [p for p in former.purposes if p not in to.purposes]
        effects.consent_gained = [p for p in to.purposes if p not in former.purposes]
        lasts = (_last_event(former, purpose) for purpose in effects.consent_gained)
        if withdrawn := [last.purpose for last in lasts if last and not last.given]:
            raise Refusal(
                "The photo's patient withdrew consent ({purposes}), which this would undo for the "
                "photo. If the two are one person, merge them.",
                purposes=name_purposes(withdrawn),
            )
        Photo.objects.filter(pk=photo.pk).update(patient=to)
        audit(photo.study_id, by, "photo.move", photo=photo.pk, patient=to.pk, source=former.pk)
        effects.moves = _follow(to, Split(former.split), by)
    return effects


def merge_patients(
    gone: Patient, kept: Patient, by: User | None, *, preview: bool = False
) -> Effects:
    """`kept` gets all that was `gone`'s, whose code still finds them. Consent only narrows."""
    if gone == kept:
        raise Refusal("These are the same patient. Choose two different ones.")
    with _watching(kept.study, preview=preview) as effects:
        gone, kept = _locked(gone.pk), _locked(kept.pk)
        effects.consent_lost = [p for p in Purpose if (p in gone.purposes) != (p in kept.purposes)]
        effects.conflicts = _join_facts(gone, kept)
        closing = [event for p in Purpose if (event := _narrow(gone, kept, p, by))]
        kept.save()
        for relation in Patient._meta.get_fields(include_hidden=True):
            if relation.one_to_many and isinstance(relation, ForeignObjectRel):
                # The base manager reaches append-only rows too: what they say does not change.
                rows = relation.field.model._base_manager.filter(**{relation.field.name: gone})
                rows.update(**{relation.field.name: kept})
        Consent.objects.bulk_create(closing)
        Merger.objects.create(patient=kept, former_id=gone.pk, former_code=gone.code)
        audit(kept.study_id, by, "patient.merge", patient=kept.pk, source=gone.pk)
        Patient.objects.filter(pk=gone.pk).delete()
        effects.moves = _follow(kept, Split(gone.split), by)
        if gone.split != kept.split:
            effects.moves.append(Move(gone.pk, gone.code, Split(gone.split), Split(kept.split)))
    return effects


@contextmanager
def _watching(study: Study, *, preview: bool = False) -> Iterator[Effects]:
    """Lock the study, and note which models the block affects. A preview is rolled back."""
    effects = Effects()
    scored = moved_items().filter(dataset__study=study)
    lapsed = study.models.filter(live=True).lapsed().values_list("pk", flat=True)
    with transaction.atomic():
        study.lock()
        before, lapsed_before = set(scored.values_list("pk", "dataset")), set(lapsed.all())
        yield effects
        datasets = {dataset for _, dataset in set(scored.values_list("pk", "dataset")) - before}
        marked = study.models.filter(dataset__in=datasets).order_by("pk")
        effects.marked_models = list(marked.values_list("pk", flat=True))
        effects.stopped_models = sorted(set(lapsed.all()) - lapsed_before)
        if preview:
            transaction.set_rollback(True)
    if effects.stopped_models and not preview:
        retire_lapsed(study)


def _locked(patient_id: int) -> Patient:
    return Patient.objects.select_for_update().get(pk=patient_id)


def _follow(patient: Patient, split: Split, by: User | None) -> list[Move]:
    move = move_toward_train(patient, split, by)
    return [*([move] if move else []), *keep_twins_together(patient.pk, by)]


def _join_facts(gone: Patient, kept: Patient) -> list[str]:
    """Fill in what `kept` lacks, and name what the two contradict each other in."""
    conflicts = [
        k for k, value in gone.attributes.items() if kept.attributes.get(k, value) != value
    ]
    kept.attributes = {**gone.attributes, **kept.attributes}
    if gone.site not in ("", kept.site) and kept.site:
        conflicts.append("site")
    elif gone.site:
        kept.site = gone.site
        kept.external |= gone.external and kept.split == Split.TEST
    return conflicts


def _narrow(gone: Patient, kept: Patient, purpose: Purpose, by: User | None) -> Consent | None:
    """Give `kept` the shorter of the two consents, and make the event that puts it on record."""
    column = f"{purpose}_until"
    if getattr(gone, column) == getattr(kept, column):
        return None
    shorter, longer = sorted((gone, kept), key=lambda patient: getattr(patient, column) or date.min)
    setattr(kept, column, getattr(shorter, column))
    event = _last_event(shorter, purpose)
    if not (event and event.given):
        # Dated today, it voids every form so far. Where nobody withdrew, the other's form can be
        # entered again under its own date.
        signed = None if event else _last_event(longer, purpose)
        day = signed.date if signed else timezone.localdate()
        event = Consent(
            purpose=purpose, given=False, date=day, reference=f"#{gone.pk} → #{kept.pk}"
        )
    event.pk, event.patient, event.recorded_by = None, kept, by
    return event


def _last_event(patient: Patient, purpose: Purpose) -> Consent | None:
    return patient.consent_events.filter(purpose=purpose).order_by("pk").last()
