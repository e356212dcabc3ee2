"""What the classical protocols share: each photo is measured once, and learners get the rows."""

import time
from abc import abstractmethod
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from itertools import chain, compress
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from ml.answers import Choice, Mask
from ml.classical.rows import Answers, Rows, refuse_too_many
from ml.dataset.samples import Example, Prediction, Sample
from ml.evaluation.arms import Arm
from ml.features.coating import Layers, separate
from ml.features.specimen import Source, Specimen
from ml.imaging.encode import encode_jpeg
from ml.messages import Message, Refusal
from ml.protocols.cohort import Cohort
from ml.protocols.enrollment import too_many_unusable
from ml.protocols.folds import Fold, Indices, pick
from ml.protocols.procedure import Procedure
from ml.protocols.tongue_inputs import COATING
from ml.protocols.units import Bench, Results, Unit, Values
from ml.reports.document import Cell, Gallery, Part, Picture, Table, Text

BATCH = 100
FEWEST_TO_LEARN_FROM = 2
FINAL = "final"
SECONDS_PER_PHOTO = 0.03
THUMBNAIL = 128
MISFIT = Message("The mask has another size than the photo. Draw it again.")

Measures = Mapping[str, NDArray[Any]]


@dataclass(frozen=True)
class Measured:
    """`arrays` have a row for each of the `examples`: those of the cohort that could be measured.

    The folds are the cohort's, less what is left out. `final` scores the test patients.
    """

    cohort: Cohort
    examples: Sequence[Example]
    arrays: Measures
    left_out: Mapping[str, Message]
    corrected_by: Counter[Source]
    seconds_per_photo: float

    @classmethod
    def of(cls, cohort: Cohort, batches: Sequence[Values]) -> Self:
        left_out = {photo: why for each in batches for photo, why in each["left_out"].items()}
        examples = [each for each in cohort.everyone if each.sample.photo not in left_out]
        names = {name for each in batches for name in each["names"]}
        arrays = {name: np.concatenate([b[name] for b in batches if name in b]) for name in names}
        sources = Counter(map(Source, chain.from_iterable(each["sources"] for each in batches)))
        seconds = sum(each["seconds"] for each in batches) / len(cohort.everyone)
        measured = cls(cohort, examples, arrays, left_out, sources, seconds)
        measured._require_enough()
        return measured

    @cached_property
    def folds(self) -> list[Fold]:
        return [
            replace(fold, train=self._rows_of(fold.train), scored=self._rows_of(fold.scored))
            for fold in self.cohort.folds
        ]

    @cached_property
    def final(self) -> Fold:
        sides = np.split(np.arange(len(self._row_of)), [len(self.cohort.development)])
        return Fold(len(self.cohort.folds), 0, *map(self._rows_of, sides))

    def rows(self, name: str) -> Rows:
        return self._labeled.described_by(self.arrays[name].astype(np.float64))

    def first_of_each_class(self) -> list[Example]:
        """From among the development patients, to be shown as pictures."""
        firsts = np.unique(self._labeled.classes[self.final.train], return_index=True)[1]
        return pick(self.examples, firsts)

    def best(self, keys: Sequence[str], values: Sequence[Values]) -> str:
        """The method with the most right answers on the folds, and the first of equals."""
        truth = self._labeled.classes[np.concatenate([fold.scored for fold in self.folds])]
        return max(keys, key=lambda key: np.sum(_unpack(values, key).classes == truth))

    def arms(self, names: Mapping[str, Message], values: Sequence[Values]) -> dict[str, Arm]:
        """The methods of those keys, from results that hold their answers in the folds' order."""
        return {key: self._arm(key, names[key], values, self.folds) for key in names}

    def winner(self, results: Results, arms: Mapping[str, Arm]) -> Arm | None:
        """The arm that the final unit chose, on the test patients."""
        if not len(self.final.scored):
            return None
        best = arms[results[FINAL]["winner"]]
        return self._arm(best.key, best.name, [results[FINAL]], [self.final])

    def _arm(self, key: str, name: Text, values: Sequence[Values], folds: Sequence[Fold]) -> Arm:
        answers = _unpack(values, key)
        options = self.cohort.target.options
        choices = [Choice(option) for option in options]
        # Repeated folds have no ROC curve, and would hold a quarter of a million dictionaries.
        shown = options if not folds[-1].repeat else ()
        predictions = [
            Prediction(choices[chosen], row[chosen], (), dict(zip(shown, row, strict=False)))
            for chosen, row in zip(
                answers.classes.tolist(), answers.probabilities.tolist(), strict=True
            )
        ]
        examples = [self.examples[row] for fold in folds for row in fold.scored]
        numbers = [fold.number for fold in folds for _ in fold.scored]
        return Arm(key, name, self.cohort.target, examples, predictions, numbers)

    @cached_property
    def _labeled(self) -> Rows:
        nothing = np.empty((len(self.examples), 0))
        return Rows.of_examples(nothing, self.examples, self.cohort.target.options)

    @cached_property
    def _row_of(self) -> Indices:
        kept = np.array([each.sample.photo not in self.left_out for each in self.cohort.everyone])
        return np.where(kept, kept.cumsum() - 1, -1)

    def _rows_of(self, positions: Indices) -> Indices:
        rows = self._row_of[positions]
        return rows[rows >= 0]

    def _require_enough(self) -> None:
        if self.left_out and not all(
            len(fold.scored)
            and min(self._labeled.take(fold.train).patients_by_class) >= FEWEST_TO_LEARN_FROM
            for fold in self.folds
        ):
            raise Refusal("{why}", why=too_many_unusable(list(self.left_out.values())))


