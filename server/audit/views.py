"""Recording who looked at what, with one entry for a sitting and not one for each request."""

from collections.abc import Collection
from datetime import datetime, timedelta

from django.db.models import QuerySet
from django.utils import timezone

from server.accounts.models import User
from server.audit.models import Mention, Thing, audit
from server.config.prepared import prepared

SITTING = timedelta(minutes=30)


def audit_view(study_id: int, actor: User, action: str, thing: Thing, ids: Collection[int]) -> None:
    """Most calls only read: a reader's view went on record with their lease, in its transaction."""
    seen = _seen(actor.pk, action, thing, list(ids), timezone.now() - SITTING)
    fresh = sorted(set(ids) - set(seen))
    if len(fresh) == 1:
        audit(study_id, actor, action, **{thing.value: fresh[0]})
    elif fresh:
        audit(study_id, actor, action, **{f"{thing}s": fresh})


@prepared
def _seen(
    actor: int, action: str, thing: Thing, ids: list[int], since: datetime
) -> QuerySet[Mention, int]:
    seen = Mention.objects.filter(
        thing=thing,
        number__in=ids,
        event__actor=actor,
        event__action=action,
        event__created_at__gt=since,
    )
    return seen.values_list("number", flat=True)
