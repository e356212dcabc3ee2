"""Look for a question's final labels that disagree with what the others teach."""

from ml.answers import Kind
from ml.messages import Message
from ml.progress import Stage
from ml.selection.doubts import find_doubts
from server.selection.doubts import MOST_CHECKED, checkable, record_check
from server.selection.learning import Lesson, learner_for
from server.selection.models import Doubt
from server.selection.shelf import StoredShelf
from workers.context import JobContext
from workers.describing import Describer


def run(job: JobContext) -> None:
    question = job.study.questions.get(key=job.params["question"])
    count = checkable(question).count()
    newest = checkable(question).order_by("-label_id")[:MOST_CHECKED]
    lessons = [Lesson(*row) for row in newest.values_list("photo", "photo__patient", "label")]
    describer = Describer(job, Kind(question.kind), polite=True)
    photos = [lesson.photo for lesson in lessons]
    if not describer.fill(StoredShelf(question.within_key), photos, Stage(job, 0, 0.9)):
        job.log(Message("Another job goes first. The search goes on afterward."))
        with job.finishing():
            return

    job.advance(0.9, Message("Comparing each label with what the others teach"))
    learner, used = learner_for(question, describer.maker, lessons)
    found: dict[int, Doubt | None] = dict.fromkeys(lesson.label for lesson in lessons)
    for doubt in find_doubts(learner) if learner else []:
        label = used[doubt.row].label
        found[label] = Doubt(label_id=label, strength=doubt.strength, option=doubt.option)
    with job.finishing():
        record_check(question, count, found)
