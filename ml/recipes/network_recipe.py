"""What recipes with one fine-tuned network have in common. Predicting imports no torch."""

from abc import abstractmethod
from collections.abc import Mapping
from dataclasses import asdict, dataclass, replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, Protocol, Self

from ml.dataset.manifest import Target
from ml.dataset.samples import Example
from ml.messages import Message
from ml.nn.runtime import Network
from ml.nn.schedule import Schedule
from ml.progress import Progress, Stage
from ml.recipes.card import Card
from ml.recipes.contract import Budget, Recipe, Task

if TYPE_CHECKING:
    from torch import Tensor, nn

    from ml.nn.staged import Staged

ONNX = "network.onnx"
STATE = "network.safetensors"

FEWEST_STEPS = 260
THUMBNAIL = 400
"""Photos no larger than this have little detail, and are learned in half the fewest steps."""
EFFORT = {Budget.QUICK: 1.8, Budget.STANDARD: 5.0, Budget.FULL: 40.0}
MANY_LABELS = 40
MOST_STEPS = {Budget.QUICK: 800, Budget.STANDARD: 2000, Budget.FULL: 20_000}
WARM_SHARE = 0.6


class Lessons(Protocol):
    def add(self, index: int, example: Example) -> None: ...

    def loss(self, network: "nn.Module", step: int, count: int) -> "Tensor": ...

    def typical(self, count: int) -> "Tensor":
        """A batch of pictures like those on which the network gives its answer."""


@dataclass
class NetworkRecipe(Recipe):
    """The ONNX file predicts. `state` is the same network for torch, for the next to start from."""

    settings: Mapping[str, Any]
    network: Network
    state: bytes | None = None

    @classmethod
    @abstractmethod
    def plan(cls, task: Task) -> dict[str, Any]:
        """Look at the labels, and decide the settings that are particular to the recipe."""

    @classmethod
    @abstractmethod
    def build(cls, task: Task, plan: Mapping[str, Any]) -> "tuple[Staged, Lessons]": ...

    @classmethod
    def schedule(cls, task: Task) -> Schedule:
        batch = 8 if task.device == "cpu" else 32
        return Schedule(count_steps(task), batch, rate=2e-3, backbone_rate=5e-4)

    @classmethod
    def fit(cls, task: Task) -> Self:
        plan = cls.plan(task)

        import torch
        from safetensors.torch import save

        from ml.nn.export import to_onnx
        from ml.nn.loop import optimize
        from ml.nn.staged import Watchful

        torch.manual_seed(task.seed)
        network, lessons = cls.build(task, plan)
        plan["weights"] = network.backbone.weights
        if task.earlier and _take_over(network, task.earlier, task.progress):
            trace = Card.read(task.earlier).trace
            plan |= {"weights": trace.weights, "continued_from": trace.fingerprint}
        else:
            task = replace(task, earlier=None)

        for index, example in task.reading(task.train, share=0.05):
            lessons.add(index, example)
        schedule = cls.schedule(task)
        network.to(task.device)
        optimize(network, partial(lessons.loss, network), schedule, Stage(task.progress, 0.05, 1))

        watchful = Watchful(network, (lessons.typical(8) for _ in range(16)))
        onnx = to_onnx(watchful, plan["side"], ["answer", "strangeness"], any_size=True)
        return cls(plan | asdict(schedule), Network(onnx), save(network.state_dict()))

    def save(self, folder: Path) -> None:
        (folder / ONNX).write_bytes(self.network.onnx)
        if self.state:
            (folder / STATE).write_bytes(self.state)

    @classmethod
    def load(cls, folder: Path, target: Target, settings: Mapping[str, Any], device: str) -> Self:
        return cls(settings, Network((folder / ONNX).read_bytes()))


def _take_over(network: "nn.Module", earlier: Path, progress: Progress) -> bool:
    """Give the network an earlier model's weights, if they fit.

    Their names are timm's, which a later version may change. Predicting does not depend on them.
    """
    from safetensors.torch import load_file

    state, own = load_file(earlier / STATE), network.state_dict()
    if own.keys() != state.keys() or any(own[name].shape != state[name].shape for name in own):
        progress.log(Message("The last model has other layers, so training starts afresh."))
        return False
    network.load_state_dict(state)
    progress.log(Message("Starting from the last model."))
    return True


def count_steps(task: Task) -> int:
    """A first model comes quickly. Later ones have more to learn from each photo."""
    thumbnails = max(task.train[0].sample.pixels().shape) <= THUMBNAIL
    fewest = FEWEST_STEPS / 2 if thumbnails else FEWEST_STEPS
    steps = max(fewest, EFFORT[task.budget] * len(task.train) ** 1.25)
    return round(min(steps, MOST_STEPS[task.budget]) * (WARM_SHARE if task.earlier else 1))


def largest_side(task: Task, sides: Mapping[Budget, int]) -> int:
    """With few labels it is they that limit the model, and more pixels would only cost time."""
    few = len(task.train) < MANY_LABELS and task.budget is not Budget.FULL
    return sides[Budget.QUICK if few else task.budget]


def fitting_side(wanted: float, least: int, most: int) -> int:
    """The nearest picture size that the network's strides divide."""
    return min(max(32 * round(wanted / 32), least), most)
