"""Work on a protocol's run, unit after unit, for as long as no other job needs the worker.

The leading job also lays out the units and writes the report. Helping jobs only do units.
"""

import time
from collections import defaultdict
from contextlib import suppress
from dataclasses import replace
from functools import cached_property

from django.core.files.storage import default_storage
from django.db.models.functions import Now

from ml.dataset.write import write_dataset
from ml.messages import Message, Refusal
from ml.progress import Stage
from ml.protocols import run as protocols
from ml.protocols.outcome import Outcome
from ml.recipes.contract import Budget
from server.audit.models import audit
from server.datasets.contents import entries
from server.evaluations import sharing, units
from server.evaluations.models import Run
from server.evaluations.provenance import completed_provenance
from server.evaluations.runs import check_consent, jobs_of, leading_jobs
from server.evaluations.stand_ins import with_stand_ins
from server.jobs.models import UNFINISHED
from server.jobs.queueing import discard
from workers import publishing
from workers.checkpoints import StoredKeeper
from workers.consent import WhileConsented
from workers.context import JobContext
from workers.masking import make_stand_ins
from workers.turns import Turn
from workers.watching import UnitWatcher

SECONDS_BETWEEN_LOOKS = 0.25


class _Dismissed(Exception):
    """A helper is no longer wanted."""


def run(job: JobContext) -> None:
    with suppress(_Dismissed):
        _Shift(job, job.study.runs.get(pk=job.params["run"])).work()


class _Shift:
    """One attempt's work. The dataset is written once for it, and only if there is a use for it."""

    def __init__(self, job: JobContext, run: Run) -> None:
        self._job, self._run, self._leads = job, run, "helper" not in job.params
        self._progress = WhileConsented(job, self._check)
        self._turn = Turn(job, self._give_way, jobs_of(run))

    def work(self) -> None:
        run = self._run
        self._check()
        if self._leads and not run.planned_at:
            self._lay_out()
        while not run.finished_at:
            if run.units.ready().exists():
                self._do_a_unit(self._procedure)
            elif run.planned_at and not self._units_to_wait_for():
                break
            else:
                self._wait()
        if self._leads and not run.finished_at:
            self._publish()

    def _check(self) -> None:
        if not self._leads and not leading_jobs(self._run).filter(state__in=UNFINISHED).exists():
            raise _Dismissed
        check_consent(self._run)

    def _give_way(self) -> None:
        if self._leads:
            self._job.give_way(Message("The run gives way to another job, and goes on after it."))
        raise _Dismissed

    def _lay_out(self) -> None:
        run = self._run
        make_stand_ins(self._job, run, Stage(self._progress, 0, 0), self._turn)
        self._job.advance(0, Message("Measuring how well the readers agree"))
        run.stored_provenance = provenance = completed_provenance(run).to_json()
        planned = list(self._procedure.units.values())
        with self._job.transaction():
            run.lock()
            if not run.planned_at:
                units.lay_out(run, planned)
                Run.objects.filter(pk=run.pk).update(stored_provenance=provenance, planned_at=Now())
                self._job.log(Message("Units of work: {count}.", count=len(planned)))
        run.refresh_from_db()

    @cached_property
    def _procedure(self) -> protocols.Run:
        run, folder, share = (
            self._run,
            self._job.scratch / "dataset",
            units.standing(self._run).progress,
        )
        with self._turn.setting_up():
            manifest = replace(run.dataset.manifest, provenance=run.provenance)
            held = entries(run.dataset, Stage(self._progress, share, share))
            write_dataset(folder, manifest, with_stand_ins(run, held))
            request = protocols.Request(run.outline, run.use, Budget(run.budget), run.seed)
            procedure = protocols.Run(folder, request)
        if run.planned_at and set(run.units.values_list("name", flat=True)) != set(procedure.units):
            raise Refusal(
                "Run {run} was begun by a version of Glossa that divides the work differently. "
                "Give every worker the same version, or run it again from the start.",
                run=run.pk,
            )
        return procedure

    @cached_property
    def _dependents(self) -> dict[str, list[str]]:
        dependents = defaultdict(list)
        for unit in self._procedure.units.values():
            for need in unit.needs:
                dependents[need].append(unit.name)
        return dependents

    def _do_a_unit(self, procedure: protocols.Run) -> None:
        job = self._job
        with job.transaction():
            row = units.claim(self._run, job.attempt)
        if row is None:
            return
        sharing.spread(self._run)
        unit = procedure.units[row.name]
        watcher = UnitWatcher(job, self._progress, row, unit.title)
        run, masker = self._run, self._run.masked_by
        sources = masker.sources.values_list("pk", flat=True) if masker else ()
        keeper = StoredKeeper(job, self._turn, run.dataset, f"run {run.pk}: {row.name}", sources)
        with keeper.keeping() as resumption:
            done = procedure.perform(unit, self._result, job.device, watcher, watcher.plot)
        done = replace(done, cpu_seconds=done.cpu_seconds + resumption.seconds_spared)

        (path := job.scratch / "unit.npz").write_bytes(done.to_bytes())
        stored = job.store(path, self._run.folder)
        with job.transaction():
            units.finish(row, done, stored, self._dependents[row.name])
            job.keep(stored)
            keeper.forget()
            job.forgive_crashes()
            if done.diverged:
                job.log(Message("{unit} diverged. {why}", unit=unit.title, why=done.diverged))
        if self._run.units.unclaimed().exists():
            self._turn.after_work()

    def _result(self, unit: str) -> bytes:
        stored = self._run.units.values_list("stored", flat=True).get(name=unit)
        try:
            with default_storage.open(stored) as file:
                content: bytes = file.read()
        except FileNotFoundError:
            raise Refusal(
                "A result of run {run} is missing from storage. Run it again from the start.",
                run=self._run.pk,
            ) from None
        return content

    def _units_to_wait_for(self) -> bool:
        rows = self._run.units
        return (rows.filter(finished_at=None) if self._leads else rows.unclaimed()).exists()

    def _wait(self) -> None:
        share = units.standing(self._run).progress
        self._progress.advance(share, Message("Waiting for the units of other workers"))
        self._turn.while_idle()
        time.sleep(SECONDS_BETWEEN_LOOKS)
        self._run.refresh_from_db()

    def _publish(self) -> None:
        job, run, procedure = self._job, self._run, self._procedure
        job.advance(units.ALL_UNITS, Message("Writing the report"))
        publication = publishing.prepare(job, run, Outcome(procedure, self._result))
        with job.finishing() as result:
            run.lock()
            result["run"] = run.pk
            if run.finished_at:
                discard(report.stored for report in publication.reports)
                return
            check_consent(run)
            publication.save()
            discard(run.units.values_list("stored", flat=True))
            run.units.update(stored="")
            Run.objects.filter(pk=run.pk).update(finished_at=Now())
            audit(run.study_id, job.started_by, "run.finish", run=run.pk)
