"""Starting, repeating, resuming and canceling a run."""

from contextlib import suppress

from django.db import transaction
from django.db.models import QuerySet

from ml.messages import Message, Refusal
from ml.phrases import paragraph
from server.accounts.models import User
from server.audit.models import audit
from server.datasets.contents import check_whole
from server.datasets.freezing import freeze
from server.datasets.provenance import provenance_of
from server.datasets.targets import find_subject
from server.evaluations.models import Run
from server.evaluations.planning import Order, input_questions, offer, prospect, sparse_questions
from server.jobs import queueing
from server.jobs.models import UNFINISHED, Job, Queue
from server.registry.live import check_usable
from server.registry.runs import make_way
from server.studies.models import Member, Question, Study

EVALUATE = "evaluate"


def start(study: Study, order: Order, viewer: Member | None) -> Run:
    """Queue a run, or refuse it with everything that is missing.

    Where the very same run was begun and has not finished, that one goes on.
    """
    by = viewer.user if viewer else None
    found = prospect(study, order, offer(study, order, viewer), viewer)
    if problems := found.enrollment.problems:
        raise Refusal(
            "{protocol} cannot run. {why}", protocol=order.protocol, why=paragraph(problems)
        )
    keys = found.binding.keys
    if dataset := order.dataset:
        provenance = dataset.manifest.provenance
    else:
        subject = find_subject(study, found.binding.target.key)
        questions = input_questions(study, keys)
        sparse = sparse_questions(found.protocol, keys, questions)
        dataset = freeze(subject, by, questions, sparse=sparse)
        # The same labels may have been frozen long ago, when fewer patients were enrolled.
        provenance = provenance_of(subject, questions, sparse)
    run = Run(
        study=study,
        dataset=dataset,
        protocol=order.protocol,
        use={**order.use, **{each.name: keys.get(each.name, "") for each in found.protocol.inputs}},
        budget=order.budget,
        seed=order.seed,
        masked_by=found.masked_by if found.stand_ins else None,
        stored_provenance=provenance.to_json(),
        cpu_seconds=found.cpu_seconds,
    )
    for begun in dataset.runs.filter(finished_at=None).order_by("-pk"):
        if _terms(begun) == _terms(run):
            resume(begun, by)
            return begun
    return _begin(run, by)


def repeat(run: Run, by: User | None) -> Run:
    """A new run of the same dataset, inputs, masks, budget and seed."""
    check_consent(run)
    told = {"stored_provenance": run.stored_provenance, "cpu_seconds": run.cpu_seconds}
    return _begin(Run(study=run.study, repeats=run, **_terms(run), **told), by)


def find_run(number: int) -> Run:
    if run := Run.objects.filter(pk=number).first():
        return run
    raise Refusal("There is no run {run}. `glossa runs list STUDY` shows them.", run=number)


def resume(run: Run, by: User | None) -> Job:
    """Go on from the finished units of a run that failed or was canceled."""
    with transaction.atomic():
        run.lock()
        if run.finished_at:
            raise Refusal("Run {run} has finished, so there is nothing to resume.", run=run.pk)
        if job := leading_jobs(run).filter(state__in=UNFINISHED).first():
            return job
        check_consent(run)
        audit(run.study_id, by, "run.resume", run=run.pk)
        job = _enqueue(run, by)
    make_way(run.study, by)
    return job


def cancel(run: Run, by: User | None) -> None:
    """End its jobs at once. The finished units stay."""
    jobs = list(jobs_of(run).filter(state__in=UNFINISHED).order_by("pk"))
    if not jobs:
        raise Refusal("Run {run} is not under way, so it cannot be canceled.", run=run.pk)
    for job in jobs:
        with suppress(Refusal):
            queueing.cancel(job, by)


def check_consent(run: Run) -> None:
    check_whole(run.dataset)
    if run.masked_by:
        check_usable(run.masked_by)


def questions_of(run: Run) -> list[Question]:
    """Its inputs, but for an attribute."""
    return list(
        run.study.questions.filter(key__in=run.provenance.labeling.keys() & run.use.values())
    )


def jobs_of(run: Run) -> QuerySet[Job]:
    return Job.objects.filter(study=run.study_id, kind=EVALUATE, params__run=run.pk)


def leading_jobs(run: Run) -> QuerySet[Job]:
    """Those that plan the run and write its report: one for each time it was started or resumed."""
    return jobs_of(run).exclude(params__has_key="helper").order_by("-pk")


def job_of(run: Run) -> Job:
    jobs = leading_jobs(run).select_related("started_by")
    return jobs.filter(state__in=UNFINISHED).first() or jobs[0]


def _terms(run: Run) -> dict[str, object]:
    """All that decides a run's numbers."""
    names = ("dataset_id", "protocol", "use", "budget", "seed", "masked_by_id")
    return {name: getattr(run, name) for name in names}


def _begin(run: Run, by: User | None) -> Run:
    with transaction.atomic():
        run.created_by = by
        run.save()
        audit(
            run.study_id, by, "run.start", run=run.pk, protocol=run.protocol, dataset=run.dataset_id
        )
        _enqueue(run, by)
    make_way(run.study, by)
    return run


def _enqueue(run: Run, by: User | None) -> Job:
    title = Message("Run {run}: {protocol}", run=run.pk, protocol=run.protocol)
    params, heavy = {"run": run.pk}, run.outline.deep
    return queueing.enqueue(
        run.study, EVALUATE, params, queue=Queue.TRAIN, title=title, by=by, heavy=heavy
    )
