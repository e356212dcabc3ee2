"""The grid's methods as arms, by name."""

from collections.abc import Collection, Iterable

from ml.estimate import Estimate
from ml.evaluation.arms import Arm, choices
from ml.evaluation.folds import pick
from ml.messages import Message
from ml.protocols.cohort import Cohort
from ml.protocols.color_cnn.grid import HEADS, Grid, Method, Stock
from ml.reports.document import Text


class Comparison:
    """`pretrained` names the weights that could be had."""

    def __init__(self, cohort: Cohort, grid: Grid, pretrained: Collection[str]) -> None:
        self.cohort, self.grid, self._pretrained = cohort, grid, pretrained
        self._scored = [pick(cohort.development, fold.scored) for fold in cohort.folds]
        self._arms: dict[Method, Arm | None] = {}

    def arm(self, method: Method) -> Arm | None:
        """None where it diverged."""
        if method not in self._arms:
            self._arms[method] = self._assemble(method)
        return self._arms[method]

    def arms(self, methods: Iterable[Method]) -> list[Arm]:
        return list(filter(None, map(self.arm, methods)))

    def figure(self, method: Method, metric: str) -> Estimate | None:
        return arm.metrics.get(metric) if (arm := self.arm(method)) else None

    def network_name(self, network: Stock) -> Text:
        if network.weights in self._pretrained:
            return network.name
        return Message("{network} (from scratch)", network=network.name)

    def name(self, method: Method) -> Message:
        return Message(
            "{network}, {variant}, {head}",
            network=self.network_name(method.network),
            variant=method.variant.name,
            head=HEADS[method.head],
        )

    def _assemble(self, method: Method) -> Arm | None:
        if not (beliefs := self.grid.beliefs(method)):
            return None
        target = self.cohort.target
        answers = [choices(target.options, each) for each in beliefs]
        return Arm.of(
            method.key, self.name(method), target, zip(self._scored, answers, strict=True)
        )
