"""Scoring on the test patients as they stand today, with no refitting."""

from dataclasses import asdict

from ml.dataset.manifest import Split
from ml.evaluation.scores import Scores
from ml.messages import Message, Refusal, titled
from ml.recipes.card import FEWEST_PATIENTS_TO_SCORE
from server.accounts.models import User
from server.audit.models import audit
from server.datasets.contents import Labeled, consented
from server.datasets.models import Dataset
from server.datasets.targets import Subject, labeled_photos
from server.jobs.models import Job, Queue
from server.jobs.queueing import enqueue
from server.registry.live import require_live
from server.registry.models import Model, Scoring
from server.registry.runs import SCORE, make_way


def request_scoring(subject: Subject, site: str, by: User | None) -> Job:
    """Queue the scoring of the live model. An empty site means all test patients."""
    model = require_live(subject)
    check_scorable(subject, site)
    title = Message("Score {target}", target=titled(subject.key))
    params = {"model": model.pk, "site": site}
    job = enqueue(subject.study, SCORE, params, queue=Queue.TRAIN, title=title, by=by)
    make_way(subject.study, by)
    return job


def check_scorable(subject: Subject, site: str) -> None:
    patients = subject.study.patients
    if site and not patients.filter(site=site).exists():
        sites = patients.exclude(site="").order_by("site").values_list("site", flat=True)
        raise Refusal(
            'No patient comes from the site "{site}". The study\'s sites: {sites}.',
            site=site,
            sites=", ".join(sites.distinct()) or "-",
        )
    photos = labeled_photos(subject).filter(patient__split=Split.TEST)
    count = (photos.filter(patient__site=site) if site else photos).values("patient").distinct()
    if count.count() < FEWEST_PATIENTS_TO_SCORE:
        raise Refusal(
            '"{key}" cannot be scored yet: that takes {needed} labeled test patients who consent '
            "to training, and there are {count}. Label more photos.",
            key=titled(subject.key),
            needed=FEWEST_PATIENTS_TO_SCORE,
            count=count.count(),
        )


def held_for_test(dataset: Dataset, site: str) -> list[Labeled]:
    items = dataset.items.filter(split=Split.TEST)
    return list(consented(items.filter(site=site) if site else items))


def record_scoring(
    dataset: Dataset, model: Model | None, site: str, scores: Scores, by: User | None
) -> Scoring:
    """Every look at the test patients stays on record."""
    scoring = dataset.scorings.create(
        model=model,
        site=site,
        photos=len(scores.by_photo),
        primary=scores.primary,
        stored_metrics={name: asdict(figure) for name, figure in scores.metrics.items()},
        created_by=by,
    )
    audit(dataset.study_id, by, "model.score", scoring=scoring.pk)
    return scoring