class MeasuredProcedure(Procedure):
    def __init__(self, cohort: Cohort) -> None:
        super().__init__(cohort)
        refuse_too_many(len(cohort.development))
        self._measured: Measured | None = None

    @abstractmethod
    def measure(self, specimen: Specimen, photo: str) -> Measures:
        """One photo's arrays. A Refusal leaves the photo out, and is given as the reason."""

    @abstractmethod
    def comparisons(self) -> list[Unit]:
        """The work on the folds. Each unit is given the measures as a need."""

    @abstractmethod
    def score_winner(self, bench: Bench) -> Values:
        """The key of the best method under "winner", and its packed answers for the test."""

    def specimen(self, sample: Sample) -> Specimen:
        return Specimen.of(sample)

    def layers(self, specimen: Specimen, photo: str) -> Layers:
        """By the final coating mask, where people have drawn one."""
        return separate(specimen, self.coatings.get(photo))

    @cached_property
    def coatings(self) -> dict[str, Mask]:
        drawn = self.cohort.others.get(COATING.name, ())
        return {example.sample.photo: example.label_as(Mask) for example in drawn}

    def units(self) -> list[Unit]:
        batches = self._batches
        measures = tuple(unit.name for unit in batches)
        units = [*batches, *(replace(unit, needs=measures) for unit in self.comparisons())]
        if self.cohort.test:
            title = Message("Scoring the winner on the test patients")
            needs = tuple(unit.name for unit in units)
            units.append(Unit(FINAL, title, self._score_winner, needs, units[-1].seconds))
        return units

    def measured(self, results: Results) -> Measured:
        if self._measured is None:
            self._measured = Measured.of(self.cohort, [results[u.name] for u in self._batches])
        return self._measured

    def compared(self, results: Results) -> list[Values]:
        return [results[unit.name] for unit in self.comparisons()]

    def _score_winner(self, bench: Bench) -> Values:
        return self.score_winner(bench) if len(self.measured(bench.results).final.scored) else {}

    @cached_property
    def _batches(self) -> list[Unit]:
        samples = [example.sample for example in self.cohort.everyone]
        batches = {start: samples[start : start + BATCH] for start in range(0, len(samples), BATCH)}
        return [
            Unit(
                f"measures-{start // BATCH + 1}",
                Message("Measuring photos {first} to {last}", first=start + 1, last=start + len(b)),
                partial(self._measure, b),
                seconds=SECONDS_PER_PHOTO * len(b),
            )
            for start, b in batches.items()
        ]

    def _measure(self, samples: Sequence[Sample], bench: Bench) -> Values:
        start = time.process_time()
        found, sources, left_out = [], [], {}
        for number, sample in enumerate(samples):
            step = Message(
                "Reading photo {number} of {count}", number=number + 1, count=len(samples)
            )
            bench.progress.advance(number / len(samples), step)
            try:
                specimen = self.specimen(sample)
                found.append(self.measure(specimen, sample.photo))
                sources.append(specimen.corrected_by)
            except Refusal as refusal:
                # Reasons are counted in the patient flow, which names no photo.
                named = "photo" in refusal.message.values
                left_out[sample.photo] = MISFIT if named else refusal.message
        names = list(found[0]) if found else []
        return {name: np.stack([each[name] for each in found]) for name in names} | {
            "names": names,
            "sources": sources,
            "left_out": left_out,
            "seconds": time.process_time() - start,
        }


