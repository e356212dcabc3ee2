"""A case's consensus: worked out by a pure function, and stored by `settle`."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from django.db.models import F, QuerySet

from ml import answers
from ml.agreement.consensus import MAX_SEATS, decide
from ml.answers import Answer, Boxes, CannotAssess, Mask
from ml.imaging.masks import outline
from server.config.prepared import prepared
from server.config.statements import insert, save
from server.labeling import seats
from server.labeling.models import Adjudication, Case, Label, Reading, Seat, Status
from server.studies.models import Question

# A case's priority is otherwise the number of readings that it lacks.
URGENT = 0
DECIDED = MAX_SEATS + 1


@dataclass(frozen=True, slots=True)
class Consensus:
    status: Status
    answer: Answer | None
    wanted: int
    voters: list[Reading]

    @property
    def priority(self) -> int:
        # Not by status: under `read_all`, disagreements would get their last reader first, and
        # the agreement statistics would count those readings alone until the study's end.
        if not self.wanted:
            return DECIDED
        return URGENT if self.voters and self.wanted == 1 else self.wanted


def conclude(
    question: Question, readings: Sequence[Reading], adjudication: Adjudication | None
) -> Consensus:
    """`readings` are those of `round_readings`. One without a seat votes if the rule wants more."""
    rule = question.rule
    voters = [r for r in readings if r.seat.number is not None and r.seat.number < rule.seats]
    if adjudication:
        return _ruled(adjudication, voters)
    waiting = [reading for reading in readings if reading not in voters]
    while True:
        outcome = decide(rule, [answers.from_json(reading.answer) for reading in voters])
        if not (outcome.wanted and waiting):
            break
        voters.append(waiting.pop(0))
    status = Status(outcome.verdict)
    if status == Status.FINAL and question.review:
        status = Status.IN_REVIEW
    return Consensus(status, outcome.answer, outcome.wanted, voters)


def _ruled(adjudication: Adjudication, voters: list[Reading]) -> Consensus:
    if adjudication.answer is None:
        return Consensus(Status.EXCLUDED, None, 0, voters)
    answer = answers.from_json(adjudication.answer)
    status = Status.NOT_ASSESSABLE if isinstance(answer, CannotAssess) else Status.FINAL
    return Consensus(status, answer, 0, voters)


def round_readings(cases: Sequence[Case]) -> list[list[Reading]]:
    """For each case, the latest revision from each reader of its round, hidden checks aside."""
    by_case = defaultdict(list)
    for reading in _round_readings([case.pk for case in cases]):
        by_case[reading.seat.case_id].append(reading)
    return [by_case[case.pk] for case in cases]


@prepared
def _round_readings(case_ids: list[int]) -> QuerySet[Reading]:
    readings = Reading.objects.current().filter(
        seat__case__in=case_ids, seat__round=F("seat__case__round"), seat__kind=Seat.Kind.REGULAR
    )
    return readings.select_related("seat").order_by("seat_id")


def consensus_of(case: Case) -> Consensus:
    ((_, consensus),) = concluded([case])
    return consensus


def concluded(cases: Sequence[Case]) -> list[tuple[Case, Consensus]]:
    """Each case with its consensus, from one query."""
    return [
        (case, conclude(case.question, readings, case.adjudication))
        for case, readings in zip(cases, round_readings(cases), strict=True)
    ]


def settle(*cases: Case) -> None:
    """Bring locked cases in line with their rules, readings and adjudications."""
    store(concluded(cases))


def store(outcomes: Sequence[tuple[Case, Consensus]]) -> None:
    """The second half of `settle`, for those who have `concluded` already."""
    for case, consensus in outcomes:
        for reading in consensus.voters:
            if reading.seat.number is None:
                seats.give_vote(reading.seat, case)
    seats.call_off([case for case, consensus in outcomes if not consensus.wanted])
    old = {one.pk: one for one in _labels([case.label_id for case, _ in outcomes if case.label_id])}
    labels = [_label(case, consensus, old.get(case.label_id or 0)) for case, consensus in outcomes]
    insert(*(label for label in labels if label and not label.pk))
    for (case, consensus), label in zip(outcomes, labels, strict=True):
        case.label, case.status = label, consensus.status
        case.wanted, case.votes = consensus.wanted, len(consensus.voters)
        sent_back = case.round > 1 and consensus.status == Status.PENDING
        case.priority = URGENT if sent_back else consensus.priority
        case.voters = "," + "".join(f"{voter.seat.reader_id}," for voter in consensus.voters)
        save(case, "adjudication", "label", "status", "wanted", "votes", "voters", "priority")


@prepared
def _labels(ids: list[int]) -> QuerySet[Label]:
    return Label.objects.filter(pk__in=ids)


def _label(case: Case, consensus: Consensus, old: Label | None) -> Label | None:
    answer = consensus.answer
    if answer is None or consensus.status != Status.FINAL:
        return None
    stored = answers.to_json(answer)
    if old and old.answer == stored:
        return old
    choice, sketch = answers.chosen(answer), _sketch(answer)
    return Label(case_id=case.pk, answer=stored, choice=choice, sketch=sketch)


def _sketch(answer: Answer) -> Sequence[Sequence[tuple[float, float]]]:
    if isinstance(answer, Mask):
        return outline(answer)
    if isinstance(answer, Boxes):
        corners = [(box.x, box.y, box.x + box.width, box.y + box.height) for box in answer.boxes]
        return [[(x0, y0), (x1, y0), (x1, y1), (x0, y1)] for x0, y0, x1, y1 in corners]
    return []
