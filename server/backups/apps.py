from django.apps import AppConfig
from django.db import transaction


class BackupsConfig(AppConfig):
    name = "server.backups"

    def ready(self) -> None:
        from server.audit.models import recorded

        recorded.connect(_keep_ledgers_up)


def _keep_ledgers_up(action: str, **details: object) -> None:
    """The apps that narrow consent lie below this one, and every way to do so is audited."""
    from server.backups.history import NARROWING
    from server.backups.ledger import update_ledgers

    if action in NARROWING:
        transaction.on_commit(update_ledgers, robust=True)
