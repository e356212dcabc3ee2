"""What the database knows of its backups. Nothing here touches a disk."""

from django.db.models import QuerySet

from ml.messages import Message
from server.audit.models import Event
from server.backups.models import Backup, LedgerFolder
from server.patients.releases import TRANSFERS
from server.studies.models import Study

FORM_REMOVED = "form.remove"
NARROWING = ("patient.erase", "consent.withdraw", "consent.shorten", FORM_REMOVED, *TRANSFERS)
"""The acts that a restore must not undo."""


def last_backup() -> Backup | None:
    return Backup.objects.order_by("made_at").last()


def narrowings() -> QuerySet[Event]:
    """The audit log only grows, so their count tells whether there is a new one."""
    return Event.objects.filter(study_id__in=Study.objects.values("pk"), action__in=NARROWING)


def ledgers_behind() -> list[str]:
    """The folders from which a restore would bring back a patient, or a consent."""
    folders = list(LedgerFolder.objects.order_by("path"))
    due = narrowings().count() if folders else 0
    return [folder.path for folder in folders if folder.noted < due]


def ledger_warnings() -> list[Message]:
    return [
        Message(
            "The ledger in {folder} could not be written, so a restore from there may undo an "
            "erasure or a withdrawal. Attach its disk, and run: glossa backup {folder} "
            "--ledger-only. If those backups are gone: glossa backup {folder} --forget",
            folder=folder,
        )
        for folder in ledgers_behind()
    ]
