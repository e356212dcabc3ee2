"""A study's questions, as every request of a reader needs them."""

from django.db.models import QuerySet

from server.config.prepared import prepared
from server.studies.models import Question


@prepared
def questions_of(study: int) -> QuerySet[Question]:
    return Question.objects.filter(study=study)
