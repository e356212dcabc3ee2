"""A model's answers on patients whom it has not learned from, and the record of them."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from ml import answers
from ml.answers import CannotAssess
from ml.dataset.samples import Example, Prediction
from ml.evaluation.scores import Scores
from ml.evaluation.scoring import score
from ml.messages import Message
from ml.progress import Progress
from ml.recipes.model import Model as Predictor
from server.datasets.models import Dataset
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
