"""Turn a torch network into an ONNX file."""

import logging
import warnings

import torch
from torch import nn


def to_onnx(network: nn.Module, side: int, outputs: list[str], *, any_size: bool = False) -> bytes:
    """The input "photos" is (1, 3, side, side) sRGB from 0 to 1; any multiple of 32 if asked."""
    network.cpu().eval()
    free = torch.export.Dim.DYNAMIC
    logging.getLogger("torch.onnx").setLevel(logging.ERROR)
    with warnings.catch_warnings(action="ignore", category=FutureWarning):
        program = torch.onnx.export(
            network,
            (torch.zeros(1, 3, side, side),),
            input_names=["photos"],
            output_names=outputs,
            dynamic_shapes=[{2: free, 3: free}] if any_size else None,
            verbose=False,
        )
    assert program is not None
    model = program.model_proto
    # The exporter notes source paths of this machine on every node.
    for node in model.graph.node:
        node.ClearField("metadata_props")
    content: bytes = model.SerializeToString()
    return content
