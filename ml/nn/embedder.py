"""A frozen network that describes each patch of a photo."""

import logging
import tempfile
from pathlib import Path

import torch
from onnxruntime.quantization import quantize_dynamic
from torch import Tensor, nn

from ml.nn.backbone import Backbone
from ml.nn.export import to_onnx
from ml.nn.weights import CONVNEXT, DINO


class Embedder(nn.Module):
    def __init__(self, backbone: Backbone) -> None:
        super().__init__()
        self.backbone = backbone

    def forward(self, photos: Tensor) -> Tensor:
        """(B, 3, H, W) sRGB from 0 to 1, to (B, 1 + patches, C): the whole, then row by row."""
        features: Tensor = self.backbone.body.forward_features(self.backbone.standardized(photos))
        if features.ndim == 3:
            return features
        patches = features.flatten(2).mT
        return torch.cat([patches.mean(dim=1, keepdim=True), patches], dim=1)


def export_embedder(side: int, backbone: Path | None) -> tuple[bytes, str]:
    """DINOv2, or the ConvNeXt in `backbone`, as ONNX; and which weights those are.

    8-bit weights make DINOv2 a quarter of the size and twice as fast.
    """
    network = Backbone(CONVNEXT, backbone) if backbone else Backbone(DINO, img_size=side)
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "embedder.onnx")
        path.write_bytes(to_onnx(Embedder(network), side, ["features"]))
        # The quantizer advises, on the root logger, a step that the exporter has already taken.
        logging.disable(logging.WARNING)
        try:
            # Sums of full 8-bit products overflow on CPUs without VNNI.
            quantize_dynamic(path, path, ["MatMul"], per_channel=True, reduce_range=True)
        finally:
            logging.disable(logging.NOTSET)
        return path.read_bytes(), network.weights
