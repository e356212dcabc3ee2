"""What readers made of a model's proposals, and how much time that saved them."""

from dataclasses import dataclass

import numpy as np
from django.db.models import Q

from ml.agreement.bootstrap import Bootstrap, mean, ratio
from ml.estimate import Estimate
from server.labeling.blinding import visible
from server.labeling.models import Proposal, Reading, Seat
from server.patients.models import Purpose
from server.registry.models import Model
from server.studies.models import Member

# A longer reading was a break, and would swamp the mean.
LONGEST_SECONDS = 600


@dataclass(frozen=True, slots=True)
class Uptake:
    """`seconds_saved` is by reading, against the question's readings that had no proposal.

    Readers were not given proposals at random, so practice may count toward it.
    """

    shown: int = 0
    accepted: Estimate | None = None
    seconds_with: float | None = None
    seconds_without: float | None = None
    seconds_saved: Estimate | None = None


def uptake(model: Model, viewer: Member | None) -> Uptake:
    proposals = Proposal.objects.filter(model_id=model.pk)
    if model.question is None or not Reading.objects.filter(proposal__in=proposals).exists():
        return Uptake()
    cases = visible(model.question.cases.consented_to(Purpose.LABEL), viewer)
    first = Reading.objects.filter(
        seat__case__in=cases, seat__kind=Seat.Kind.REGULAR, revision=1, imported=False
    )
    rows = first.filter(Q(proposal=None) | Q(proposal__model_id=model.pk)).values_list(
        "seat__case__photo__patient", "proposal", "accepted", "seconds"
    )
    # A missing proposal or time becomes NaN.
    patients, proposals, accepted, seconds = np.array(list(rows), float).reshape(-1, 4).T
    aided, ids = ~np.isnan(proposals), patients.astype(np.int64)
    if not aided.any():
        return Uptake()
    share = mean(accepted[aided], ids[aided]).estimate
    timed = seconds <= LONGEST_SECONDS
    groups = [group[timed] for group in (aided, ~aided)]
    if not all(len(np.unique(ids[timed][group])) >= 2 for group in groups):
        return Uptake(int(aided.sum()), share)
    bootstrap = Bootstrap(ids[timed])
    helped, alone = (ratio(bootstrap.sum(seconds[timed] * g), bootstrap.sum(g)) for g in groups)
    saved = bootstrap.figure(alone - helped).estimate
    return Uptake(int(aided.sum()), share, float(helped[0]), float(alone[0]), saved)
