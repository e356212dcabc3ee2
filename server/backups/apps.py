from typing import Any

from django.apps import AppConfig
from django.db import transaction
from django.db.models.signals import post_save


class BackupsConfig(AppConfig):
    name = "server.backups"

    def ready(self) -> None:
        post_save.connect(_keep_ledgers_up, sender="audit.Event")


def _keep_ledgers_up(instance: Any, **details: object) -> None:
    """The apps that narrow consent lie below this one, and every way to do so is audited."""
    from server.backups.history import NARROWING
    from server.backups.ledger import update_ledgers

    if instance.action in NARROWING:
        transaction.on_commit(update_ledgers, robust=True)
