"""Putting a photo before a reader."""

from collections.abc import Sequence

from server.audit.models import audit
from server.config.statements import insert
from server.labeling.eligibility import Desk
from server.labeling.models import Assignment, Seat


def assign(desk: Desk, photo: int, bound: int | None, lost: Sequence[Seat] = ()) -> Assignment:
    """Seats that were `lost` come back in their old assignment, for which a draft may wait."""
    # In the lease's transaction it costs no commit, and the picture's request has nothing to write.
    audit(desk.remit.study, desk.member.user, "photo.view", photo=photo)
    if lost:
        unanswered = Assignment.objects.filter(seats__in=lost, submitted_at=None, bounded_by=bound)
        if old := unanswered.first():
            return old
    assignment = Assignment(
        study_id=desk.remit.study, reader_id=desk.reader, photo_id=photo, bounded_by_id=bound
    )
    insert(assignment)
    return assignment
