"""Asking for a model: what must be there first, and what it may start from."""

from dataclasses import replace

from django.db import transaction
from django.db.models import Exists, F, OuterRef

from ml.answers import Kind
from ml.dataset.manifest import Split
from ml.dataset.read import MOST_ATTRIBUTE_VALUES
from ml.messages import Refusal, titled
from ml.recipes.card import FEWEST_PATIENTS_TO_SCORE
from ml.recipes.table import choose_recipe, recipe_names
from server.accounts.models import User
from server.datasets.census import Census, check_labeled, take_census
from server.datasets.models import Item
from server.datasets.targets import Subject, find_subject, kind_of, labeled_photos, option_of
from server.jobs.models import Job
from server.photos.models import PhotoQuerySet
from server.registry.live import live_model
from server.registry.models import Model
from server.registry.runs import Order, enqueue_training, make_way
from server.studies.models import Question, Study

FEWEST_LABELS = 3


def retrain(study: Study, order: Order, by: User | None) -> Job:
    """Queue a person's run ahead of any automatic one, or refuse before there is a job."""
    subject = find_subject(study, order.target)
    order = replace(order, recipe=recipe_for(subject, order.recipe))
    check_trainable(subject)
    with transaction.atomic():
        study.lock()
        job = enqueue_training(study, order, by)
    make_way(study, by)
    return job


def recipe_for(subject: Subject, name: str | None) -> str:
    """Check a recipe's name. Without one, keep to the live model's if it is still installed."""
    live = subject.study.models.filter(target=subject.key, live=True).first()
    if not name and live and live.card.trace.recipe in recipe_names(kind_of(subject)):
        return live.card.trace.recipe
    return choose_recipe(kind_of(subject), name)


def learned_splits(train_photos: int, validation_patients: int) -> list[Split]:
    """Those that a model trains on. It is provisional if validation is among them."""
    judged = train_photos and validation_patients >= FEWEST_PATIENTS_TO_SCORE
    return [Split.TRAIN] if judged else [Split.TRAIN, Split.VALIDATION]


def learned_options(census: Census) -> set[str]:
    splits = learned_splits(census.of(Split.TRAIN).photos, census.of(Split.VALIDATION).patients)
    return {option for split in splits for option in census.of(split).options}


def check_trainable(subject: Subject) -> None:
    """No refusal names a label, since whoever asks may be blind to them.

    Each count stops at what is enough, so a large study is not gone through.
    """
    labeled = labeled_photos(subject)
    if not labeled.exists():
        check_labeled(subject, take_census(subject))
    judges = labeled.filter(patient__split=Split.VALIDATION).values("patient").distinct()
    splits = learned_splits(
        labeled.filter(patient__split=Split.TRAIN)[:1].count(),
        judges[:FEWEST_PATIENTS_TO_SCORE].count(),
    )
    learned = labeled.filter(patient__split__in=splits)
    if (photos := learned[:FEWEST_LABELS].count()) < FEWEST_LABELS:
        raise Refusal(
            'There are too few labels to train "{key}": {count} outside the test patients, and it '
            "takes {needed}. Label more photos of patients who consent to training.",
            key=titled(subject.key),
            count=photos,
            needed=FEWEST_LABELS,
        )
    if kind_of(subject) is Kind.CHOICE:
        _check_options(subject, labeled, learned)
    elif isinstance(subject, Question):
        drawn = subject.cases.filter(photo=OuterRef("pk")).exclude(label__sketch=[])
        if not learned.filter(Exists(drawn)).exists():
            raise Refusal(
                'Every label of "{key}" to train on is empty, so there is nothing to learn. '
                "Label some photos that show it.",
                key=titled(subject.key),
            )


def _check_options(subject: Subject, labeled: PhotoQuerySet, learned: PhotoQuerySet) -> None:
    option = option_of(subject)
    if learned.values_list(option).distinct()[:2].count() < 2:
        raise Refusal(
            'Every label of "{key}" to train on is the same, so there is nothing to tell apart. '
            "Label photos that show another option.",
            key=titled(subject.key),
        )
    if isinstance(subject, Question) or 0 < len(subject.options) <= MOST_ATTRIBUTE_VALUES:
        return
    if (values := labeled.values_list(option).distinct().count()) > MOST_ATTRIBUTE_VALUES:
        raise Refusal(
            'The attribute "{key}" has {count} different values, and a model chooses among '
            "{most} at most. Group the values in a new attribute, and train on that.",
            key=titled(subject.key),
            count=values,
            most=MOST_ATTRIBUTE_VALUES,
        )


def starting_point(study: Study, order: Order) -> Model | None:
    """The live model, if it is safe to go on from: nobody has withdrawn or changed split.

    A provisional model has seen the validation patients, who are to judge its successor.
    """
    model = None if order.fresh else live_model(study, order.target)
    if model is None or model.card.provisional or model.card.trace.recipe != order.recipe:
        return None
    items = Item.objects.filter(dataset__in=model.sources.all())
    return None if items.exclude(split=F("photo__patient__split")).exists() else model
