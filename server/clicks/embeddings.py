"""Which embeddings are wanted, made and kept. None is made until someone picks the tool."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import timedelta

from django.db import transaction
from django.db.models import Q
from django.utils import timezone

from ml import answers
from ml.clicks.embedding import FORMAT
from ml.messages import Message
from server.clicks.models import Embedding, PromptDecoder, Scene, SceneQuerySet
from server.clicks.sights import Sight
from server.jobs.models import Queue, State, Worker
from server.jobs.queueing import enqueue
from server.patients.models import Purpose
from server.photos.models import Photo
from server.studies.models import Study

EMBED = "embed"
# At 4 MB each, and a few for each reader.
MOST_KEPT = 100
KEPT_FOR = timedelta(hours=1)
# A window that waits keeps asking, so nobody is waiting for what has not been asked for this long.
WANTED_FOR = timedelta(minutes=2)
PAUSE_AFTER_FAILURE = timedelta(minutes=5)


@dataclass(frozen=True, slots=True)
class Readiness:
    """With neither set, the embedding is on its way."""

    ready: bool = False
    obstacle: Message | None = None


def prepare(study: Study, at_hand: Sight, upcoming: Sequence[Sight] = ()) -> Readiness:
    """Have a worker embed these, in this order, and tell how the first one stands."""
    sights = [at_hand, *upcoming]
    photos = Photo.objects.filter(pk__in=[sight.photo.pk for sight in sights])
    allowed = set(photos.consented_to(Purpose.TRAIN).values_list("pk", flat=True))
    for place, sight in enumerate(sights):
        if sight.photo.pk in allowed:
            _want(sight, place)
    obstacle = _call_worker(study) if has_work(study) else None

    if at_hand.photo.pk not in allowed:
        obstacle = Message("No model may see this photo: its patient has not consented to that.")
    elif at_hand.scene.filter(unreadable=True).exists():
        obstacle = Message("The worker could not read this photo's file.")
    elif at_hand.scene.filter(embedding__isnull=False).exists() and has_decoder():
        return Readiness(ready=True)
    return Readiness(obstacle=obstacle)


def _want(sight: Sight, place: int) -> None:
    now = timezone.now()
    # Most requests are repeats, and need no write.
    if not sight.scene.filter(place__lte=place, wanted_at__gt=now - WANTED_FOR / 2).exists():
        Scene.objects.update_or_create(
            photo=sight.photo,
            key=sight.key,
            defaults={
                "within": sight.within and answers.to_json(sight.within),
                "place": place,
                "wanted_at": now,
                "unreadable": False,
            },
        )


def _call_worker(study: Study) -> Message | None:
    """See that a job is under way, or say why none can be."""
    if not Worker.objects.alive().filter(queue=Queue.QUICK).exists():
        return Message("No worker is running to prepare photos. Tell the study's lead.")
    last = study.jobs.filter(kind=EMBED).order_by("pk").last()
    if last and last.finished_at is None:
        return None
    lately = timezone.now() - PAUSE_AFTER_FAILURE
    if last and last.state != State.DONE and last.finished_at and last.finished_at > lately:
        return Message("The model could not be started. The study's lead can see why under Jobs.")
    request_embeddings(study)
    return None


@transaction.atomic
def request_embeddings(study: Study) -> None:
    # There is one of these jobs for nearly every photo, and they would bury all others in the list.
    study.jobs.filter(kind=EMBED, state=State.DONE).delete()
    enqueue(study, EMBED, {}, queue=Queue.QUICK, title=Message("Prepare photos for click to mask"))


def has_work(study: Study) -> bool:
    return awaited(study).exists() or (not has_decoder() and _wanted(study).exists())


def has_decoder() -> bool:
    return PromptDecoder.objects.filter(format=FORMAT).exists()


def awaited(study: Study) -> SceneQuerySet:
    """What to embed next: photos that are on a screen now, before anyone's next."""
    return _wanted(study).filter(embedding=None, unreadable=False).order_by("place", "wanted_at")


def _wanted(study: Study) -> SceneQuerySet:
    lately = timezone.now() - WANTED_FOR
    return Scene.objects.consented().filter(photo__study=study, wanted_at__gt=lately)


def keep_decoder(onnx: bytes) -> None:
    PromptDecoder.objects.exclude(format=FORMAT).delete()
    PromptDecoder.objects.get_or_create(format=FORMAT, defaults={"onnx": onnx})


@transaction.atomic
def keep(scene: Scene, content: bytes) -> None:
    """Store an embedding, unless its photo or consent went meanwhile, and make room for it."""
    if not Scene.objects.consented().select_for_update(of=["self"]).filter(pk=scene.pk).exists():
        return
    others = Scene.objects.filter(embedding__isnull=False).exclude(pk=scene.pk)
    _discard(others.order_by("-wanted_at")[MOST_KEPT - 1 :])
    Embedding.objects.bulk_create([Embedding(scene=scene, content=content)], ignore_conflicts=True)


def discard_stale_embeddings() -> None:
    """Delete those that nobody has asked for lately, and those whose consent has ended."""
    unused = Q(wanted_at__lt=timezone.now() - KEPT_FOR)
    _discard(Scene.objects.filter(unused | ~Q(pk__in=Scene.objects.consented())))


def _discard(scenes: SceneQuerySet) -> None:
    if ids := list(scenes.values_list("pk", flat=True)):
        Scene.objects.filter(pk__in=ids).delete()
