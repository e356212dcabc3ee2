"""What a withdrawal will do, in words, before anyone confirms it."""

from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass

from django.db.models import OuterRef
from django.utils import timezone

from ml.messages import Message
from server.labeling.blinding import has_hidden_case
from server.patients.models import Patient, Purpose
from server.patients.releases import releases_of
from server.studies.models import Member, Study
from server.withdrawal.impact import impact_of
from server.withdrawal.models import Descendant, Impact

MOST_LISTED = 12


@dataclass(frozen=True, slots=True)
class Preview:
    """`impact` is None for a blind viewer: it would tell them which cases are settled."""

    effects: list[Message]
    impact: Impact | None


def is_hidden(viewer: Member | None, patients: Collection[Patient]) -> bool:
    """Whether the viewer may still read a photo of any of them."""
    hidden = has_hidden_case(viewer, photo__patient=OuterRef("pk"))
    return Patient.objects.filter(hidden, pk__in=[patient.pk for patient in patients]).exists()


def preview(
    study: Study,
    patients: Collection[Patient],
    purposes: Collection[Purpose],
    viewer: Member | None,
    *,
    erase: bool = False,
) -> Preview:
    """Erasure ends every purpose, whichever are named."""
    impact = impact_of(study, patients)
    effects = list(_on_photos(impact, Purpose if erase else purposes, erase))
    if is_hidden(viewer, patients):
        blind = Message(
            "You may still read these photos, so the readings, datasets and models that this "
            "touches are not listed. They are dealt with all the same."
        )
        return Preview([*effects, blind], None)
    if erase or Purpose.TRAIN in purposes:
        effects += _on_learning(impact)
    if erase:
        effects += _on_erasure(impact)
    if erase or Purpose.SHARE in purposes:
        effects += _out_of_reach(study, patients)
    return Preview(effects, impact)


def numbered(ids: Iterable[int]) -> str:
    return _listed([f"#{pk}" for pk in ids])


def named(models: Iterable[Descendant]) -> str:
    return _listed([f"{model.target} v{model.version}" for model in models])


def _listed(names: list[str]) -> str:
    more = f", … ({len(names)})" if len(names) > MOST_LISTED else ""
    return ", ".join(names[:MOST_LISTED]) + more


def _on_photos(impact: Impact, purposes: Collection[Purpose], erase: bool) -> Iterator[Message]:
    if erase:
        yield Message(
            "The patient's code, attributes and consent record are deleted for good, with their "
            "photos ({photos}), scanned forms ({forms}) and all that was measured from them.",
            photos=impact.photos,
            forms=impact.forms,
        )
        return
    if Purpose.LABEL in purposes:
        yield Message(
            "Photos that leave every queue, and that nobody can open any more: {n}.",
            n=impact.photos,
        )
    if Purpose.TRAIN in purposes:
        yield Message("Photos that no model may learn from or look at: {n}.", n=impact.photos)
    if Purpose.SHARE in purposes:
        yield Message(
            "Photos that leave all exports and downloaded reports, even one that is under way: "
            "{n}.",
            n=impact.photos,
        )
    yield Message("Nothing is deleted. A new consent makes the photos usable again.")


def _on_learning(impact: Impact) -> Iterator[Message]:
    live = [model for model in impact.models if model.live]
    if live:
        yield Message(
            "Live models that stop proposing, and are trained again without them: {models}.",
            models=named(live),
        )
    if older := [model for model in impact.models if not model.live]:
        yield Message("Other models that can no longer be used: {models}.", models=named(older))
    if not impact.models:
        yield Message("No model has learned from them.")
    if impact.pretrainings:
        yield Message(
            "Pretrainings that can no longer be used: {ids}.", ids=numbered(impact.pretrainings)
        )
    if impact.datasets:
        yield Message("Datasets that are marked: {ids}.", ids=numbered(impact.datasets))
    if impact.jobs:
        yield Message(
            "Running jobs that may have to start again: {ids}.", ids=numbered(impact.jobs)
        )


def _on_erasure(impact: Impact) -> Iterator[Message]:
    if impact.readings or impact.labels:
        yield Message(
            "Their readings ({readings}) and final labels ({labels}) are deleted, with all notes "
            "and rulings.",
            readings=impact.readings,
            labels=impact.labels,
        )
    if impact.models or impact.pretrainings:
        yield Message("The files of those models and pretrainings are deleted. Their scores stay.")
    if impact.runs:
        yield Message(
            "Protocol runs that lose the patient's pictures and results: {ids}.",
            ids=numbered(impact.runs),
        )
    if impact.lookalikes:
        yield lookalikes_stay(impact)


def lookalikes_stay(impact: Impact) -> Message:
    return Message(
        "These photos look like copies of theirs, but are filed under other patients and stay: "
        "{ids}. Check whose they are.",
        ids=numbered(impact.lookalikes),
    )


def _out_of_reach(study: Study, patients: Collection[Patient]) -> Iterator[Message]:
    now = timezone.now()
    earlier = {
        release.pk
        for patient in patients
        for release in releases_of(study.pk, patient.pk, patient.created_at, now)
    }
    if earlier:
        yield Message(
            "Earlier exports, downloads and backups that held them, which Glossa cannot reach: "
            "{n}.",
            n=len(earlier),
        )
