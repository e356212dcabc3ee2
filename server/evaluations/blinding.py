"""A report counts labels, disputes and agreement, so it is not for those who may still read."""

from collections.abc import Iterable

from ml.messages import Message, Refusal, titled
from server.labeling.blinding import hidden_from
from server.labeling.models import Case, Status
from server.studies.models import Member, Question


def why_blind(viewer: Member | None, questions: Iterable[Question]) -> Message | None:
    """Pending cases do not count: they have no label, and cannot be revealed all at once."""
    if viewer is None or not viewer.blind_as:
        return None
    decided = Case.objects.filter(question__in=questions).exclude(status=Status.PENDING)
    hidden = decided.filter(hidden_from(viewer)).order_by("question")
    if key := hidden.values_list("question__key", flat=True).first():
        return Message(
            'You may still read "{key}", and a protocol\'s results tell its labels. Leave this to '
            "a researcher who does not read, or reveal the question's decided photos.",
            key=titled(key),
        )
    return None


def check_unblinded(viewer: Member | None, questions: Iterable[Question]) -> None:
    if why := why_blind(viewer, questions):
        raise Refusal("{why}", why=why)
