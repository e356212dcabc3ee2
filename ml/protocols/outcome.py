"""What a finished run found."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import asdict, dataclass
from functools import cached_property
from typing import Any

from ml.answers import Choice, Kind
from ml.dataset.provenance import LeftOut
from ml.dataset.tables import encode_table
from ml.evaluation.arms import Arm
from ml.messages import Message
from ml.protocols.enrollment import Row, patients_among, sift
from ml.protocols.run import Run
from ml.protocols.units import Results, Store
from ml.reports.document import Text

METRICS = {
    Kind.MASK: ("dice", "miou", "pixel_accuracy", "hd95"),
    Kind.BOXES: ("ap50", "precision", "recall", "empty_accuracy"),
    Kind.CHOICE: ("accuracy", "balanced_accuracy", "kappa"),
}


@dataclass(frozen=True, slots=True)
class Spent:
    cpu_seconds: float
    devices: list[str]
    versions: list[str]
    diverged: list[tuple[Message, Message]]


class Outcome:
    """Every unit of the run must be in the store."""

    def __init__(self, run: Run, store: Store) -> None:
        self.run, self.cohort, self._results = run, run.cohort, Results(store)
        self.findings = run.procedure.findings(self._results)
        self.metrics = self.findings.metrics or METRICS[self.cohort.target.kind]
        self.final = self.findings.final
        self.roles = {**self.cohort.binding.roles, **self.findings.roles}

    @cached_property
    def arms(self) -> list[Arm]:
        """The paper's arms and then the references, all on the same photos."""
        lost = self.findings.left_out
        references = self.run.references.arms(self._results)
        alike = (arm.among(lambda sample: sample.photo not in lost) for arm in references)
        return [*self.findings.arms, *filter(None, alike)]

    @cached_property
    def winner(self) -> Arm | None:
        """One of the paper's arms. None where they all diverged."""
        if self.final:
            return next(arm for arm in self.findings.arms if arm.key == self.final.key)
        ranked = [arm for arm in self.findings.arms if self.metrics[0] in arm.metrics]
        return max(ranked, key=lambda arm: arm.metrics[self.metrics[0]].value, default=None)

    @cached_property
    def settings(self) -> dict[str, Any]:
        weights = self.run.references.weights(self._results)
        return {**self.findings.settings, **({"default_weights": weights} if weights else {})}

    @cached_property
    def flow(self) -> tuple[list[Row], list[LeftOut]]:
        """The photos that were used, and all the others since enrollment, by reason."""
        enrollment, lost = self.run.enrollment, self.findings.left_out
        used, late = sift(
            [*enrollment.development, *enrollment.test], lambda row: lost.get(row.photo)
        )
        return used, [*self.cohort.manifest.provenance.left_out, *enrollment.left_out, *late]

    @cached_property
    def spent(self) -> Spent:
        seconds, devices, versions, diverged = 0.0, set(), set(), []
        for unit in self.run.units.values():
            done = self._results.done(unit.name)
            seconds += done.cpu_seconds
            devices.add(done.device)
            versions |= {f"{name} {version}" for name, version in done.versions.items()}
            if done.diverged:
                diverged.append((unit.title, done.diverged))
        return Spent(seconds, sorted(devices), sorted(versions), diverged)

    def translator(self, translate: Callable[[str], str], language: str) -> Callable[[str], str]:
        """`translate`, with the study's own names for its questions and options."""
        glossary = self.cohort.manifest.provenance.glossary(language, self.cohort.target.key)
        return lambda template: glossary.get(template) or translate(template)

    def summary(self, say: Callable[[Text], str] = str) -> dict[str, Any]:
        """The content of report.json. It says nothing of any one patient."""
        request, binding = self.run.request, self.cohort.binding
        used, left_out = self.flow

        def figures(arm: Arm) -> dict[str, Any]:
            metrics = {name: asdict(estimate) for name, estimate in arm.metrics.items()}
            return {"key": arm.key, "name": say(arm.name), "metrics": metrics}

        return {
            "protocol": request.protocol.name,
            "budget": request.budget.value,
            "seed": request.seed,
            "study": self.cohort.manifest.study,
            "fingerprint": self.cohort.manifest.fingerprint,
            "inputs": binding.keys,
            "roles": self.roles,
            "options": list(self.cohort.target.options),
            "patients": patients_among(used),
            "photos": len(used),
            "left_out": [
                {"reason": say(each.reason), "patients": each.patients, "photos": each.photos}
                for each in left_out
            ],
            "folding": asdict(request.protocol.plans[request.budget].folding),
            "metrics": list(self.metrics),
            "arms": [figures(arm) for arm in self.arms],
            "winner": self.winner.key if self.winner else None,
            "test": figures(self.final) if self.final else None,
            "diverged": [say(title) for title, _ in self.spent.diverged],
            "published": [
                {"method": say(each.method), "metric": each.metric, "value": each.value}
                for each in self.findings.published
            ],
            "settings": self.settings,
            "cpu_seconds": self.spent.cpu_seconds,
            "devices": self.spent.devices,
            "versions": self.spent.versions,
        }

    def predictions(self) -> bytes:
        """Each arm's result for each photo, as CSV. Unlike the summary, it is patients' data."""
        header = ["arm", "fold", "photo", "label", "answer", "confidence", "rating"]
        rows = [row for arm in self.arms for row in _rows(arm, [n + 1 for n in arm.folds])]
        if self.final:
            rows += _rows(self.final, ["test"] * len(self.final.folds))
        return encode_table(header, rows)


def _rows(arm: Arm, folds: Sequence[object]) -> Iterator[list[object]]:
    for fold, example, found, rating in zip(
        folds, arm.examples, arm.predictions, arm.ratings.tolist(), strict=True
    ):
        label, answer = (
            each.option if isinstance(each, Choice) else None
            for each in (example.label, found.answer)
        )
        confidence = round(found.confidence, 4)
        yield [arm.key, fold, example.sample.photo, label, answer, confidence, round(rating, 4)]
