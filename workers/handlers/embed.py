"""Embeds the photos that readers are about to click on."""

from functools import cache

from ml import answers
from ml.answers import Mask
from ml.clicks.sam import Sam, export_decoder
from ml.imaging.decode import decode_photo
from ml.messages import Message, Refusal
from ml.nn.device import choose_device
from ml.progress import Silent
from server.clicks import embeddings
from server.clicks.models import Scene
from server.jobs.models import Queue
from server.jobs.scheduling import waiting
from server.photos.pictures import Size, picture
from workers.context import JobContext


def run(job: JobContext) -> None:
    if not embeddings.has_decoder():
        job.advance(0, Message("Loading the model"))
        onnx = export_decoder()
        with job.transaction():
            embeddings.keep_decoder(onnx)
    done = 0
    while scene := embeddings.awaited(job.study).select_related("photo").first():
        left = embeddings.awaited(job.study).count()
        step = Message("Photo {number} of {count}", number=done + 1, count=done + max(left, 1))
        job.advance(done / (done + max(left, 1)), step)
        _embed(job, scene)
        done += 1
        # Proposals, and other studies, get their turn after each photo.
        if waiting(Queue.QUICK).exists():
            break
    with job.finishing() as result:
        result["photos"] = done
        if embeddings.has_work(job.study):
            embeddings.request_embeddings(job.study)


def _embed(job: JobContext, scene: Scene) -> None:
    within = answers.from_json(scene.within) if scene.within else None
    assert within is None or isinstance(within, Mask)
    try:
        pixels = decode_photo(picture(scene.photo, Size.SCREEN, within))
    except (Refusal, FileNotFoundError):
        job.log(Message("The file of photo {photo} is missing or damaged.", photo=scene.photo_id))
        with job.transaction():
            Scene.objects.filter(pk=scene.pk).update(unreadable=True)
        return
    content = _sam(job.device).embed(pixels)
    with job.transaction():
        embeddings.keep(scene, content)


@cache
def _sam(device: str) -> Sam:
    """The next job comes with the reader's next photo, so the network stays loaded."""
    return Sam(choose_device(device, Silent()))
