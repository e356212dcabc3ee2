"""Pretrained networks from timm, without their classifiers."""

from pathlib import Path
from typing import Any

import timm
import torch
from safetensors import SafetensorError
from torch import Tensor, nn

from ml.messages import Refusal
from ml.nn.weights import identify, weights_file


class Backbone(nn.Module):
    """`name` is a Hugging Face name such as "timm/resnet18.a1_in1k"."""

    body: Any
    mean: Tensor
    deviation: Tensor

    def __init__(self, name: str, file: Path | None = None, **options: Any) -> None:
        """Start from `file`, which holds the state of `body`, or else from the public weights."""
        super().__init__()
        path = file or weights_file(name)
        try:
            self.body = timm.create_model(
                name.removeprefix("timm/"),
                pretrained=True,
                pretrained_cfg_overlay={"file": str(path)},
                num_classes=0,
                **options,
            )
        except (OSError, RuntimeError, SafetensorError) as error:
            raise Refusal(
                "{file} holds no weights for {name}. Delete it, and fetch or pretrain it again.",
                file=str(path),
                name=name,
            ) from error
        self.weights = identify(file.name if file else name, path)
        for buffer, key in (("mean", "mean"), ("deviation", "std")):
            channels = torch.tensor(self.body.pretrained_cfg[key]).view(1, 3, 1, 1)
            self.register_buffer(buffer, channels, persistent=False)

    def forward(self, photos: Tensor) -> list[Tensor]:
        """(B, 3, H, W) sRGB from 0 to 1, to each stage's (B, C, H / stride, W / stride)."""
        stages: list[Tensor] = self.body.forward_intermediates(
            self.standardized(photos), intermediates_only=True
        )
        return stages

    def standardized(self, photos: Tensor) -> Tensor:
        return (photos - self.mean) / self.deviation
