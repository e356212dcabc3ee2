"""What the classical protocols share: each photo is measured once, and learners get the rows."""

import time
from abc import abstractmethod
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property, partial

import numpy as np

from ml.answers import Mask
from ml.classical.rows import refuse_too_many
from ml.dataset.samples import Sample
from ml.features.coating import Layers, separate
from ml.features.specimen import Specimen
from ml.messages import Message, Refusal
from ml.progress import reading
from ml.protocols.cohort import Cohort
from ml.protocols.measured import FINAL, Measured, Measures
from ml.protocols.procedure import Procedure
from ml.protocols.tongue_inputs import COATING
from ml.protocols.units import Bench, Results, Unit, Values

BATCH = 100
SECONDS_PER_PHOTO = 0.03
MISFIT = Message("The mask has another size than the photo. Draw it again.")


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
        for _, sample in reading(samples, bench.progress):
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
