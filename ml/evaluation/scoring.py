"""Score predictions of any kind against final labels."""

from collections.abc import Iterable, Iterator, Sequence

import numpy as np

from ml.agreement.bootstrap import Floats
from ml.agreement.overlap import dice
from ml.answers import Boxes, Choice, Kind, Mask
from ml.dataset.manifest import Target
from ml.dataset.samples import Example, L, Prediction
from ml.evaluation.classification import calibration_error
from ml.evaluation.metrics import Measures, Samples, class_numbers, of_boxes, of_choices, of_means
from ml.evaluation.resampling import ByPatient
from ml.evaluation.scores import Comparison, Scores
from ml.messages import Refusal, titled

Pairs = Iterable[tuple[Example, Prediction]]


def score(target: Target, examples: Sequence[Example], predictions: Iterable[Prediction]) -> Scores:
    measures = _measure(target, examples, predictions)
    patients = ByPatient([example.sample.patient for example in examples])
    metrics = {
        name: patients.share(values, measures.bearing.get(name))
        for name, values in _known(measures, patients).items()
    }
    photos = (example.sample.photo for example in examples)
    by_photo = dict(zip(photos, measures.ratings.tolist(), strict=True))
    return Scores(next(iter(metrics)), metrics, by_photo)


def compare(
    target: Target,
    examples: Sequence[Example],
    first: Iterable[Prediction],
    second: Iterable[Prediction],
) -> Comparison:
    """By the primary metric, which the labels alone decide."""
    both = [_measure(target, examples, each) for each in (first, second)]
    patients = ByPatient([example.sample.patient for example in examples])
    ours, theirs = (_known(each, patients) for each in both)
    name = next(iter(ours))
    return Comparison(
        name,
        patients.share(ours[name]),
        patients.share(theirs[name]),
        patients.difference(ours[name], theirs[name]),
    )


def _known(measures: Measures, patients: ByPatient) -> dict[str, Floats]:
    metrics = measures.metrics(patients.samples)
    return {name: values for name, values in metrics.items() if not np.isnan(values[0])}


def _measure(
    target: Target, examples: Sequence[Example], predictions: Iterable[Prediction]
) -> Measures:
    if not examples:
        raise Refusal(
            'None of these patients has a final label for "{key}", so there is nothing to score.',
            key=titled(target.key),
        )
    measure = {Kind.MASK: _masks, Kind.BOXES: _boxes, Kind.CHOICE: _choices}[target.kind]
    return measure(zip(examples, predictions, strict=True))


def _answers(pairs: Pairs, kind: type[L]) -> Iterator[tuple[L, L, Prediction]]:
    for example, prediction in pairs:
        if not isinstance(prediction.answer, kind):
            raise Refusal(
                "The prediction for photo {photo} answers another kind of question.",
                photo=example.sample.photo,
            )
        yield example.label_as(kind), prediction.answer, prediction


def _masks(pairs: Pairs) -> Measures:
    dices = np.array([dice(true, found) for true, found, _ in _answers(pairs, Mask)])
    return of_means(("dice", "iou"), np.column_stack([dices, dices / (2 - dices)]))


def _boxes(pairs: Pairs) -> Measures:
    truth, _, predictions = zip(*_answers(pairs, Boxes), strict=True)
    return of_boxes(truth, predictions)


def _choices(pairs: Pairs) -> Measures:
    """A photo's rating is the belief in its true option, which tells a near miss from a far one."""
    truth, chosen, predictions = zip(*_answers(pairs, Choice), strict=True)
    options = sorted({each.option for each in (*truth, *chosen)})
    right = of_choices(options, class_numbers(options, truth), class_numbers(options, chosen))
    confidence = np.array([each.confidence for each in predictions])

    def metrics(samples: Samples) -> dict[str, Floats]:
        found = right.metrics(samples)
        return {
            "accuracy": found["accuracy"],
            "balanced_accuracy": found["balanced_accuracy"],
            "calibration_error": calibration_error(right.ratings, confidence, samples),
        }

    beliefs = [
        each.probabilities.get(true.option, float(true == each.answer))
        for true, each in zip(truth, predictions, strict=True)
    ]
    return Measures(metrics, np.array(beliefs))
