"""`glossa pretrain`."""

import click

from ml.messages import Message
from ml.recipes.contract import Budget
from server.cli.command import Command, Outcome
from server.cli.models import budget_option, seed_option
from server.cli.waiting import wait_for
from server.registry.pretraining import request_pretraining
from server.studies.studies import find_study


@click.command(cls=Command)
@click.argument("key", metavar="STUDY")
@budget_option
@seed_option
def pretrain(key: str, budget: str, seed: int) -> Outcome:
    """Learn from a study's own photos, labeled or not. A run that was stopped goes on."""
    study = find_study(key)
    job = wait_for(request_pretraining(study, Budget(budget), seed, None))
    done = study.pretrainings.get(pk=job.result["pretraining"])
    data = {
        "pretraining": done.pk,
        "job": job.pk,
        "photos": done.dataset.photos,
        "patients": done.patients,
        "curve": done.curve,
        "trace": done.stored_trace["trace"],
    }
    learned = Message(
        "Pretraining {number} has learned from {photos} photos of {patients} patients. Its loss "
        "went from {first} to {last}.",
        number=done.pk,
        photos=done.dataset.photos,
        patients=done.patients,
        first=f"{done.curve[0]:.2f}",
        last=f"{done.curve[-1]:.2f}",
    )
    then = Message(
        "From now on, training tries it against the public weights on validation patients, and "
        "starts from the better: glossa retrain {study} QUESTION",
        study=key,
    )
    return Outcome(data, [learned, then])
