"""How far each question has come, when it should be done, and what holds it up."""

from dataclasses import dataclass
from datetime import date, timedelta
from functools import reduce
from operator import and_

from django.db.models import Avg, Count, F, Min, Q, Sum
from django.db.models.functions import Greatest
from django.utils import timezone

from ml.messages import Message
from server.labeling.blinding import visible
from server.labeling.dashboard.scope import Scope, done_with
from server.labeling.models import Reading, Status
from server.studies.members import holders
from server.studies.models import Member, Question, Study

RECENT = timedelta(days=14)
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


def study_progress(study: Study, viewer: Member | None) -> list[Progress]:
    return [progress(Scope(question, viewer)) for question in study.questions.filter(retired=False)]


def progress(scope: Scope) -> Progress:
    question, hidden = scope.question, scope.hidden()
    found = dict(scope.cases.values_list("status").annotate(Count("pk")))
    statuses = {status: found.get(status, 0) for status in Status}
    total = sum(statuses.values()) + hidden
    readers = [user.pk for user in holders(question.study, question.answered_by) if user.is_active]
    saved, left = _saved_and_left(scope)
    left += sum(
        scope.cases.filter(~done_with(reader), sampled=True, example=False).count()
        for reader in readers
    )
    stuck = 0
    if readers:
        stuck = scope.cases.filter(reduce(and_, map(done_with, readers)), wanted__gt=0).count()
    rate = _readings_per_day(scope)
    # Hidden cases would put the date off by an unknown amount.
    foreseeable = readers and not hidden and 0 < left <= rate * _FARTHEST_DAYS
    return Progress(
        question=question.key,
        total=total,
        hidden=hidden,
        without_consent=question.cases.filter(photo__withheld=False).count() - total,
        withheld=question.study.photos.filter(withheld=True).count(),
        statuses=statuses,
        readers=len(readers),
        readings=scope.readings.count(),
        readings_saved=saved,
        readings_left=left,
        readings_per_day=rate,
        expected_finish=timezone.localdate(timezone.now() + _DAY * left / rate)
        if foreseeable
        else None,
        stuck=stuck,
        warnings=_warnings(scope, len(readers), stuck) if left or hidden or not total else [],
    )


def _saved_and_left(scope: Scope) -> tuple[int, int]:
    """Seats that stayed empty because the outcome was certain, and readings likely still needed."""
    rule = scope.question.rule
    by_rule = Q(adjudication=None) | Q(adjudication__imported=False, votes__gte=rule.unconditional)
    cases = scope.cases.filter(sampled=False)
    stopped = cases.filter(by_rule, wanted=0, votes__gt=0).aggregate(
        saved=Sum(rule.seats - F("votes"), default=0), usual=Avg("votes", default=0.0)
    )
    # An untouched case will take as many readings as the finished ones did, ties included.
    untouched = Q(votes=0)
    open_cases = cases.filter(wanted__gt=0).aggregate(
        new=Sum(Greatest(F("wanted") * 1.0, stopped["usual"]), filter=untouched, default=0.0),
        begun=Sum("wanted", filter=~untouched, default=0),
    )
    return stopped["saved"], round(open_cases["new"]) + open_cases["begun"]


def _readings_per_day(scope: Scope) -> float:
    """Over the last two weeks, or since the first reading in a study that is younger."""
    now = timezone.now()
    made = Reading.objects.filter(seat__case__in=scope.cases, revision=1, imported=False).aggregate(
        recent=Count("pk", filter=Q(created_at__gte=now - RECENT)),
        first=Min("created_at", default=now),
    )
    return float(made["recent"] / (min(max(now - made["first"], _DAY), RECENT) / _DAY))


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
                key=mask.key,
                count=unseen,
            )
        )
    return warnings


def _waiting_in_vain(scope: Scope, mask: Question) -> int:
    lacking = visible(mask.cases.filter(label=None, proposal=None), scope.viewer)
    if not mask.retired:
        lacking = lacking.filter(status__in=[Status.NOT_ASSESSABLE, Status.EXCLUDED])
    return scope.cases.filter(wanted__gt=0, photo__in=lacking.values("photo")).count()
