"""The papers' networks with random weights: right on a device, able to learn there, how fast?"""

import os
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from copy import deepcopy
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any
from unittest.mock import patch

import timm
import torch
from safetensors.torch import save_file
from torch import Tensor, nn
from torch.nn import functional

from ml.nn import weights
from ml.nn.color_network import ColorNetwork, Trunk
from ml.nn.loop import optimize
from ml.nn.schedule import Method, Schedule
from ml.nn.segmenter import mask_loss
from ml.nn.ssd import Ssd, multibox_loss
from ml.nn.tonguenet import TongueNet
from ml.progress import Silent
from ml.protocols.color_cnn.grid import NETWORKS
from ml.protocols.segmentation.networks import CONTENDERS

CLASSES = 3
WARM_UP = 3
MOST_ERROR = 0.01


@dataclass(frozen=True)
class Trial:
    """`loss` takes the network and a batch of photos, from which it also makes up their labels."""

    name: str
    build: Callable[[], nn.Module]
    loss: Callable[[Any, Tensor], Tensor]
    batch: int
    width: int
    height: int


def trials() -> Iterator[Trial]:
    """Each at its paper's batch and picture size."""
    for each in CONTENDERS:
        yield Trial(each.name, partial(each.build, weights.RESNET_101), _outline, 8, 512, 384)
    for stock in NETWORKS:
        build = partial(_color_network, stock.weights)
        yield Trial(f"{stock.name} with center loss", build, _classify_centered, 32, 224, 224)
    yield Trial("SSD300", partial(Ssd, 300, pretrained=False), _detect, 50, 300, 300)
    for blocks in (7, 8):
        build = partial(TongueNet, CLASSES, 300, blocks, 0.2)
        yield Trial(f"TongueNet, {blocks} blocks", build, _classify, 60, 300, 300)
    build = partial(timm.create_model, "inception_v3", num_classes=CLASSES)
    yield Trial("InceptionV3", build, _classify, 60, 300, 300)


def check_all(device: str, steps: int) -> list[str]:
    """Print a line for each network, and give the names of those that fail."""
    with _random_weights():
        return [trial.name for trial in trials() if not check(trial, device, steps)]


def check(trial: Trial, device: str, steps: int) -> bool:
    torch.manual_seed(0)
    network = trial.build().to(device)
    blotches = torch.rand(trial.batch, 3, 4, 4, device=device)
    photos = functional.interpolate(blotches, (trial.height, trial.width), mode="bilinear")
    photos = photos.contiguous(memory_format=torch.channels_last)
    losses: list[Tensor] = []

    def loss(step: int, count: int) -> Tensor:
        value = trial.loss(network, photos[:count])
        losses.append(value.detach())
        return value

    def seconds(count: int) -> float:
        start = time.perf_counter()
        optimize(network, loss, Schedule(count, trial.batch, 3e-4, 3e-4, 0, Method.ADAM), Silent())
        return time.perf_counter() - start

    seconds(WARM_UP)
    speed = steps * trial.batch / seconds(steps)
    # Dropout makes any one step's loss a matter of luck.
    first, last = losses[0].item(), torch.stack(losses[-5:]).mean().item()
    error = _error(network, photos[:2])
    print(
        f"{trial.name}: {speed:.0f} photos per second; loss from {first:.3f} to {last:.3f}; "
        f"off the CPU's output by {error:.1e}"
    )
    return last < first and error < MOST_ERROR


def _error(network: nn.Module, photos: Tensor) -> float:
    """The relative distance between the outputs on the device and on the CPU, both in 32 bits."""
    with torch.no_grad(), torch.backends.cudnn.flags(enabled=True, allow_tf32=False):
        there, here = _first(network(photos)), _first(deepcopy(network).cpu()(photos.cpu()))
    return float((there.cpu() - here).norm() / here.norm())


@contextmanager
def _random_weights() -> Iterator[None]:
    """A machine with a graphics card often has no internet."""
    with tempfile.TemporaryDirectory() as folder, patch.dict(os.environ, GLOSSA_WEIGHTS=folder):
        for name in (weights.RESNET_18, weights.RESNET_101, weights.VGG_16, weights.DENSENET_121):
            path = Path(folder, name, weights.FILE)
            path.parent.mkdir(parents=True)
            save_file(timm.create_model(name.removeprefix("timm/")).state_dict(), path)
        yield


def _color_network(name: str) -> nn.Module:
    return ColorNetwork(Trunk(name, frozen=False), CLASSES)


def _first(output: Tensor | tuple[Tensor, Tensor]) -> Tensor:
    return output if isinstance(output, Tensor) else output[0]


def _strongest_channel(photos: Tensor) -> Tensor:
    return photos.mean(dim=(2, 3)).argmax(dim=1)


def _outline(network: nn.Module, photos: Tensor) -> Tensor:
    return mask_loss(network(photos).float(), (photos[:, :1] > 0.5).float())


def _classify(network: nn.Module, photos: Tensor) -> Tensor:
    return functional.cross_entropy(_first(network(photos)).float(), _strongest_channel(photos))


def _classify_centered(network: ColorNetwork, photos: Tensor) -> Tensor:
    logits, features = network(photos)
    return network.loss(logits, features, _strongest_channel(photos), 0.01)


def _detect(network: Ssd, photos: Tensor) -> Tensor:
    boxes = torch.tensor([0.1, 0, 0.3, 0.4], device=photos.device).expand(len(photos), 1, 4)
    logits, offsets = network(photos)
    return multibox_loss(logits, offsets, network.anchors, boxes)
