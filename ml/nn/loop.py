"""The one training loop."""

import math
from collections.abc import Callable
from copy import deepcopy
from dataclasses import dataclass

import torch
from torch import Tensor, nn

from ml import resuming
from ml.messages import Diverged, Message, Refusal
from ml.nn.checkpoints import Checkpoints, State, learned, random_state, set_random_state
from ml.nn.device import half_precision
from ml.nn.draws import Dealer, noting_dealers
from ml.nn.schedule import Method, Schedule
from ml.progress import Progress, Watch

REPORT_EVERY = 10

Loss = Callable[[int, int], Tensor]
"""Given the step and a number of photos, draws that many and returns their mean loss."""


@dataclass(frozen=True, slots=True)
class Validation:
    """Keeps the state with the highest `score`, which is asked for `every` so many steps.

    Training stops once `patience` scores in a row were no better. A score may come paired with a
    loss, which `watch` is told.
    """

    score: Callable[[], float | tuple[float, float]]
    every: int
    patience: int | None = None
    watch: Watch | None = None


def optimize(
    network: nn.Module,
    loss: Loss,
    schedule: Schedule,
    progress: Progress,
    *,
    validation: Validation | None = None,
    watch: Watch | None = None,
) -> list[float]:
    """Train in place, on the network's device. Returns the mean loss of every few steps.

    Inside `ml.resuming.resumable` it writes checkpoints, and goes on from the last.
    """
    resumption = resuming.current.get()
    checkpoints = Checkpoints(resumption, network, schedule) if resumption else None
    torch.backends.cudnn.benchmark = True
    network.to(memory_format=torch.channels_last).train()
    training = _Training(network, loss, schedule, progress, validation, watch)
    if checkpoints and (state := checkpoints.last(progress)):
        training.restore(state)
    while not training.finished:
        training.take_step()
        if checkpoints:
            checkpoints.offer(training.state, finished=training.finished)
        training.report()
    network.to(memory_format=torch.contiguous_format).eval()
    return training.curve


class _Training:
    """All that moves while a network trains."""

    def __init__(
        self,
        network: nn.Module,
        loss: Loss,
        schedule: Schedule,
        progress: Progress,
        validation: Validation | None,
        watch: Watch | None,
    ) -> None:
        self.network, self.loss, self.schedule = network, loss, schedule
        self.progress, self.watch = progress, watch
        self.device = next(network.parameters()).device
        self.optimizer = _optimizer(network, schedule)
        self.rates = [group["lr"] for group in self.optimizer.param_groups]
        self.gradients = _Gradients(network, self.device, schedule.batch, progress)
        self.best = _Best(network, validation) if validation else None
        self.step, self.finished = 0, schedule.steps == 0
        self.curve: list[float] = []
        self.recent: list[Tensor] = []
        self.dealers: list[Dealer] = []

    def take_step(self) -> None:
        pace = self.schedule.pace.at(self.step / self.schedule.steps)
        for group, rate in zip(self.optimizer.param_groups, self.rates, strict=True):
            group["lr"] = rate * pace
        self.recent.append(self._learn_from_a_batch())
        self.gradients.apply(self.optimizer, self.schedule.clip)
        self.step += 1
        last = self.step == self.schedule.steps
        # Reading a loss makes a graphics card wait, so it is not done at every step.
        if len(self.recent) == REPORT_EVERY or last:
            self._extend_curve(torch.stack(self.recent).mean().item())
            self.recent.clear()
        self.finished = bool(self.best and self.best.is_past(self.step, last)) or last
        if self.finished and self.best:
            self.network.load_state_dict(self.best.state, strict=False)

    def report(self) -> None:
        if not self.recent:
            step, steps = self.step, self.schedule.steps
            told = Message("Training: step {step} of {steps}", step=step, steps=steps)
            self.progress.advance(step / steps, told)

    def state(self) -> State:
        going_on = not self.finished
        return {
            "step": self.step,
            "finished": self.finished,
            "network": learned(self.network),
            "curve": self.curve,
            "recent": self.recent,
            "random": random_state(self.device),
            "dealers": [dealer.left for dealer in self.dealers],
            "checked": self.best.losses if self.best else [],
            "best": going_on and self.best and (self.best.state, self.best.score, self.best.misses),
            "optimizer": going_on and self.optimizer.state_dict(),
            "scaler": self.gradients.scaler.state_dict(),
        }

    def restore(self, state: State) -> None:
        # One batch shows who deals for this loss. All else that it moves is set below.
        self._learn_from_a_batch()
        for dealer, left in zip(self.dealers, state["dealers"], strict=True):
            dealer.left = left.to(dealer.left.device)
        self.network.load_state_dict(state["network"], strict=False)
        set_random_state(state["random"], self.device)
        self.step, self.finished = state["step"], state["finished"]
        self.recent = [loss.to(self.device) for loss in state["recent"]]
        for loss in state["curve"]:
            self._extend_curve(loss)
        if self.best:
            for step, loss in state["checked"]:
                self.best.note(step, loss)
        if self.finished:
            return
        self.optimizer.load_state_dict(state["optimizer"])
        if state["scaler"]:
            self.gradients.scaler.load_state_dict(state["scaler"])
        if self.best:
            self.best.state, self.best.score, self.best.misses = state["best"]
        self.progress.log(Message("Going on from the last checkpoint."))

    def _learn_from_a_batch(self) -> Tensor:
        with noting_dealers() as dealers:
            loss = self.gradients.compute(self.loss, self.step)
        if self.step == 0:
            self.dealers = dealers
        return loss

    def _extend_curve(self, loss: float) -> None:
        self.curve.append(loss)
        step = min(REPORT_EVERY * len(self.curve), self.schedule.steps)
        if not math.isfinite(loss):
            raise Diverged(
                "Training diverged at step {step}. Train again with another seed.", step=step
            )
        if self.watch:
            self.watch(step, loss)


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
        self.state: dict[str, Tensor] = {}
        self.losses: list[tuple[int, float]] = []
        self.score, self.misses = -math.inf, 0

    def is_past(self, step: int, last: bool) -> bool:
        """Score the network where that is due, and say whether patience has run out."""
        if step % self.validation.every and not last:
            return False
        self.network.eval()
        with torch.no_grad():
            score = self.validation.score()
        self.network.train()
        if isinstance(score, tuple):
            score, loss = score
            self.note(step, loss)
        self.misses += 1
        if score > self.score:
            self.state, self.score, self.misses = deepcopy(learned(self.network)), float(score), 0
        return self.misses == self.validation.patience

    def note(self, step: int, loss: float) -> None:
        self.losses.append((step, loss))
        if self.validation.watch and math.isfinite(loss):
            self.validation.watch(step, loss)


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
