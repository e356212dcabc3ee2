"""Freeze a study's photos, pretrain on them with checkpoints, and register the backbone."""

import json
from functools import partial

from ml.dataset.samples import Sample
from ml.messages import Message, Refusal
from ml.pretraining.plan import LIMITS, check_enough, plan_for
from ml.pretraining.training import pretrain
from ml.recipes.contract import Budget
from server.datasets.contents import ConsentEnded, check_consent, consented
from server.datasets.freezing import freeze_for_pretraining
from server.datasets.models import Dataset
from server.datasets.targets import pretraining_photos
from server.photos.pictures import original
from server.registry.checkpoints import discard_stale_checkpoints
from server.registry.pretraining import enqueue_pretraining, register_pretraining
from workers.checkpoints import StoredKeeper, dataset_begun
from workers.consent import WhileConsented
from workers.context import JobContext
from workers.turns import Turn


def run(job: JobContext) -> None:
    try:
        _pretrain(job, _dataset(job))
    except ConsentEnded as ended:
        with job.transaction():
            discard_stale_checkpoints()
            again = enqueue_pretraining(job.study, job.params, job.started_by)
        raise Refusal(
            "{why} Nothing was kept, and job {job} trains again without them.",
            why=ended.message,
            job=again.pk,
        ) from ended


def _dataset(job: JobContext) -> Dataset:
    job.advance(0, Message("Freezing the dataset"))
    if begun := dataset_begun(job):
        return begun
    check_enough(pretraining_photos(job.study).count())
    most = LIMITS[Budget(job.params["budget"])].photos
    return freeze_for_pretraining(job.study, most, job.started_by)


def _pretrain(job: JobContext, dataset: Dataset) -> None:
    turn = Turn(job)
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

    keeper = StoredKeeper(job, turn, dataset, json.dumps([job.kind, job.params], sort_keys=True))
    out = job.scratch / "backbone.safetensors"
    with keeper.keeping():
        trace, curve = pretrain(
            samples,
            plan,
            out,
            fingerprint=dataset.fingerprint,
            seed=job.params["seed"],
            device=job.device,
            progress=WhileConsented(job, partial(check_consent, dataset)),
        )

    stored = job.store(out, f"studies/{job.study.pk}/pretrainings")
    with job.finishing() as result:
        pretraining = register_pretraining(dataset, stored, trace, curve, job.started_by)
        keeper.forget()
        result["pretraining"] = pretraining.pk