def pack(key: str, *answers: Answers) -> dict[str, NDArray[Any]]:
    """A method's answers, for one fold or for several in a row, as a part of a unit's result."""
    return {
        f"{key}.classes": np.concatenate([each.classes for each in answers]),
        f"{key}.probabilities": np.concatenate([each.probabilities for each in answers]),
    }


def _unpack(values: Sequence[Values], key: str) -> Answers:
    """A method's answers from each of the results that has them."""
    own = [each for each in values if f"{key}.classes" in each]
    return Answers(
        np.concatenate([each[f"{key}.classes"] for each in own]),
        np.concatenate([each[f"{key}.probabilities"] for each in own]),
    )


def measuring(measured: Measured, remarks: Mapping[Message, NDArray[np.bool_]]) -> list[Part]:
    """How measuring went, photo by photo. Each remark marks the rows that it concerns."""
    sources = measured.corrected_by
    parts: list[Part] = [
        Message(
            "Colors were corrected by a chart in {chart} photos, and by the device's calibration "
            "in {device}. Photos with neither, measured as they are: {none}. Measuring took "
            "{seconds} CPU seconds a photo.",
            chart=sources[Source.CHART],
            device=sources[Source.DEVICE],
            none=sources[Source.NONE],
            seconds=f"{measured.seconds_per_photo:.3f}",
        )
    ]
    noted = [
        (Message("Left out. {reason}", reason=reason), example.sample)
        for example in measured.cohort.everyone
        if (reason := measured.left_out.get(example.sample.photo))
    ]
    counts: list[list[Cell]] = [[Message("Left out"), len(noted)]] * bool(noted)
    for remark, marked in remarks.items():
        noted += [(remark, example.sample) for example in compress(measured.examples, marked)]
        counts += [[remark, int(marked.sum())]] * bool(marked.any())
    if not noted:
        return parts
    # Only a gallery may name photos: its entries go when their patient is erased.
    pictures = [_thumbnail(sample, remark) for remark, sample in noted]
    return [
        *parts,
        Table([Message("Remark"), Message("Photos")], counts, key="remarks"),
        Gallery(pictures, Message("Each photo with a remark."), columns=6),
    ]


def _thumbnail(sample: Sample, remark: Message) -> Picture:
    try:
        pixels = sample.pixels()
    except Refusal:
        pixels = np.zeros((THUMBNAIL, THUMBNAIL, 3), np.uint8)
    caption = Message("Photo {photo}: {remark}", photo=sample.photo, remark=remark)
    return Picture(sample.photo, encode_jpeg(pixels, THUMBNAIL, quality=80), caption)
