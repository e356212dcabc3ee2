"""A model's answers on patients whom it has not learned from, and the record of them."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from django.db.models import QuerySet

from ml import answers
from ml.answers import CannotAssess, Choice, Kind
from ml.dataset.samples import Example, Prediction
from ml.evaluation.scores import Scores
from ml.evaluation.scoring import score
from ml.messages import Message
from ml.progress import Progress
from ml.recipes.model import Model as Predictor
from server.datasets.contents import consented
from server.datasets.models import Dataset, ItemQuerySet
from server.labeling.models import Label
from server.registry.models import Model, Trial

BATCH = 200


@dataclass(frozen=True, slots=True)
class Sitting:
    """One model's scores on some photos, with its predictions by photo id."""

    scores: Scores
    predictions: Mapping[str, Prediction]


def examine(predictor: Predictor, examples: Sequence[Example], progress: Progress) -> Sitting:
    predictions: dict[str, Prediction] = {}

    def predict() -> Iterator[Prediction]:
        found = predictor.predict(example.sample for example in examples)
        for example, prediction in zip(examples, found, strict=True):
            predictions[example.sample.photo] = prediction
            done, count = len(predictions), len(examples)
            step = Message("Scoring photo {number} of {count}", number=done, count=count)
            progress.advance(done / count, step)
            yield prediction

    return Sitting(score(predictor.target, examples, predict()), predictions)


def record_trials(model: Model, dataset: Dataset, sitting: Sitting) -> None:
    item_of = {str(photo): pk for photo, pk in dataset.items.values_list("photo_id", "pk")}
    trials = [
        Trial(
            model=model,
            item_id=item_of[photo],
            rating=rating,
            confidence=sitting.predictions[photo].confidence,
            box_confidences=sitting.predictions[photo].box_confidences,
            answer=answers.to_json(sitting.predictions[photo].answer),
        )
        for photo, rating in sitting.scores.by_photo.items()
    ]
    Trial.objects.bulk_create(trials, BATCH, ignore_conflicts=True)


def as_prediction(trial: Trial) -> Prediction:
    answer = answers.from_json(trial.answer)
    assert not isinstance(answer, CannotAssess)
    return Prediction(answer, trial.confidence, tuple(trial.box_confidences))


def trials_on(model: Model, items: ItemQuerySet) -> QuerySet[Trial]:
    """Those on the items' photos, in whichever dataset, oldest first."""
    return model.trials.filter(item__photo__in=items.values("photo")).order_by("pk")


def qualities(model: Model, items: ItemQuerySet) -> dict[int, float]:
    """By photo, for the items that it has answered: how well, against their labels.

    That is 0 or 1 for a choice, Dice for a mask, and F1 for boxes. A drawing is read again only
    where its label has changed since the trial.
    """
    target = model.card.target
    trials = trials_on(model, items)
    if target.kind is Kind.CHOICE:
        chosen = dict(trials.values_list("item__photo", "answer"))
        return {
            photo: float(answers.from_json(chosen[photo]) == Choice(option))
            for photo, option in _options(model, items).items()
            if photo in chosen
        }
    current = {pk: labels[target.key] for pk, labels in items.values_list("photo", "labels")}
    found, outdated = {}, {}
    for pk, photo, labels, rating in trials.values_list(
        "pk", "item__photo", "item__labels", "rating"
    ):
        if labels[target.key] == current.get(photo):
            found[photo] = rating
        else:
            outdated[photo] = pk
    if labeled := list(consented(items.filter(photo__in=outdated.keys() - found.keys()))):
        answered = Trial.objects.in_bulk(outdated.values())
        predictions = (as_prediction(answered[outdated[each.item.photo_id]]) for each in labeled)
        scores = score(target, [each.example(target) for each in labeled], predictions)
        found |= {int(photo): rating for photo, rating in scores.by_photo.items()}
    return found


def _options(model: Model, items: ItemQuerySet) -> dict[int, str]:
    """The items' labels for a choice, by photo."""
    if model.question is None:
        return {
            pk: str(held[model.target]) for pk, held in items.values_list("photo", "attributes")
        }
    held = {ids[model.target]: pk for pk, ids in items.values_list("photo", "labels")}
    labels = Label.objects.filter(
        case__question=model.question, case__photo__in=items.values("photo")
    )
    return {held[pk]: option for pk, option in labels.values_list("pk", "choice") if pk in held}
