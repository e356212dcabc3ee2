"""Turn a torch network into an ONNX file."""

import logging
import warnings
from collections.abc import Mapping
from typing import Any

import torch
from torch import Tensor, nn


def to_onnx(network: nn.Module, side: int, outputs: list[str], *, any_size: bool = False) -> bytes:
    """The input "photos" is (1, 3, side, side) sRGB from 0 to 1; any multiple of 32 if asked."""
    free = torch.export.Dim.DYNAMIC
    shapes = [{2: free, 3: free}] if any_size else None
    return export(network, {"photos": torch.zeros(1, 3, side, side)}, outputs, shapes)


def export(
    network: nn.Module, inputs: Mapping[str, Tensor], outputs: list[str], dynamic_shapes: Any = None
) -> bytes:
    """`inputs` are examples, by name, in the order of the network's arguments."""
    network.cpu().eval()
    logging.getLogger("torch.onnx").setLevel(logging.ERROR)
    with warnings.catch_warnings(action="ignore", category=FutureWarning):
        program = torch.onnx.export(
            network,
            tuple(inputs.values()),
            input_names=list(inputs),
            output_names=outputs,
            dynamic_shapes=dynamic_shapes,
            verbose=False,
        )
    assert program is not None
    model = program.model_proto
    # The exporter notes source paths of this machine on every node.
    for node in model.graph.node:
        node.ClearField("metadata_props")
    content: bytes = model.SerializeToString()
    return content
