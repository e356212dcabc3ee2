"""The one training loop."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Protocol

import torch
from torch import Tensor, nn

from ml.messages import Message, Refusal
from ml.nn.device import half_precision
from ml.progress import Progress

REPORT_EVERY = 10
WARM_UP = 0.05

Loss = Callable[[int, int], Tensor]
"""Given the step and a number of photos, draws that many and returns their mean loss."""


class Diverged(Refusal):
    """The loss is no longer a number."""


@dataclass(frozen=True, slots=True)
class Schedule:
    """Counted in steps, never in seconds, so that a seed gives one model on a busy machine too.

    Parameters under `network.backbone` learn at `backbone_rate`, and the others at `rate`.
    """

    steps: int
    batch: int
    rate: float
    backbone_rate: float
    weight_decay: float = 0.02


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
) -> list[float]:
    """Train in place, on the network's device. Returns the mean loss of every few steps."""
    device = next(network.parameters()).device
    torch.backends.cudnn.benchmark = True
    network.to(memory_format=torch.channels_last).train()
    optimizer = torch.optim.AdamW(_groups(network, schedule), betas=(0.9, 0.98), fused=True)
    curve = checkpoints.restore(optimizer) if checkpoints else []
    first = len(curve) * REPORT_EVERY
    rates = torch.optim.lr_scheduler.LambdaLR(
        optimizer, lambda step: _rate((first + step) / schedule.steps)
    )
    gradients = _Gradients(network, device, schedule.batch, progress)
    recent: list[Tensor] = []
    for step in range(first, schedule.steps):
        recent.append(gradients.compute(loss, step))
        gradients.apply(optimizer)
        rates.step()
        # Reading a loss makes a graphics card wait, so it is not done at every step.
        if len(recent) == REPORT_EVERY or step + 1 == schedule.steps:
            curve.append(torch.stack(recent).mean().item())
            recent.clear()
            if not math.isfinite(curve[-1]):
                raise Diverged(
                    "Training diverged at step {step}. Train again with another seed.",
                    step=step + 1,
                )
            if checkpoints:
                checkpoints.offer(optimizer, curve)
            progress.advance(
                (step + 1) / schedule.steps,
                Message("Training: step {step} of {steps}", step=step + 1, steps=schedule.steps),
            )
    network.to(memory_format=torch.contiguous_format).eval()
    return curve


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


def _rate(done: float) -> float:
    return min((done + 0.005) / WARM_UP, (1 - done) / (1 - WARM_UP))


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

    def apply(self, optimizer: torch.optim.Optimizer) -> None:
        self.scaler.unscale_(optimizer)
        nn.utils.clip_grad_norm_(self.network.parameters(), 1.0)
        self.scaler.step(optimizer)
        self.scaler.update()

    def _add(self, loss: Loss, step: int, count: int) -> Tensor:
        with torch.autocast(self.device.type, self.half, enabled=self.half is not None):
            share = loss(step, count) * (count / self.batch)
        self.scaler.scale(share).backward()  # type: ignore[no-untyped-call]
        return share.detach()
