import json
from datetime import UTC, datetime
from decimal import Decimal
from uuid import UUID

import numpy as np
from django.utils.translation import gettext_lazy
from rest_framework import renderers
from rest_framework.exceptions import ErrorDetail

from server.api.rendering import JSONRenderer
from server.jobs.models import Queue


def test_an_answer_says_the_same_as_with_drfs_own_renderer():
    data = {
        "texts": ["舌", ErrorDetail("Wrong."), gettext_lazy("Lazy"), Queue.TRAIN, UUID(int=7)],
        "numbers": (np.float64(0.1), np.int32(3), np.arange(2), Decimal("1.5"), 2**62),
        "at": datetime(2026, 4, 3, 8, 30, 0, 250, UTC),
        "by_id": {7: None},
    }
    ours, theirs = (kind().render(data) for kind in (JSONRenderer, renderers.JSONRenderer))
    assert json.loads(ours) == json.loads(theirs)
