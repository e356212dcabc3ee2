"""The photos that have a say in a question's order. Only train patients who consent do.

Validation patients keep their random places, as test patients do. Reading them teaches a model
nothing, and picking the hard ones would bias the scores that decide which model goes live.
"""

from dataclasses import dataclass

from django.db.models import Exists, OuterRef, Q

from ml.answers import Kind
from ml.dataset.manifest import Split
from server.labeling.models import CaseQuerySet, Seat, Status
from server.patients.models import Purpose
from server.studies.models import Question

FEWEST_CANDIDATES, MOST_CANDIDATES = 1000, 5000
CANDIDATES_PER_LABEL = 10
MOST_TAKEN = 1000


@dataclass(frozen=True, slots=True)
class Pool:
    """Photo ids. `candidates` have the confidence of their proposal, and `taken` their option.

    A photo is taken once a reader has begun on it. Its option is empty until it is final.
    """

    question: Question
    candidates: dict[int, float | None]
    taken: dict[int, str]

    @property
    def photos(self) -> list[int]:
        return [*self.taken, *self.candidates]

    @property
    def region(self) -> str | None:
        """The mask within which photos are compared. A mask question's is its own."""
        question = self.question
        return question.within_key or (question.key if question.kind == Kind.MASK else None)


def movable(question: Question) -> CaseQuerySet:
    """The cases whose place in the queue may change, front first. Nobody has met any of them."""
    waiting = _trained_on(question).filter(
        study_id=question.study_id, role=question.answered_by, wanted__gt=0, round=1, sampled=False
    )
    fresh = waiting.exclude(_begun()).consented_to(Purpose.LABEL)
    return fresh.order_by("priority", "rank")


def pool_of(question: Question) -> Pool | None:
    """None when no photo waits. Past the queue's head the ranks are random, and so is the pool."""
    taken = _trained_on(question).filter(_begun() | ~Q(status=Status.PENDING))
    # The files' digests draw the same random subset each time, so its features stay of use.
    options = taken.order_by("photo__sha256").values_list("photo_id", "label__choice")[:MOST_TAKEN]
    size = min(MOST_CANDIDATES, FEWEST_CANDIDATES + CANDIDATES_PER_LABEL * len(options))
    given = {photo: option or "" for photo, option in options}
    candidates = dict(movable(question).values_list("photo_id", "proposal__confidence")[:size])
    return Pool(question, candidates, given) if candidates else None


def _trained_on(question: Question) -> CaseQuerySet:
    return question.cases.filter(photo__patient__split=Split.TRAIN).consented_to(Purpose.TRAIN)


def _begun() -> Q:
    return Q(Exists(Seat.objects.filter(case=OuterRef("pk"))))
