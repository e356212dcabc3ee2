"""How far each question has come, when it should be done, and what holds it up."""

from collections import Counter
from dataclasses import dataclass
from datetime import date, datetime, timedelta
from functools import reduce
from operator import and_
from typing import NamedTuple

from django.db.models import Count, Min, Q, Value
from django.utils import timezone

from ml.agreement.consensus import Rule
from ml.messages import Message, titled
from server.labeling.blinding import visible
from server.labeling.dashboard.scope import Scope, done_with
from server.labeling.models import Reading, Status
from server.studies.members import holders
from server.studies.models import Member, Question, Study

RECENT = timedelta(days=14)
# Fewer recent readings than this are no pace.
FEWEST_FOR_RATE = 10
_DAY = timedelta(days=1)
_FARTHEST_DAYS = 3650


@dataclass(frozen=True, slots=True)
class Progress:
    """`total` is the sum of `statuses` and `hidden`. All but those two leave hidden cases out."""

    question: str
    total: int
    hidden: int
    without_consent: int
    withheld: int
    statuses: dict[Status, int]
    readers: int
    readings: int
    readings_saved: int
    readings_left: int
    readings_per_day: float
    expected_finish: date | None
    stuck: int
    warnings: list[Message]


class _Alike(NamedTuple):
    """Cases that are the same to every figure, so that one pass over them gives all figures."""

    status: str
    sampled: bool
    wanted: int
    votes: int
    imported: bool | None
    """Whether the adjudication is, or None without one."""
    cases: int


def study_progress(study: Study, viewer: Member | None) -> list[Progress]:
    photos = Counter(dict(study.photos.values_list("withheld").annotate(Count("pk"))))
    return [
        _progress(Scope(question, viewer), shown=photos[False], withheld=photos[True])
        for question in study.questions.filter(retired=False)
    ]


def this_hour() -> datetime:
    """The clock as the rate reads it, so that the figures of a quiet study stand still."""
    return timezone.localtime().replace(minute=0, second=0, microsecond=0)


def readers_of(question: Question) -> list[int]:
    return [user.pk for user in holders(question.study, question.answered_by) if user.is_active]


def is_stuck(readers: list[int]) -> Q:
    """The condition that a case wants a reader, though all of them are done with it."""
    return reduce(and_, map(done_with, readers), Q(wanted__gt=0)) if readers else Q(Value(False))


def _progress(scope: Scope, *, shown: int, withheld: int) -> Progress:
    question, hidden, readers = scope.question, scope.hidden(), readers_of(scope.question)
    facts = scope.cases.values_list(
        "status", "sampled", "wanted", "votes", "adjudication__imported"
    )
    groups = [_Alike._make(group) for group in facts.annotate(Count("pk"))]
    statuses = {one: sum(g.cases for g in groups if g.status == one) for one in Status}
    total = sum(statuses.values()) + hidden
    saved, left = _saved_and_left(question.rule, [group for group in groups if not group.sampled])
    if any(group.sampled for group in groups):
        sample = scope.cases.filter(sampled=True, example=False)
        left += sum(sample.filter(~done_with(reader)).count() for reader in readers)
    stuck = scope.cases.filter(is_stuck(readers)).count()
    readings, recent, rate = _readings(scope)
    # Hidden cases would put the date off by an unknown amount.
    has_pace = readers and recent >= FEWEST_FOR_RATE
    foreseeable = has_pace and not hidden and 0 < left <= rate * _FARTHEST_DAYS
    is_open = left or stuck or hidden or not total
    return Progress(
        question=question.key,
        total=total,
        hidden=hidden,
        without_consent=max(shown - total, 0),
        withheld=withheld,
        statuses=statuses,
        readers=len(readers),
        readings=readings,
        readings_saved=saved,
        readings_left=left,
        readings_per_day=rate,
        expected_finish=(this_hour() + _DAY * left / rate).date() if foreseeable else None,
        stuck=stuck,
        warnings=_warnings(scope, len(readers), stuck) if is_open else [],
    )


def _saved_and_left(rule: Rule, groups: list[_Alike]) -> tuple[int, int]:
    """Seats that stayed empty because the outcome was certain, and readings likely still needed."""

    def by_rule(group: _Alike) -> bool:
        return group.imported is None or (not group.imported and group.votes >= rule.unconditional)

    stopped = [group for group in groups if group.votes and not group.wanted and by_rule(group)]
    cases, votes = sum(g.cases for g in stopped), sum(g.cases * g.votes for g in stopped)
    # An untouched case will take as many readings as the finished ones did, ties included.
    usual = votes / cases if cases else 0
    left = sum(
        g.cases * (g.wanted if g.votes else max(g.wanted, usual)) for g in groups if g.wanted
    )
    return rule.seats * cases - votes, round(left)


def _readings(scope: Scope) -> tuple[int, int, float]:
    """All, those of the last two weeks, and those a day. A younger study has fewer days."""
    now, here = this_hour(), Q(imported=False)
    made = Reading.objects.filter(seat__case__in=scope.cases, revision=1).aggregate(
        all=Count("pk"),
        recent=Count("pk", filter=here & Q(created_at__gte=now - RECENT)),
        first=Min("created_at", filter=here, default=now),
    )
    days = min(max(now - made["first"], _DAY), RECENT) / _DAY
    return made["all"], made["recent"], made["recent"] / days


def _warnings(scope: Scope, readers: int, stuck: int) -> list[Message]:
    rule, warnings = scope.question.rule, []
    if readers < rule.needed:
        warnings.append(
            Message(
                "Too few readers: the rule is {needed} of {seats}, and the study has {readers} for"
                " this question. Invite more, or change the rule.",
                needed=rule.needed,
                seats=rule.seats,
                readers=readers,
            )
        )
    elif readers < rule.seats:
        warnings.append(
            Message(
                "The rule is {needed} of {seats}, and the study has only {readers} readers for this"
                " question. Photos on which they differ will wait until you invite another.",
                needed=rule.needed,
                seats=rule.seats,
                readers=readers,
            )
        )
    if stuck:
        warnings.append(
            Message(
                "Photos that wait for a reader, though every reader has read or skipped them:"
                " {count}. Invite another reader, or adjudicate them.",
                count=stuck,
            )
        )
    mask = scope.question.within if scope.question.hide_outside else None
    if mask and (unseen := _waiting_in_vain(scope, mask)):
        warnings.append(
            Message(
                "Photos that cannot be shown, because they get no mask for {key}: {count}. Give"
                " them one, or adjudicate them.",
                key=titled(mask.key),
                count=unseen,
            )
        )
    return warnings


def _waiting_in_vain(scope: Scope, mask: Question) -> int:
    lacking = visible(mask.cases.filter(label=None, proposal=None), scope.viewer)
    if not mask.retired:
        lacking = lacking.filter(status__in=[Status.NOT_ASSESSABLE, Status.EXCLUDED])
    return scope.cases.filter(wanted__gt=0, photo__in=lacking.values("photo")).count()
