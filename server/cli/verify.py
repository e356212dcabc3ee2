"""`glossa verify`: whether anything stored is missing, damaged or out of step."""

from dataclasses import asdict

import click

from ml.messages import Message
from server.backups import verifying
from server.backups.findings import Kind, Verdict
from server.cli.command import Command, Outcome
from server.cli.progress import progress_bar

_FROM_A_BACKUP = Message(
    "To get a file back, restore a backup into another data folder and copy it from there."
)
ADVICE = {
    Kind.MISSING: _FROM_A_BACKUP,
    Kind.DAMAGED: _FROM_A_BACKUP,
    Kind.ORPHAN: Message("To delete the orphans in studies' folders, add --delete-orphans."),
    Kind.DATABASE: Message("Files and consensus were not checked. Restore a backup."),
}


@click.command(cls=Command)
@click.option("--quick", is_flag=True, help="Look for the files without reading them.")
@click.option("--delete-orphans", is_flag=True, help="Delete the files that belong to nothing.")
def verify(**options: bool) -> Outcome:
    """Check files against their hashes, and consensus against readings. Safe while in use."""
    with progress_bar() as progress:
        verdict = verifying.verify(progress, **options)
    checked = {"files": verdict.files, "bytes": verdict.bytes, "cases": verdict.cases}
    summary = Message(
        "Files checked: {files}. Cases checked: {cases}. Findings: {findings}.",
        files=verdict.files,
        cases=verdict.cases,
        findings=verdict.counts.total(),
    )
    advice = dict.fromkeys(ADVICE[kind] for kind in verdict.counts if kind in ADVICE)
    return Outcome(
        {"clean": verdict.clean, "checked": checked, **describe(verdict)},
        [*in_words(verdict), summary, *advice],
        refused=not verdict.clean,
    )


def describe(verdict: Verdict) -> dict[str, object]:
    findings = [asdict(finding) for finding in verdict.findings]
    return {"counts": dict(verdict.counts), "findings": findings, "notes": verdict.notes}


def in_words(verdict: Verdict) -> list[Message]:
    lines = [finding.message for finding in verdict.findings]
    if more := verdict.counts.total() - len(lines):
        lines.append(Message("... and {n} more.", n=more))
    return [*lines, *verdict.notes]
