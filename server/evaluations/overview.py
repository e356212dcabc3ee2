"""Where a run stands, as one person may see it."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from enum import StrEnum
from typing import Any

from django.db.models import Case, F, QuerySet, Value, When
from django.utils import translation

from ml.messages import Message
from server.datasets.provenance import sayer
from server.evaluations.blinding import why_blind
from server.evaluations.models import HELD, Run, Unit
from server.evaluations.runs import job_of, questions_of
from server.evaluations.units import Standing, standing
from server.jobs.models import Job
from server.studies.models import Member


class UnitState(StrEnum):
    RUNNING = "running"
    DIVERGED = "diverged"
    DONE = "done"
    WAITING = "waiting"


@dataclass(frozen=True, slots=True)
class Overview:
    """`summary` is report.json, unless the run is unfinished or its results are `hidden`."""

    run: Run
    job: Job
    standing: Standing
    hidden: Message | None
    summary: dict[str, Any] | None


@dataclass(frozen=True, slots=True)
class UnitRow:
    name: str
    title: str
    state: UnitState
    progress: float
    curves: dict[str, list[list[float]]] | None


def overview(run: Run, viewer: Member | None) -> Overview:
    hidden = why_blind(viewer, questions_of(run))
    report = None if hidden else run.reports.filter(language=translation.get_language()).first()
    return Overview(run, job_of(run), standing(run), hidden, report.summary if report else None)


def units_by_interest(run: Run) -> QuerySet[Unit]:
    """Those under way, then the last to finish, then those that wait."""
    marked = run.units.annotate(held=Case(When(HELD, then=Value(True)), default=Value(False)))
    return marked.order_by("-held", F("finished_at").desc(nulls_last=True), "pk")


def unit_rows(run: Run, units: Iterable[Unit]) -> Iterator[UnitRow]:
    """`units` come from `units_by_interest`."""
    say = sayer(run.provenance, run.dataset.target)
    for unit in units:
        state = UnitState.RUNNING if unit.held else UnitState.WAITING  # type: ignore[attr-defined]
        if unit.finished_at:
            state = UnitState.DIVERGED if unit.diverged else UnitState.DONE
        progress = 0 if state is UnitState.WAITING else unit.progress
        yield UnitRow(unit.name, say(Message.from_json(unit.title)), state, progress, unit.curves)
