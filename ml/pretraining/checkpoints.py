"""A run's state in one file, from which it goes on as if it had never stopped."""

import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import torch
from safetensors import SafetensorError, safe_open
from safetensors.torch import load_file, save_file
from torch import nn

from ml.messages import Message
from ml.progress import Progress

SECONDS_BETWEEN = 60.0
MOMENTS = ("exp_avg", "exp_avg_sq")


@dataclass(frozen=True, slots=True)
class Keeper:
    """`file` is read if it is there, and written every minute. `saved` is told each time."""

    file: Path
    saved: Callable[[Path], None] = lambda file: None


class CheckpointFile:
    """`run` is text that differs between any two runs that would give different results."""

    def __init__(self, keeper: Keeper, run: str, network: nn.Module, progress: Progress) -> None:
        self._keeper, self._run, self._network, self._progress = keeper, run, network, progress
        self._written_at = time.monotonic()

    def restore(self, optimizer: torch.optim.Optimizer) -> list[float]:
        if not self._keeper.file.exists():
            return []
        if not self._is_of_this_run():
            self._progress.log(
                Message("The checkpoint is damaged or of another run, so pretraining starts over.")
            )
            return []
        stored = load_file(self._keeper.file)
        self._network.load_state_dict({name: stored[name] for name in self._network.state_dict()})
        for name, parameter in self._network.named_parameters():
            if (step := stored.get(f"{name}/step")) is not None:
                # The fused optimizer takes it for granted that moments lie in memory as weights do.
                optimizer.state[parameter] = {"step": step.to(parameter.device)} | {
                    key: torch.empty_like(parameter).copy_(stored[f"{name}/{key}"])
                    for key in MOMENTS
                }
        self._progress.log(Message("Going on from the last checkpoint."))
        curve: list[float] = stored["curve"].tolist()
        return curve

    def offer(self, optimizer: torch.optim.Optimizer, curve: list[float]) -> None:
        if time.monotonic() - self._written_at < SECONDS_BETWEEN:
            return
        state = self._network.state_dict() | {"curve": torch.tensor(curve)}
        for name, parameter in self._network.named_parameters():
            state |= {f"{name}/{k}": v for k, v in optimizer.state.get(parameter, {}).items()}
        part = self._keeper.file.with_suffix(".part")
        save_file({k: v.contiguous() for k, v in state.items()}, part, {"run": self._run})
        self._keeper.saved(part.replace(self._keeper.file))
        self._written_at = time.monotonic()

    def _is_of_this_run(self) -> bool:
        try:
            with safe_open(self._keeper.file, "pt") as file:
                return bool(file.metadata() == {"run": self._run})
        except SafetensorError:
            return False
