"""Checking that the database and the store agree, with each other and with themselves."""

from collections.abc import Iterator

from django.db import connection
from django.db.models import Count, F, Max
from django.db.models.functions import Coalesce

from ml import answers
from ml.messages import Message, Refusal
from ml.progress import Progress
from server.backups.file_checks import check_files
from server.backups.findings import Finding, Kind, Verdict
from server.backups.history import ledger_warnings
from server.backups.snapshots import snapshot
from server.labeling.consensus import conclude, round_readings
from server.labeling.models import Case, Reading, Seat, Status

BATCH = 500


def verify(progress: Progress, *, quick: bool = False, delete_orphans: bool = False) -> Verdict:
    """`quick` looks for the files, and does not read them."""
    verdict = Verdict(notes=ledger_warnings())
    progress.advance(0, Message("Checking the database"))
    for finding in _database_faults():
        verdict.add(finding)
    # A damaged database cannot be trusted to say which files are orphans.
    if verdict.clean:
        check_files(verdict, progress, quick=quick, delete_orphans=delete_orphans)
        _check_cases(verdict, progress)
    return verdict


def _database_faults() -> Iterator[Finding]:
    """PostgreSQL has no such check built in, and never lets go of its foreign keys."""
    if connection.vendor != "sqlite":
        return
    with connection.cursor() as cursor:
        faults = [row[0] for row in cursor.execute("PRAGMA quick_check").fetchall()]
        if faults == ["ok"]:
            broken = cursor.execute("PRAGMA foreign_key_check").fetchall()
            faults = [f"{table} {row} → {parent}" for table, row, parent, _ in broken]
    for fault in faults:
        message = Message("The database is damaged: {cause}", cause=fault)
        yield Finding(Kind.DATABASE, "database", message)


def _check_cases(verdict: Verdict, progress: Progress) -> None:
    """A case changes with its readings in one transaction, so each batch has its own snapshot."""
    total, last = Case.objects.count(), 0
    cases = Case.objects.select_related("label", "adjudication").prefetch_related("question")
    while True:
        with snapshot():
            batch = list(cases.filter(pk__gt=last).order_by("pk")[:BATCH])
            ids = [case.pk for case in batch]
            readings, gaps = round_readings(batch), list(_gaps(ids))
        if not batch:
            return
        for finding in (*gaps, *map(_difference, batch, readings)):
            if finding:
                verdict.add(finding)
        last = ids[-1]
        verdict.cases += len(batch)
        progress.advance(verdict.cases / max(total, verdict.cases), Message("Checking consensus"))


def _gaps(case_ids: list[int]) -> Iterator[Finding]:
    """A seat has one reading for each revision up to its own."""
    seats = Seat.objects.filter(case__in=case_ids).annotate(
        kept=Count("readings"), latest=Coalesce(Max("readings__revision"), 0)
    )
    for seat in seats.exclude(kept=F("revision"), latest=F("revision")):
        message = Message(
            "Case {case}: seat {seat} is at revision {revision}, and has readings: {kept}.",
            case=seat.case_id,
            seat=seat.pk,
            revision=seat.revision,
            kept=seat.kept,
        )
        yield Finding(Kind.READINGS, f"case {seat.case_id}", message)


def _difference(case: Case, readings: list[Reading]) -> Finding | None:
    subject = f"case {case.pk}"
    try:
        consensus = conclude(case.question, readings, case.adjudication)
        label = answers.from_json(case.label.answer) if case.label else None
    except (KeyError, TypeError, ValueError, Refusal):
        message = Message("Case {case} holds an answer that cannot be read.", case=case.pk)
        return Finding(Kind.READINGS, subject, message)
    if case.status != consensus.status:
        message = Message(
            'Case {case} is "{status}", but its readings make it "{right}".',
            case=case.pk,
            status=case.status,
            right=consensus.status.value,
        )
    elif label != (consensus.answer if consensus.status == Status.FINAL else None):
        message = Message("Case {case} has another label than its readings give.", case=case.pk)
    elif (case.votes, case.wanted) != (len(consensus.voters), consensus.wanted):
        message = Message("Case {case} miscounts the readers that it has or wants.", case=case.pk)
    else:
        return None
    return Finding(Kind.CONSENSUS, subject, message)
