from server.labeling.models.cases import Adjudication, Case, CaseQuerySet, Label, Proposal, Status
from server.labeling.models.figures import Comparison, Snapshot
from server.labeling.models.readings import Assignment, Note, Reading, Reveal, Seat

__all__ = [
    "Adjudication",
    "Assignment",
    "Case",
    "CaseQuerySet",
    "Comparison",
    "Label",
    "Note",
    "Proposal",
    "Reading",
    "Reveal",
    "Seat",
    "Snapshot",
    "Status",
]
