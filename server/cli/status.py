"""`glossa status`: a study at a glance."""

from dataclasses import asdict
from typing import Any

import click
import msgspec
from django.db.models import Count
from rich.console import RenderableType
from rich.table import Table

from ml.dataset.manifest import Split
from ml.messages import Message
from ml.reports.document import NOT_A_DEVICE
from server.cli.command import Command, Outcome
from server.cli.models import describe, headline
from server.jobs.models import UNFINISHED
from server.labeling.dashboard.progress import Progress, study_progress
from server.labeling.dashboard.snapshots import Board
from server.labeling.models import Status
from server.patients.models import Purpose
from server.photos.flags import State, flagged
from server.registry.models import Model
from server.studies.models import Study
from server.studies.studies import find_study

_SHOWN = {
    Status.FINAL: "Final",
    Status.PENDING: "Pending",
    Status.DISPUTED: "Disputed",
    Status.IN_REVIEW: "In review",
    Status.NOT_ASSESSABLE: "Not assessable",
    Status.EXCLUDED: "Excluded",
}


@click.command(cls=Command)
@click.argument("key", metavar="STUDY")
def status(key: str) -> Outcome:
    """Show how far a study has come: patients, labels, live models and jobs."""
    study = find_study(key)
    counts, questions = _figures(study)
    live = {model.target: model for model in study.models.filter(live=True) if not model.has_lapsed}
    jobs = list(study.jobs.filter(state__in=UNFINISHED).order_by("pk"))

    text: list[Message | RenderableType] = [
        Message("{title} (synthetic)", title=study.title) if study.synthetic else study.title,
        Message(
            "Photos: {photos}. Patients: {patients} (train {train}, validation {validation}, "
            "test {test}).",
            photos=counts["photos"],
            patients=counts["patients"],
            **counts["splits"],
        ),
        Message(
            "Consent to label: {label}, to train: {train}, to share: {share}.", **counts["consent"]
        ),
        Message(
            "Flags to decide on: {open}. Photos withheld: {withheld} ({excluded} excluded).",
            **counts["flags"],
        ),
        "",
        _table(questions),
        "",
    ]
    text += [
        Message("{question}: {warning}", question=progress.question, warning=warning)
        for progress in questions
        for warning in progress.warnings
    ]
    text += map(_live_line, live.values())
    text += [
        Message(
            "Job {job}, {state}: {title}", job=j.pk, state=j.state, title=Message.from_json(j.title)
        )
        for j in jobs
    ]
    data = {
        "study": study.key,
        "title": study.title,
        "synthetic": study.synthetic,
        **counts,
        "questions": _questions(study, questions),
        "live": {target: describe(model) for target, model in live.items()},
        "jobs": [{"id": job.pk, "kind": job.kind, "state": job.state} for job in jobs],
        "notice": NOT_A_DEVICE,
    }
    return Outcome(data, [*text, NOT_A_DEVICE])


def _figures(study: Study) -> tuple[dict[str, Any], list[Progress]]:
    def work_out() -> str:
        found = _counts(study), study_progress(study, None)
        return msgspec.json.encode(found, enc_hook=Message.to_json).decode()

    return msgspec.json.decode(
        Board(study, None, "status").present(work_out),
        type=tuple[dict[str, Any], list[Progress]],
        dec_hook=lambda _, stored: Message.from_json(stored),
    )


def _counts(study: Study) -> dict[str, Any]:
    by_split = dict(study.patients.values_list("split").annotate(Count("pk")))
    return {
        "photos": study.photos.count(),
        "patients": sum(by_split.values()),
        "splits": {split: by_split.get(split, 0) for split in Split},
        "consent": {p.value: study.patients.consented_to(p).count() for p in Purpose},
        "flags": {
            "open": flagged(study.photos.all(), State.OPEN).count(),
            "excluded": flagged(study.photos.all(), State.EXCLUDED).count(),
            "withheld": study.photos.filter(withheld=True).count(),
        },
    }


def _questions(study: Study, questions: list[Progress]) -> dict[str, Any]:
    # Workers propose without leaving an event, so no snapshot holds these.
    proposed = study.cases.filter(proposal__isnull=False, wanted__gt=0)
    proposals = dict(proposed.values_list("question__key").annotate(Count("pk")))
    described = {}
    for figures in map(asdict, questions):
        key, statuses = figures.pop("question"), figures.pop("statuses")
        described[key] = {**statuses, **figures, "proposals": proposals.get(key, 0)}
    return described


def _table(questions: list[Progress]) -> Table:
    """The rarer statuses get a column only where a question has such a case."""
    usual = (Status.FINAL, Status.PENDING, Status.DISPUTED)
    shown = [s for s in _SHOWN if s in usual or any(q.statuses[s] for q in questions)]
    table = Table("Question", *(_SHOWN[s] for s in shown), "No consent", "Readings", box=None)
    for progress in questions:
        numbers = [*(progress.statuses[s] for s in shown), progress.without_consent]
        table.add_row(progress.question, *map(str, [*numbers, progress.readings]))
    return table


def _live_line(model: Model) -> Message:
    return Message(
        "{target}: model {model} is live; on test patients, {score}.",
        target=model.target,
        model=model.pk,
        score=headline(model.card.test, Message("not yet scored")),
    )
