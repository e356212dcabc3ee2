"""Revealing many cases at once, for a reader who also adjudicates or leads."""

from enum import StrEnum

from django.db.models import Exists, OuterRef, Q

from server.labeling.blinding import reveal
from server.labeling.dashboard.progress import is_stuck, readers_of
from server.labeling.models import Seat, Status
from server.studies.models import Member, Question


class Extent(StrEnum):
    DISPUTED = "disputed"
    DECIDED = "decided"


def reveal_decided(viewer: Member, question: Question, extent: Extent) -> int:
    """Reveal a question's disputes, or all but its pending cases. None that awaits the viewer.

    A case for which no reader is left needs a ruling as a dispute does, so it counts as one.
    """
    disputed = Q(status__in=[Status.DISPUTED, Status.IN_REVIEW])
    decided = disputed if extent is Extent.DISPUTED else ~Q(status=Status.PENDING)
    cases = question.cases.filter(decided | is_stuck(readers_of(question)))
    read = Seat.objects.filter(case=OuterRef("pk"), reader_id=viewer.user_id, revision__gt=0)
    return reveal(viewer, cases.filter(Q(wanted=0, sampled=False) | Exists(read)))
