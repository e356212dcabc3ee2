"""One protocol on one dataset folder: who takes part, and the units of work that there are."""

import pkgutil
import time
import zlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from ml.answers import Kind, chosen
from ml.dataset.manifest import Split, Target
from ml.dataset.read import MOST_ATTRIBUTE_VALUES, Dataset
from ml.dataset.samples import Example
from ml.evaluation.folds import draw_folds
from ml.messages import Diverged, Message, Refusal
from ml.progress import Progress
from ml.protocols.binding import Binding, bind
from ml.protocols.cohort import Cohort
from ml.protocols.enrollment import Row, enroll
from ml.protocols.outline import BOUNDING, Protocol
from ml.protocols.procedure import Procedure
from ml.protocols.references import References
from ml.protocols.units import Bench, Done, Plot, Results, Store, Unit, Values
from ml.recipes.contract import Budget
from ml.recipes.training import versions

SMALLEST_MASK = 256
"""Pixels. Color and texture mean nothing in fewer."""


@dataclass(frozen=True, slots=True)
class Request:
    """With the dataset, all that decides a run's numbers."""

    protocol: Protocol
    use: Mapping[str, str] = field(default_factory=dict)
    budget: Budget = Budget.STANDARD
    seed: int = 0


class Run:
    """Making one refuses what cannot run, and trains nothing."""

    def __init__(self, folder: Path, request: Request) -> None:
        self.request, protocol = request, request.protocol
        dataset = Dataset(folder)
        binding = bind(protocol, dataset.manifest.questions, _attributes(dataset), request.use)
        examples = {each.sample.photo: each for each in dataset.examples(binding.target, *Split)}
        rows = _rows(dataset, binding, examples)
        self.enrollment = enroll(protocol, binding, request.budget, rows)
        if self.enrollment.problems:
            raise Refusal("{problem}", problem=self.enrollment.problems[0])

        plan = protocol.plans[request.budget]
        development = [examples[row.photo] for row in self.enrollment.development]
        self.cohort = Cohort(
            self.enrollment.target,
            development,
            [examples[row.photo] for row in self.enrollment.test],
            draw_folds(development, plan.folding, request.seed),
            _other_inputs(dataset, protocol, binding),
            binding,
            dataset.manifest,
            request.budget,
            request.seed,
        )
        self.procedure: Procedure = pkgutil.resolve_name(protocol.procedure)(self.cohort)
        self.references = References(self.cohort, plan.default)
        self.units = {unit.name: unit for unit in self.procedure.units() + self.references.units}

    def perform(
        self, unit: Unit, store: Store, device: str, progress: Progress, plot: Plot | None = None
    ) -> Done:
        """Do one unit, whose needs are in the store. `device` is "auto", "cpu" or "cuda:N"."""
        seed = zlib.crc32(f"{self.request.seed} {unit.name}".encode()) >> 1
        described = "cpu"
        if self.request.protocol.deep:
            import torch

            from ml.nn.device import choose_device, describe_device

            device = choose_device(device, progress)
            described = describe_device(device)
            torch.manual_seed(seed)
        else:
            device = "cpu"
        bench = Bench(Results(store), seed, device, progress, plot)
        values: Values = {}
        diverged, started = None, time.process_time()
        try:
            values = unit.work(bench)
        except Diverged as error:
            diverged = error.message
        seconds = time.process_time() - started
        return Done(values, bench.curves, diverged, seconds, described, versions())


def _attributes(dataset: Dataset) -> list[Target]:
    values = {key: dataset.values(key) for key in dataset.manifest.attributes}
    return [
        Target(key, Kind.CHOICE, tuple(options))
        for key, options in values.items()
        if len(options) <= MOST_ATTRIBUTE_VALUES
    ]


def _rows(dataset: Dataset, binding: Binding, examples: Mapping[str, Example]) -> list[Row]:
    lookups = {each.key: dataset.labels(each) for each in binding.inputs.values()}
    rows = []
    for split in Split:
        for sample in dataset.samples(split):
            labels = {key: label_of(sample.photo) for key, label_of in lookups.items()}
            answers = {key: chosen(label) for key, label in labels.items() if label is not None}
            example = examples.get(sample.photo)
            mask = example.sample.within if example else None
            tiny = mask and mask.area < SMALLEST_MASK
            unfit = Message("The mask is empty or tiny") if tiny else None
            rows.append(Row(sample.photo, sample.patient, split, answers, sample.group, unfit))
    # The order of a folder's rows is not part of its fingerprint, so nothing may depend on it.
    return sorted(rows, key=lambda row: row.photo)


def _other_inputs(
    dataset: Dataset, protocol: Protocol, binding: Binding
) -> dict[str, Sequence[Example]]:
    others: dict[str, Sequence[Example]] = {}
    for wanted in protocol.inputs[1:]:
        if wanted.name != BOUNDING and (question := binding.inputs.get(wanted.name)):
            bounded = Target(
                question.key, question.kind, question.options, within=binding.target.within
            )
            splits = [Split.TRAIN, Split.VALIDATION] if wanted.sparse else list(Split)
            found = dataset.examples(bounded, *splits)
            usable = (each for each in found if each.sample.within or not wanted.sparse)
            others[wanted.name] = sorted(usable, key=lambda each: each.sample.photo)
    return others
