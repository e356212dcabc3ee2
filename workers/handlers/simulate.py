"""Replay a question's labeled train and validation patients in several orders."""

from functools import partial

from ml.answers import Kind
from ml.dataset.manifest import Split
from ml.messages import Refusal
from ml.progress import Stage
from ml.recipes.training import versions
from ml.selection.curves import Plan
from ml.selection.simulation import simulate
from server.datasets.contents import check_consent
from server.datasets.freezing import freeze
from server.selection.learning import Lesson, learner_for
from server.selection.models import Simulation
from server.selection.shelf import StoredShelf
from workers.consent import WhileConsented
from workers.context import JobContext
from workers.describing import Describer

MOST_PHOTOS = 2000


def run(job: JobContext) -> None:
    question = job.study.questions.get(key=job.params["question"])
    dataset = freeze(question, job.started_by)
    items = dataset.items.exclude(split=Split.TEST).order_by("photo__sha256")[:MOST_PHOTOS]
    lessons = [Lesson(item.photo_id, item.patient_id, item.labels[question.key]) for item in items]
    describer = Describer(job, Kind(question.kind), polite=False)
    photos = [lesson.photo for lesson in lessons]
    progress = WhileConsented(job, partial(check_consent, dataset))
    describer.fill(StoredShelf(question.within_key), photos, Stage(progress, 0, 0.4))
    learner, _ = learner_for(question, describer.maker, lessons)
    if learner is None:
        raise Refusal(
            'No labeled photo has anything inside its "{within}" mask. Correct those masks first.',
            within=question.within_key or "",
        )
    curves = simulate(learner, Plan(**job.params["plan"]), Stage(progress, 0.4, 1))
    with job.finishing() as result:
        check_consent(dataset)
        result["simulation"] = Simulation.objects.create(
            question=question,
            dataset=dataset,
            weights=describer.weights,
            versions=versions(),
            stored_curves=curves.to_json(),
        ).pk
