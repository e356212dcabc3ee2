"""What it takes to run a network on one picture."""

from dataclasses import dataclass

import torch
from torch import Tensor, nn
from torch.utils.flop_counter import FlopCounterMode

from ml.nn.windows import Size, sides

BYTES_PER_NUMBER = 4


@dataclass(frozen=True, slots=True)
class Cost:
    """`flops` counts a multiplication and its addition as two, in convolutions and dense layers.

    `memory` is the bytes of the parameters and of those layers' outputs, as 32-bit numbers.
    """

    parameters: int
    flops: int
    memory: int


def measure(network: nn.Module, size: Size) -> Cost:
    width, height = sides(size)
    sizes: list[int] = []

    def note(layer: nn.Module, inputs: object, output: Tensor) -> None:
        sizes.append(output.numel())

    layers = [each for each in network.modules() if isinstance(each, nn.Conv2d | nn.Linear)]
    hooks = [layer.register_forward_hook(note) for layer in layers]
    picture = torch.zeros(1, 3, height, width, device=next(network.parameters()).device)
    with torch.no_grad(), FlopCounterMode(display=False) as counter:
        network.eval()(picture)
    for hook in hooks:
        hook.remove()
    parameters = sum(each.numel() for each in network.parameters())
    return Cost(parameters, counter.get_total_flops(), BYTES_PER_NUMBER * (parameters + sum(sizes)))
