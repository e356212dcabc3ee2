"""The one training loop."""

import math
from collections.abc import Callable
from copy import deepcopy
from dataclasses import dataclass
from enum import StrEnum
from typing import Protocol

import torch
from torch import Tensor, nn

from ml.messages import Diverged, Message, Refusal
from ml.nn.device import half_precision
from ml.progress import Progress, Watch

REPORT_EVERY = 10
WARM_UP = 0.05

Loss = Callable[[int, int], Tensor]
"""Given the step and a number of photos, draws that many and returns their mean loss."""


class Method(StrEnum):
    """Adam and SGD (with momentum 0.9) add the weight decay to the loss, as the papers do."""

    ADAMW = "adamw"
    ADAM = "adam"
    SGD = "sgd"


class Pace(StrEnum):
    """How the learning rate moves. `STEPPED` takes a tenth after 2/3 and again after 5/6."""

    FALLING = "falling"
    CONSTANT = "constant"
    STEPPED = "stepped"

    def at(self, done: float) -> float:
        match self:
            case Pace.FALLING:
                return min((done + 0.005) / WARM_UP, (1 - done) / (1 - WARM_UP))
            case Pace.CONSTANT:
                return 1.0
            case Pace.STEPPED:
                return 0.1 ** ((done >= 2 / 3) + (done >= 5 / 6))


@dataclass(frozen=True, slots=True)
class Schedule:
    """Counted in steps, never in seconds, so that a seed gives one model on a busy machine too.

    Parameters under `network.backbone` learn at `backbone_rate`, and the others at `rate`.
    Gradients are shortened to the length `clip`, where there is one.
    """

    steps: int
    batch: int
    rate: float
    backbone_rate: float
    weight_decay: float = 0.02
    method: Method = Method.ADAMW
    pace: Pace = Pace.FALLING
    clip: float | None = 1.0


@dataclass(frozen=True, slots=True)
class Validation:
    """Keeps the state with the highest `score`, which is asked for `every` so many steps.

    Training stops once `patience` scores in a row were no better.
    """

    score: Callable[[], float]
    every: int
    patience: int | None = None


class Checkpoints(Protocol):
    def restore(self, optimizer: torch.optim.Optimizer) -> list[float]:
        """Put the network and the optimizer back as they were, and give the curve so far."""

    def offer(self, optimizer: torch.optim.Optimizer, curve: list[float]) -> None:
        """Is called at each point from which training could go on."""


def optimize(
    network: nn.Module,
    loss: Loss,
    schedule: Schedule,
    progress: Progress,
    checkpoints: Checkpoints | None = None,
    *,
    validation: Validation | None = None,
    watch: Watch | None = None,
) -> list[float]:
    """Train in place, on the network's device. Returns the mean loss of every few steps."""
    device = next(network.parameters()).device
    torch.backends.cudnn.benchmark = True
    network.to(memory_format=torch.channels_last).train()
    optimizer = _optimizer(network, schedule)
    curve = checkpoints.restore(optimizer) if checkpoints else []
    first = len(curve) * REPORT_EVERY
    rates = torch.optim.lr_scheduler.LambdaLR(
        optimizer, lambda step: schedule.pace.at((first + step) / schedule.steps)
    )
    gradients = _Gradients(network, device, schedule.batch, progress)
    best = _Best(network, validation) if validation else None
    recent: list[Tensor] = []
    for step in range(first, schedule.steps):
        recent.append(gradients.compute(loss, step))
        gradients.apply(optimizer, schedule.clip)
        rates.step()
        last = step + 1 == schedule.steps
        # Reading a loss makes a graphics card wait, so it is not done at every step.
        if len(recent) == REPORT_EVERY or last:
            curve.append(torch.stack(recent).mean().item())
            recent.clear()
            if not math.isfinite(curve[-1]):
                raise Diverged(
                    "Training diverged at step {step}. Train again with another seed.",
                    step=step + 1,
                )
            if watch:
                watch(step + 1, curve[-1])
            if checkpoints:
                checkpoints.offer(optimizer, curve)
            progress.advance(
                (step + 1) / schedule.steps,
                Message("Training: step {step} of {steps}", step=step + 1, steps=schedule.steps),
            )
        if best and best.is_past(step + 1, last):
            break
    if best:
        network.load_state_dict(best.state)
    network.to(memory_format=torch.contiguous_format).eval()
    return curve


