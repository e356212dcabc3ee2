"""A training's state as a file, from which it goes on as if it had never stopped."""

import hashlib
import pickle
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import torch
from torch import Tensor, nn

from ml.messages import Message
from ml.nn.schedule import Schedule
from ml.progress import Progress
from ml.resuming import Resumption

FORMAT = 1

State = dict[str, Any]


class Checkpoints:
    """Those of one network. Make it before the first step, since the first weights name it."""

    def __init__(self, resumption: Resumption, network: nn.Module, schedule: Schedule) -> None:
        self._resumption, self._keeper = resumption, resumption.keeper
        resumption.networks += 1
        digest = hashlib.sha256(repr((FORMAT, resumption.networks, schedule)).encode())
        for tensor in network.state_dict().values():
            digest.update(tensor.cpu().reshape(-1).view(torch.uint8).numpy().data)
        self._name = digest.hexdigest()
        self._began = time.process_time()

    def last(self, progress: Progress) -> State | None:
        if (file := self._keeper.fetch(self._name)) is None:
            return None
        try:
            state: State = torch.load(file, map_location="cpu", weights_only=True)
        except (RuntimeError, OSError, EOFError, pickle.UnpicklingError):
            progress.log(Message("The checkpoint is damaged, so training starts over."))
            return None
        self._began -= state["seconds"]
        self._resumption.seconds_spared += state["seconds"]
        return state

    def offer(self, state: Callable[[], State], *, finished: bool) -> None:
        def write(path: Path) -> None:
            # Given a path, PyTorch would not say that the disk is full.
            with path.open("wb") as file:
                torch.save(state() | {"seconds": time.process_time() - self._began}, file)

        if self._keeper.is_due(finished=finished):
            self._keeper.keep(self._name, write)


def learned(network: nn.Module) -> dict[str, Tensor]:
    """All that training changes. Frozen weights can be most of a network."""
    weights = network.named_parameters(remove_duplicate=False)
    frozen = {name for name, weight in weights if not weight.requires_grad}
    return {name: value for name, value in network.state_dict().items() if name not in frozen}


def random_state(device: torch.device) -> State:
    on_card = torch.cuda.get_rng_state(device) if device.type == "cuda" else None
    return {"cpu": torch.get_rng_state(), "card": on_card}


def set_random_state(state: State, device: torch.device) -> None:
    torch.set_rng_state(state["cpu"])
    if device.type == "cuda" and state["card"] is not None:
        torch.cuda.set_rng_state(state["card"], device)
