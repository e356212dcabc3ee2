"""Opening a case for each question on each photo."""

import random
from collections.abc import Iterable

from django.db import transaction

from server.accounts.models import User
from server.audit.models import audit
from server.config.statements import insert
from server.labeling.consensus import conclude
from server.labeling.models import Case
from server.photos.models import Photo
from server.studies.models import Question
from server.studies.questions import questions_of

BATCH = 2000


@transaction.atomic
def admit(photo: Photo, by: User | None) -> None:
    """Save the photo that `photos.storing` yields, once it has a patient, and ask all of it."""
    insert(photo)
    open_cases([photo.pk], questions_of(photo.study_id))
    audit(photo.study_id, by, "photo.add", photo=photo.pk)


def open_cases(photo_ids: Iterable[int], questions: Iterable[Question]) -> None:
    """The caller holds the study's lock. A photo's cases share one random place in the queue."""
    starts = [(question, conclude(question, [], None)) for question in questions]
    cases: list[Case] = []
    for photo_id in photo_ids:
        rank = random.random()
        cases.extend(
            Case(
                photo_id=photo_id,
                question=question,
                study_id=question.study_id,
                role=question.answered_by,
                wanted=start.wanted,
                unconditional=question.rule.unconditional,
                priority=start.priority,
                rank=rank,
            )
            for question, start in starts
        )
        if len(cases) >= BATCH:
            insert(*cases)
            cases.clear()
    insert(*cases)
