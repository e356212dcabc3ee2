"""Freeze a study's photos, pretrain on them with checkpoints, and register the backbone."""

from functools import partial
from pathlib import Path

from django.core.files.storage import default_storage

from ml.dataset.samples import Sample
from ml.messages import Message, Refusal
from ml.pretraining.checkpoints import Keeper
from ml.pretraining.plan import LIMITS, check_enough, plan_for
from ml.pretraining.training import pretrain
from ml.recipes.contract import Budget
from server.datasets.contents import ConsentEnded, check_consent, consented
from server.datasets.freezing import freeze_for_pretraining
from server.datasets.models import Dataset
from server.datasets.targets import pretraining_photos
from server.photos.pictures import original
from server.registry.files import fetch_file
from server.registry.models import Checkpoint
from server.registry.pretraining import enqueue_pretraining, register_pretraining
from workers.consent import WhileConsented
from workers.context import JobContext


def run(job: JobContext) -> None:
    try:
        _pretrain(job, _dataset(job))
    except ConsentEnded as ended:
        with job.transaction():
            _drop_checkpoint(job)
            again = enqueue_pretraining(job.study, job.params, job.started_by)
        raise Refusal(
            "{why} Nothing was kept, and job {job} trains again without them.",
            why=ended.message,
            job=again.pk,
        ) from ended


def _dataset(job: JobContext) -> Dataset:
    """A job that is taken up again keeps to its photos, though more may have come meanwhile."""
    job.advance(0, Message("Freezing the dataset"))
    if own := Checkpoint.objects.filter(job=job.id).first():
        return own.dataset
    check_enough(pretraining_photos(job.study).count())
    most = LIMITS[Budget(job.params["budget"])].photos
    return freeze_for_pretraining(job.study, most, job.started_by)


def _pretrain(job: JobContext, dataset: Dataset) -> None:
    items = (each.item for each in consented(dataset.items.all()))
    samples = [Sample(str(item.photo_id), partial(original, item.photo)) for item in items]
    # With a photo missing, these would not be the dataset that the fingerprint names.
    check_consent(dataset)
    plan = plan_for(Budget(job.params["budget"]), len(samples))
    job.log(
        Message(
            "Pretraining on {photos} photos, in {steps} steps.",
            photos=len(samples),
            steps=plan.steps,
        )
    )

    keeper = Keeper(job.scratch / "checkpoint.safetensors", partial(_keep, job, dataset))
    last = Checkpoint.objects.filter(dataset=dataset).first()
    if last and default_storage.exists(last.stored):
        fetch_file(last.stored, keeper.file)
    out = job.scratch / "backbone.safetensors"
    trace, curve = pretrain(
        samples,
        plan,
        out,
        fingerprint=dataset.fingerprint,
        seed=job.params["seed"],
        device=job.device,
        keeper=keeper,
        progress=WhileConsented(job, partial(check_consent, dataset)),
    )

    stored = job.store(out, _folder(job))
    with job.finishing() as result:
        pretraining = register_pretraining(dataset, stored, trace, curve, job.started_by)
        _drop_checkpoint(job)
        result["pretraining"] = pretraining.pk


def _keep(job: JobContext, dataset: Dataset, file: Path) -> None:
    stored = job.store(file, _folder(job))
    with job.transaction():
        job.study.lock()
        _drop_checkpoint(job)
        Checkpoint.objects.create(study=job.study, job_id=job.id, dataset=dataset, stored=stored)
        job.keep(stored)


def _drop_checkpoint(job: JobContext) -> None:
    if last := Checkpoint.objects.filter(study=job.study).first():
        job.discard(last.stored)
        last.delete()


def _folder(job: JobContext) -> str:
    return f"studies/{job.study.pk}/pretrainings"
