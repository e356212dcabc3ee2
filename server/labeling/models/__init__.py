from server.labeling.models.cases import Adjudication, Case, CaseQuerySet, Label, Proposal, Status
from server.labeling.models.readings import Assignment, Note, Reading, Reveal, Seat

__all__ = [
    "Adjudication",
    "Assignment",
    "Case",
    "CaseQuerySet",
    "Label",
    "Note",
    "Proposal",
    "Reading",
    "Reveal",
    "Seat",
    "Status",
]