def _optimizer(network: nn.Module, schedule: Schedule) -> torch.optim.Optimizer:
    groups = _groups(network, schedule)
    match schedule.method:
        case Method.ADAMW:
            return torch.optim.AdamW(groups, betas=(0.9, 0.98), fused=True)
        case Method.ADAM:
            return torch.optim.Adam(groups, fused=True)
        case Method.SGD:
            return torch.optim.SGD(groups, momentum=0.9)


def _groups(network: nn.Module, schedule: Schedule) -> list[dict[str, object]]:
    groups: dict[tuple[float, float], list[nn.Parameter]] = {}
    for name, parameter in network.named_parameters():
        if parameter.requires_grad:
            rate = schedule.backbone_rate if name.startswith("backbone.") else schedule.rate
            decay = schedule.weight_decay if parameter.ndim > 1 else 0.0
            groups.setdefault((rate, decay), []).append(parameter)
    return [
        {"params": parameters, "lr": rate, "weight_decay": decay}
        for (rate, decay), parameters in groups.items()
    ]


class _Best:
    """The network's state at its best validation score so far."""

    def __init__(self, network: nn.Module, validation: Validation) -> None:
        self.network, self.validation = network, validation
        self.state = network.state_dict()
        self.score, self.misses = -math.inf, 0

    def is_past(self, step: int, last: bool) -> bool:
        """Score the network where that is due, and say whether patience has run out."""
        if step % self.validation.every and not last:
            return False
        self.network.eval()
        with torch.no_grad():
            score = self.validation.score()
        self.network.train()
        self.misses += 1
        if score > self.score:
            self.state, self.score, self.misses = deepcopy(self.network.state_dict()), score, 0
        return self.misses == self.validation.patience


class _Gradients:
    """A batch's gradients in mixed precision, summed from as many parts as memory demands."""

    def __init__(
        self, network: nn.Module, device: torch.device, batch: int, progress: Progress
    ) -> None:
        self.network, self.device, self.progress = network, device, progress
        self.batch = self.at_once = batch
        self.half = half_precision(device)
        self.scaler = torch.GradScaler(device.type, enabled=self.half is torch.float16)

    def compute(self, loss: Loss, step: int) -> Tensor:
        while True:
            self.network.zero_grad()
            try:
                starts = range(0, self.batch, self.at_once)
                parts = [min(self.at_once, self.batch - start) for start in starts]
                return torch.stack([self._add(loss, step, part) for part in parts]).sum()
            except torch.OutOfMemoryError as error:
                if self.at_once == 1:
                    raise Refusal(
                        "The graphics card has no memory left for even one photo. "
                        "Close other programs that use it, or train on the CPU."
                    ) from error
            # Only past the handler does the error let go of the tensors in its traceback.
            torch.cuda.empty_cache()
            self.at_once //= 2
            self.progress.log(
                Message("Memory ran out. Going on with {count} photos at once.", count=self.at_once)
            )

    def apply(self, optimizer: torch.optim.Optimizer, clip: float | None) -> None:
        if clip:
            self.scaler.unscale_(optimizer)
            nn.utils.clip_grad_norm_(self.network.parameters(), clip)
        self.scaler.step(optimizer)
        self.scaler.update()

    def _add(self, loss: Loss, step: int, count: int) -> Tensor:
        with torch.autocast(self.device.type, self.half, enabled=self.half is not None):
            share = loss(step, count) * (count / self.batch)
        self.scaler.scale(share).backward()  # type: ignore[no-untyped-call]
        return share.detach()
