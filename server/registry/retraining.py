"""Asking for a model: what must be there first, and what it may start from."""

from collections import Counter
from dataclasses import replace

from django.db import transaction
from django.db.models import F

from ml.answers import Kind
from ml.dataset.read import MOST_ATTRIBUTE_VALUES
from ml.messages import Refusal
from ml.recipes.card import FEWEST_PATIENTS_TO_SCORE
from ml.recipes.table import choose_recipe, recipe_names
from server.accounts.models import User
from server.datasets.census import Census, Share, check_labeled, take_census
from server.datasets.models import Item
from server.datasets.targets import Subject, find_subject, kind_of
from server.jobs.models import Job
from server.patients.models import Purpose, Split
from server.registry.live import live_model
from server.registry.models import Model
from server.registry.runs import Order, enqueue_training, make_way
from server.studies.models import Attribute, Question, Study

FEWEST_LABELS = 3


def retrain(study: Study, order: Order, by: User | None) -> Job:
    """Queue a person's run ahead of any automatic one, or refuse before there is a job."""
    subject = find_subject(study, order.target)
    order = replace(order, recipe=recipe_for(subject, order.recipe))
    check_trainable(subject, take_census(subject))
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


def learned_shares(census: Census) -> list[Share]:
    """The splits that a model trains on. It is provisional if validation is among them."""
    train, validation = census.of(Split.TRAIN), census.of(Split.VALIDATION)
    judged = train.photos and validation.patients >= FEWEST_PATIENTS_TO_SCORE
    return [train] if judged else [train, validation]


def learned_options(census: Census) -> Counter[str]:
    return sum((Counter(share.options) for share in learned_shares(census)), Counter[str]())


def check_trainable(subject: Subject, census: Census) -> None:
    """No refusal names a label, since whoever asks may be blind to them."""
    check_labeled(subject, census)
    shares = learned_shares(census)
    if (photos := sum(share.photos for share in shares)) < FEWEST_LABELS:
        raise Refusal(
            'There are too few labels to train "{key}": {count} outside the test patients, and it '
            "takes {needed}. Label more photos of patients who consent to training.",
            key=subject.key,
            count=photos,
            needed=FEWEST_LABELS,
        )
    if kind_of(subject) is Kind.CHOICE:
        _check_options(subject, census)
    elif isinstance(subject, Question):
        learned = subject.cases.consented_to(Purpose.TRAIN).filter(
            label__isnull=False, photo__patient__split__in=[share.split for share in shares]
        )
        if not learned.exclude(label__sketch=[]).exists():
            raise Refusal(
                'Every label of "{key}" to train on is empty, so there is nothing to learn. '
                "Label some photos that show it.",
                key=subject.key,
            )


def _check_options(subject: Subject, census: Census) -> None:
    if len(learned_options(census)) < 2:
        raise Refusal(
            'Every label of "{key}" to train on is the same, so there is nothing to tell apart. '
            "Label photos that show another option.",
            key=subject.key,
        )
    values = {option for share in census.splits for option in share.options}
    if isinstance(subject, Attribute) and len(values) > MOST_ATTRIBUTE_VALUES:
        raise Refusal(
            'The attribute "{key}" has {count} different values, and a model chooses among '
            "{most} at most. Group the values in a new attribute, and train on that.",
            key=subject.key,
            count=len(values),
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
