"""A question's stand-in learner, from the features on the shelf."""

from collections.abc import Sequence
from typing import NamedTuple, cast

from ml import answers
from ml.dataset import samples
from ml.recipes.color_and_texture import stack
from ml.selection.learner import Learner
from ml.selection.stand_in import stand_in
from server.datasets.targets import as_target
from server.labeling.models import Label
from server.photos.duplicates import patient_groups
from server.selection.shelf import StoredShelf
from server.studies.models import Question


class Lesson(NamedTuple):
    """The ids of a photo, its patient and its final label."""

    photo: int
    patient: int
    label: int


def learner_for(
    question: Question, maker: str, lessons: Sequence[Lesson]
) -> tuple[Learner | None, list[Lesson]]:
    """Also gives the lessons that have features, which are the learner's rows."""
    features = StoredShelf(question.within_key).load(maker, [lesson.photo for lesson in lessons])
    rows = Label.objects.filter(pk__in=[lesson.label for lesson in lessons])
    labels = {
        pk: answers.from_json(each) for pk, each in rows.values_list("pk", "answer").iterator()
    }
    used = [lesson for lesson in lessons if lesson.photo in features and lesson.label in labels]
    if not used:
        return None, []
    # Patients joined by a near-duplicate count as one, so no photo is judged by its own twin.
    groups = patient_groups(question.study_id)
    learner = stand_in(
        as_target(question),
        stack([features[lesson.photo] for lesson in used]),
        # A final label is never "cannot assess".
        [cast(samples.Label, labels[lesson.label]) for lesson in used],
        [str(groups.get(lesson.patient, lesson.patient)) for lesson in used],
    )
    return learner, used
