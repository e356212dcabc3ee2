"""Having a run's mask model answer the photos that lack a final mask."""

from ml import answers
from ml.messages import Message
from ml.progress import Progress
from server.datasets.contents import consented
from server.evaluations.models import Run, StandIn
from server.evaluations.stand_ins import awaiting
from server.registry.files import loaded
from workers.context import JobContext
from workers.turns import Turn


def make_stand_ins(job: JobContext, run: Run, progress: Progress, turn: Turn) -> None:
    """Each mask is kept at once, so the next attempt goes on from there."""
    model, count = run.masked_by, awaiting(run).count()
    if model is None or not count:
        return
    with loaded(model, job.scratch) as masker:
        for done, labeled in enumerate(consented(awaiting(run))):
            step = Message("Masking photo {number} of {count}", number=done + 1, count=count)
            progress.advance(done / count, step)
            (found,) = masker.predict([labeled.sample(masker.target)])
            answer = answers.to_json(found.answer)
            with job.transaction():
                StandIn.objects.get_or_create(
                    model=model, photo=labeled.item.photo, defaults={"answer": answer}
                )
            turn.after_work()
