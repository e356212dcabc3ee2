"""A run's units as rows. Any worker can claim one, and it finishes exactly once."""

import math
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from datetime import timedelta

from django.db.models import Count, F, Q, Sum
from django.db.models.functions import Now

from ml.protocols import units
from server.evaluations.models import HELD, Run, Unit
from server.jobs.attempts import Attempt

MOST_POINTS = 200
ALL_UNITS = 0.97
"""Their share of a run. The rest is the report's."""


@dataclass(frozen=True, slots=True)
class Standing:
    """`seconds_left` goes by the pace so far, and is None until a unit has finished."""

    units: int
    finished: int
    running: int
    diverged: int
    progress: float
    seconds_worked: float
    seconds_left: float | None


def lay_out(run: Run, planned: Sequence[units.Unit]) -> None:
    """Units are taken in this order: the groundwork, then the longest, so workers end together."""
    total = sum(unit.seconds for unit in planned)
    needed = {name for unit in planned for name in unit.needs}

    def place(unit: units.Unit) -> float:
        return -math.inf if unit.name in needed and not unit.needs else -unit.seconds

    Unit.objects.bulk_create(
        Unit(
            run=run,
            name=unit.name,
            title=unit.title.to_json(),
            weight=unit.seconds / total,
            lacks=len(set(unit.needs)),
        )
        for unit in sorted(planned, key=place)
    )


def claim(run: Run, attempt: Attempt) -> Unit | None:
    """The first unit that is ready. Of any number of workers who try for it, one gets it."""
    while unit := run.units.ready().order_by("pk").first():
        as_seen = run.units.filter(pk=unit.pk, job=unit.job_id, attempt=unit.attempt)
        won = as_seen.filter(finished_at=None).update(
            job=attempt.job_id, attempt=attempt.number, started_at=Now(), progress=0, curves=None
        )
        if won:
            return unit
    return None


def note(unit: Unit, progress: float, curves: Mapping[str, units.Curve]) -> None:
    """Call this and `finish` in a transaction that is fenced by the attempt that has the unit."""
    thinned = {name: _thinned(points) for name, points in curves.items() if points}
    Unit.objects.filter(pk=unit.pk).update(progress=progress, curves=thinned or None)


def finish(unit: Unit, done: units.Done, stored: str, dependents: Collection[str]) -> None:
    # Two units that finish together would otherwise lock their dependents in any order.
    unit.run.lock()
    note(unit, 1, done.curves)
    Unit.objects.filter(pk=unit.pk).update(
        finished_at=Now(), diverged=done.diverged is not None, stored=stored
    )
    unit.run.units.filter(name__in=dependents).update(lacks=F("lacks") - 1)


def standing(run: Run) -> Standing:
    ended = Q(finished_at__isnull=False)
    sums = run.units.aggregate(
        units=Count("pk"),
        finished=Count("pk", filter=ended),
        running=Count("pk", filter=HELD),
        astray=Count("pk", filter=Q(diverged=True)),
        share=Sum(F("weight") * F("progress"), filter=ended | HELD, default=0),
        timed=Sum("weight", filter=ended, default=0),
        took=Sum(F("finished_at") - F("started_at"), filter=ended),
    )
    worked, share = (sums["took"] or timedelta()).total_seconds(), min(sums["share"], 1)
    left = None
    if sums["timed"]:
        left = worked / sums["timed"] * (1 - share) / max(sums["running"], 1)
    counts = sums["units"], sums["finished"], sums["running"], sums["astray"]
    return Standing(*counts, 1 if run.finished_at else share * ALL_UNITS, worked, left)


def _thinned(points: units.Curve) -> list[tuple[int, float]]:
    """Evenly spaced back from the last point. JSON has no place for a loss that is no number."""
    finite = [(int(step), float(loss)) for step, loss in points if math.isfinite(loss)]
    return finite[:: -max(1, math.ceil(len(finite) / MOST_POINTS))][::-1]
