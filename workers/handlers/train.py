"""Freeze a dataset, train on it, compare the result with the live model, and register it."""

import json
from contextlib import nullcontext
from dataclasses import replace

from ml.dataset.manifest import Split
from ml.dataset.read import Dataset
from ml.dataset.samples import Example, Prediction
from ml.messages import Message, Refusal
from ml.progress import Progress, Stage
from ml.recipes.card import Card
from ml.recipes.training import train
from server.datasets.contents import ConsentEnded, consented, write_folder
from server.datasets.freezing import freeze
from server.datasets.targets import bounding_question, find_subject, needed_by
from server.registry.checkpoints import discard_stale_checkpoints
from server.registry.files import fetch_folder, loaded, store_folder
from server.registry.live import live_model
from server.registry.registering import Origin, Rival, register, without_photo_scores
from server.registry.retraining import check_trainable, recipe_for, starting_point
from server.registry.runs import Order, enqueue_training
from server.registry.trials import Sitting, examine
from server.selection.shelf import StoredShelf
from workers.checkpoints import StoredKeeper, dataset_begun
from workers.consent import WhileConsented
from workers.context import JobContext
from workers.turns import Turn
from workers.weights import choose_weights


def run(job: JobContext) -> None:
    order = Order.from_json(job.params)
    try:
        _train(job, _prepare(job, order))
    except ConsentEnded as ended:
        with job.transaction():
            discard_stale_checkpoints()
            again = enqueue_training(job.study, order, job.started_by)
        raise Refusal(
            "{why} Nothing was kept, and job {job} trains again without them.",
            why=ended.message,
            job=again.pk,
        ) from ended


def _prepare(job: JobContext, order: Order) -> Origin:
    job.advance(0, Message("Freezing the dataset"))
    subject = find_subject(job.study, order.target)
    order = replace(order, recipe=recipe_for(subject, order.recipe))
    check_trainable(subject)
    needed = needed_by(subject, order.recipe)
    dataset = dataset_begun(job) or freeze(subject, job.started_by, needed)
    job.log(
        Message(
            "Dataset {dataset} holds {photos} photos.",
            dataset=dataset.pk,
            photos=dataset.items.count(),
        )
    )
    mask = bounding_question(subject)
    lacks_masks = mask and dataset.items.exclude(labels__has_key=mask.key).exists()
    masked_by = live_model(job.study, mask.key) if mask and lacks_masks else None
    return Origin(order, job.started_by, dataset, starting_point(job.study, order), masked_by)


def _train(job: JobContext, origin: Origin) -> None:
    order, progress = origin.order, WhileConsented(job, origin.check_consent)
    turn = Turn(job)
    folder, out = job.scratch / "dataset", job.scratch / "model"
    write_folder(origin.dataset, folder, Stage(progress, 0, 0.04))

    mask = bounding_question(find_subject(job.study, order.target))
    shelf = StoredShelf(mask.key if mask else None)
    predictions: dict[str, Prediction] = {}

    def observe(example: Example, prediction: Prediction) -> None:
        predictions[example.sample.photo] = prediction

    with loaded(origin.masked_by, job.scratch) if origin.masked_by else nullcontext() as within:
        origin, backbone = choose_weights(job, origin, Dataset(folder, shelf), within, done=0.04)
        progress = WhileConsented(job, origin.check_consent)
        earlier = fetch_folder(origin.earlier, job.scratch / "earlier") if origin.earlier else None
        masker = origin.masked_by.pk if origin.masked_by else None
        work = json.dumps([job.kind, job.params, masker], sort_keys=True)
        keeper = StoredKeeper(job, turn, origin.dataset, work, origin.sources)
        with keeper.keeping():
            card = train(
                folder,
                order.target,
                out,
                recipe=order.recipe,
                budget=order.budget,
                seed=order.seed,
                device=job.device,
                within=within,
                earlier=earlier,
                backbone=backbone,
                progress=Stage(progress, 0.04, 0.95),
                observe=observe,
                shelf=shelf,
            )
    held_out = [Sitting(scores, predictions) for scores in (card.validation, card.test) if scores]
    rival = _rival(job, origin, card, Stage(progress, 0.95, 0.99))

    progress.advance(0.99, Message("Storing the model"))
    without_photo_scores(card).write(out)
    files = store_folder(job.study, out, job.store)
    with job.finishing() as result:
        model = register(origin, card, files, held_out, rival)
        keeper.forget()
        job.log(Message("Stored as version {version}.", version=model.version))
        result.update(model=model.pk, version=model.version, live=model.live)


def _rival(job: JobContext, origin: Origin, card: Card, progress: Progress) -> Rival | None:
    """The live model, on today's validation patients."""
    live = live_model(job.study, origin.order.target)
    if live is None:
        return None
    if live.card.provisional or card.provisional:
        return Rival(live, None)
    validation = consented(origin.dataset.items.filter(split=Split.VALIDATION))
    examples = StoredShelf(card.target.within).hold_all(
        labeled.example(card.target) for labeled in validation
    )
    with loaded(live, job.scratch) as predictor:
        return Rival(live, examine(predictor, examples, progress))
