"""The receipt for an erasure: what went, what stays, and which copies lie beyond Glossa's reach."""

from collections.abc import Iterator
from datetime import datetime

from django.db import connection
from django.utils import timezone

from ml.messages import Message
from ml.reports.document import Text
from server.accounts.models import User
from server.audit.models import Event
from server.patients.releases import Release, releases_of
from server.registry.printing import Rows, printable
from server.withdrawal.models import Erasure, Impact
from server.withdrawal.preview import lookalikes_stay

RELEASES = {
    Release.EXPORT: Message("Export"),
    Release.REPORT: Message("Protocol report"),
    Release.SHEET: Message("Analysis sheet"),
    Release.FEATURES: Message("Feature table"),
    Release.AGREEMENT: Message("Table of likeliest answers"),
    Release.MODEL: Message("Model file"),
    Release.BACKUP: Message("Backup"),
}


def earlier_releases(erasure: Erasure) -> list[Event]:
    return releases_of(
        erasure.study_id, erasure.patient_id, erasure.enrolled_at, erasure.created_at
    )


def release_in_words(event: Event) -> Message:
    details = [
        f"#{value}" if isinstance(value, int) else value
        for name in ("model", "run", "question", "format")
        if (value := event.subject.get(name))
    ]
    what = RELEASES[Release(event.action)]
    if details:
        what = Message("{what} ({details})", what=what, details=", ".join(details))
    said = Message("{what}, by {who}", what=what, who=_who(event.actor))
    if event.subject.get("identified"):
        return Message("{release}. It holds patients' codes and file names.", release=said)
    return said


def remarks(erasure: Erasure) -> Iterator[Message]:
    if erasure.finished_at is None:
        yield Message(
            "NOT FINISHED: the records are deleted, but files or the database's free space may "
            "still hold them. Print this again once the erasure has finished."
        )
    yield Message(
        "What stays is this receipt, entries in the audit log, which hold ids alone, and figures "
        "over many patients, such as a model's accuracy."
    )
    yield Message(
        "Delete the patient from the folders and tables that were imported, too. Glossa keeps "
        "nothing to know them by, so importing those again would enroll them anew."
    )
    if erasure.impact.lookalikes:
        yield lookalikes_stay(erasure.impact)
    if connection.vendor != "sqlite":
        yield Message(
            "PostgreSQL may keep deleted rows in its free space and its write-ahead log until it "
            "writes over them. Its administrator can force that."
        )


def receipt(erasure: Erasure) -> str:
    """It names nobody: whoever hands it over writes the patient's name or code on it."""
    title = Message(
        "{study}: receipt for erasure {number}", study=erasure.study.title, number=erasure.pk
    )
    facts: Rows = [
        (Message("Patient"), f"#{erasure.patient_id}"),
        (Message("Enrolled"), moment(erasure.enrolled_at)),
        (Message("Erased"), moment(erasure.created_at)),
        (Message("Erased by"), _who(erasure.by)),
        (Message("Finished"), moment(erasure.finished_at) if erasure.finished_at else "-"),
    ]
    copies: Rows = [
        (moment(event.created_at), release_in_words(event)) for event in earlier_releases(erasure)
    ]
    if copies:
        copies.append(("", Message("Glossa cannot reach these. Ask their holders to delete them.")))
    by_hand: Rows = [(Message("Patient's name or code"), ""), (Message("Date and signature"), "")]
    sections = [
        (Message("Erasure"), facts),
        (Message("Deleted"), _deleted(erasure.impact)),
        (Message("Earlier exports and backups"), copies or [(Message("None on record"), "")]),
        (Message("To fill in by hand"), by_hand),
    ]
    return printable(title, list(remarks(erasure)), sections)


def moment(time: datetime) -> str:
    return f"{timezone.localtime(time):%Y-%m-%d %H:%M %Z}"


def _deleted(impact: Impact) -> Rows:
    models = ", ".join(f"{model.target} v{model.version}" for model in impact.models)
    return [
        (Message("Code, attributes and consent"), Message("All")),
        (Message("Scanned forms"), str(impact.forms)),
        (Message("Photos, with their copies and measurements"), str(impact.photos)),
        (Message("Readings"), str(impact.readings)),
        (Message("Final labels"), str(impact.labels)),
        (Message("Entries in datasets"), _ids(impact.datasets)),
        (Message("Files of models"), models or "-"),
        (Message("Files of pretrainings"), _ids(impact.pretrainings)),
        (Message("Pictures and results in protocol runs"), _ids(impact.runs)),
    ]


def _ids(ids: list[int]) -> str:
    return ", ".join(f"#{pk}" for pk in ids) or "-"


def _who(user: User | None) -> Text:
    return user.username if user else Message("the command line")
