"""`glossa withdraw`: end a patient's consent, and erase them on request."""

from pathlib import Path

import click

from ml.messages import Message
from server.backups.history import ledger_warnings
from server.cli.command import Command, Outcome, say, stderr
from server.cli.consent import NEW_FILE, describe_erasure, write_receipt
from server.cli.waiting import wait_for
from server.patients.consent import Statement
from server.patients.models import Purpose
from server.registry.runs import trainings
from server.studies.models import Study
from server.studies.studies import find_study
from server.withdrawal import erasing
from server.withdrawal.preview import preview
from server.withdrawal.receipts import earlier_releases, moment, release_in_words, remarks
from server.withdrawal.withdrawing import patient_named, record_statement


@click.command(cls=Command)
@click.argument("key", metavar="STUDY")
@click.argument("name", metavar="PATIENT")
@click.option(
    "--purpose",
    "named",
    type=click.Choice(Purpose.values),
    multiple=True,
    help="Withdraw only this one. All, by default.",
)
@click.option("--erase", is_flag=True, help="Also delete the patient and their photos, for good.")
@click.option("--yes", is_flag=True, help="Do it. Without this, only show what it would touch.")
@click.option("--reference", metavar="TEXT", default="", help="Where the request is on file.")
@click.option("--receipt", type=NEW_FILE, help="With --erase, write the receipt here as HTML.")
def withdraw(
    key: str,
    name: str,
    named: tuple[str, ...],
    erase: bool,
    yes: bool,
    reference: str,
    receipt: Path | None,
) -> Outcome:
    """End a patient's consent at once. PATIENT is their code."""
    purposes = [purpose for purpose in Purpose if not named or purpose in named]
    if erase and len(purposes) < len(Purpose):
        raise click.UsageError("--erase ends every purpose, so it does not go with --purpose.")
    if receipt and not erase:
        raise click.UsageError("--receipt goes with --erase.")
    study = find_study(key)
    patient = patient_named(study, name)
    plan = preview(study, [patient], purposes, None, erase=erase)
    assert plan.impact is not None
    data = {
        "patient": patient.pk,
        "purposes": purposes,
        "effects": plan.effects,
        "impact": plan.impact.to_json(),
        "withdrawn": yes,
        "erasure": None,
    }
    if not yes:
        ask = Message("Nothing was changed. To go ahead, add --yes.")
        return Outcome(data | {"error": ask}, [*plan.effects, ask], refused=True)

    for effect in plan.effects:
        say(effect, stderr)
    if not erase:
        record_statement(study, [patient], Statement(purposes, reference, given=False), None)
        done = Message("Consent is withdrawn for: {purposes}.", purposes=", ".join(purposes))
        return Outcome(data, [done, *_retraining(study), *ledger_warnings()])

    erasure = erasing.erase(patient, None)
    say(
        Message(
            "The records are deleted. If this is cut short, the next worker finishes it, and so "
            "does: glossa consent erasures {study}",
            study=study.key,
        ),
        stderr,
    )
    assert erasure.job is not None
    wait_for(erasure.job, cancel_on_interrupt=False)
    erasure.refresh_from_db()
    text: list[Message | str] = [
        Message("Patient #{id} is erased (erasure {number}).", id=patient.pk, number=erasure.pk),
        *(f"{moment(e.created_at)}  {release_in_words(e)}" for e in earlier_releases(erasure)),
        *remarks(erasure),
        *_retraining(study),
        *ledger_warnings(),
        write_receipt(erasure, receipt),
    ]
    return Outcome(data | {"erasure": describe_erasure(erasure)}, text)


def _retraining(study: Study) -> list[Message]:
    return [
        Message(
            'Job {job} trains "{key}" when a worker is free. To run it now: '
            "glossa jobs follow {job}",
            job=job.pk,
            key=job.params["target"],
        )
        for job in trainings(study).order_by("pk")
    ]
