"""Whether a run of training starts from the study's pretraining or from the public weights."""

from dataclasses import replace
from pathlib import Path

from django.core.files.storage import default_storage

from ml.dataset.read import Dataset
from ml.evaluation.scores import Comparison
from ml.messages import Message
from ml.nn.weights import UnfitBackbone
from ml.pretraining.trial import try_backbone
from ml.progress import Stage
from ml.recipes.card import FEWEST_PATIENTS_TO_SCORE
from ml.recipes.model import Model as Predictor
from ml.recipes.table import recipe_names
from server.registry.files import fetch_file
from server.registry.pretraining import usable_pretraining
from server.registry.registering import Origin
from workers.consent import WhileConsented
from workers.context import JobContext


def choose_weights(
    job: JobContext, origin: Origin, dataset: Dataset, within: Predictor | None, done: float
) -> tuple[Origin, Path | None]:
    """The origin with the choice made, and the backbone file if the pretraining has won.

    `done` is where the job's progress stands meanwhile.
    """
    backbone = None
    if job.study.pretrainings.exists():
        origin, backbone = _choose(job, origin, dataset, within, done)
    if origin.choice_of_weights:
        job.log(origin.choice_of_weights)
    # The last model's weights would replace the chosen ones, unless it has grown from the same.
    if origin.earlier and origin.earlier.pretraining != origin.pretraining:
        origin = replace(origin, earlier=None)
    return origin, backbone


def _choose(
    job: JobContext, origin: Origin, dataset: Dataset, within: Predictor | None, done: float
) -> tuple[Origin, Path | None]:
    def public(why: Message) -> tuple[Origin, None]:
        choice = Message("It starts from the public weights. {why}", why=why)
        return replace(origin, choice_of_weights=choice), None

    order = origin.order
    # The trial speaks for the default recipes alone: another may have any network, or none.
    if order.recipe != recipe_names(dataset.target(order.target).kind)[0]:
        return origin, None
    if order.fresh:
        return public(Message("A fresh start was asked for."))
    pretraining = usable_pretraining(job.study)
    if pretraining is None:
        return public(
            Message("A patient of the pretraining no longer consents to training. Pretrain again.")
        )
    if not default_storage.exists(pretraining.stored):
        return public(
            Message(
                "The file of pretraining {number} is missing from storage. Restore it from a "
                "backup, or pretrain again.",
                number=pretraining.pk,
            )
        )

    file = fetch_file(pretraining.stored, job.scratch / f"pretraining-{pretraining.pk}.safetensors")
    descended = replace(origin, pretraining=pretraining)
    progress = Stage(WhileConsented(job, descended.check_consent), done, done)
    try:
        trial = try_backbone(
            dataset, order.target, file, budget=order.budget, within=within, progress=progress
        )
    except UnfitBackbone:
        return public(
            Message(
                "The file of pretraining {number} is damaged, or does not fit this version's "
                "network. Pretrain again.",
                number=pretraining.pk,
            )
        )
    if trial is None:
        return public(
            Message(
                "Trying the pretraining takes {needed} labeled validation patients.",
                needed=FEWEST_PATIENTS_TO_SCORE,
            )
        )
    number, figures = pretraining.pk, _figures(trial)
    if trial.difference.value <= 0:
        return public(
            Message(
                "Pretraining {number} did no better in a trial: {figures}.",
                number=number,
                figures=figures,
            )
        )
    choice = Message(
        "It starts from pretraining {number}, which beat the public weights in a trial: {figures}.",
        number=number,
        figures=figures,
    )
    return replace(descended, choice_of_weights=choice), file


def _figures(trial: Comparison) -> Message:
    return Message(
        "{metric} {new} against {old}, on the same {n} validation patients "
        "(95% interval of the difference: {low} to {high})",
        metric=trial.metric,
        new=f"{trial.second.value:.4f}",
        old=f"{trial.first.value:.4f}",
        n=trial.difference.n,
        low=f"{trial.difference.low:+.4f}",
        high=f"{trial.difference.high:+.4f}",
    )
