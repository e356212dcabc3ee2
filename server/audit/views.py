"""Recording who looked at what, with one entry for a sitting and not one for each request."""

from collections.abc import Collection
from datetime import timedelta

from django.utils import timezone

from server.accounts.models import User
from server.audit.models import Mention, Thing, audit

SITTING = timedelta(minutes=30)


def audit_view(study_id: int, actor: User, action: str, thing: Thing, ids: Collection[int]) -> None:
    """Most calls only read: a reader's view went on record with their lease, in its transaction."""
    seen = Mention.objects.filter(
        thing=thing,
        number__in=ids,
        event__actor=actor,
        event__action=action,
        event__created_at__gt=timezone.now() - SITTING,
    )
    fresh = sorted(set(ids) - set(seen.values_list("number", flat=True)))
    if len(fresh) == 1:
        audit(study_id, actor, action, **{thing.value: fresh[0]})
    elif fresh:
        audit(study_id, actor, action, **{f"{thing}s": fresh})
