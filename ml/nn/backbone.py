"""Pretrained networks from timm, without their classifiers."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import timm
import torch
from safetensors import SafetensorError
from safetensors.torch import load_file
from torch import Tensor, nn

from ml.messages import Refusal
from ml.nn.weights import CONVNEXT, UnfitBackbone, identify, weights_file


class Standardize(nn.Module):
    """The first layer of a network with public weights: it scales photos as theirs were."""

    def __init__(self, mean: Sequence[float], deviation: Sequence[float]) -> None:
        super().__init__()
        self.mean = nn.Buffer(torch.tensor(mean).view(3, 1, 1), persistent=False)
        self.deviation = nn.Buffer(torch.tensor(deviation).view(3, 1, 1), persistent=False)

    def forward(self, photos: Tensor) -> Tensor:
        return (photos - self.mean) / self.deviation


class Backbone(nn.Module):
    """`name` is a Hugging Face name such as "timm/resnet18.a1_in1k"."""

    body: Any

    def __init__(self, name: str, file: Path | None = None, **options: Any) -> None:
        """Start from `file`, which holds the state of `body`, or else from the public weights."""
        super().__init__()
        path = file or weights_file(name)
        try:
            self.body = timm.create_model(
                name.removeprefix("timm/"),
                pretrained=file is None,
                pretrained_cfg_overlay={"file": str(path)},
                num_classes=0,
                **options,
            )
            if file:
                # timm would leave at random any layer that the file has under another name.
                self.body.load_state_dict(load_file(file))
        except (OSError, RuntimeError, SafetensorError) as error:
            if file:
                raise UnfitBackbone(
                    "{file} holds no weights for {name}. Pretrain again.", file=str(file), name=name
                ) from error
            raise Refusal(
                "{file} holds no weights for {name}. Delete it, and fetch it again.",
                file=str(path),
                name=name,
            ) from error
        self.weights = identify(file.name if file else name, path)
        config = self.body.pretrained_cfg
        self.standardized = Standardize(config["mean"], config["std"])

    def forward(self, photos: Tensor) -> list[Tensor]:
        """(B, 3, H, W) sRGB from 0 to 1, to each stage's (B, C, H / stride, W / stride)."""
        stages: list[Tensor] = self.body.forward_intermediates(
            self.standardized(photos), intermediates_only=True
        )
        return stages


def convnext_to_tune(file: Path | None) -> Backbone:
    """The default recipes' backbone, with what is not worth training frozen."""
    backbone = Backbone(CONVNEXT, file)
    # The gradients of the 7x7 filters alone are a third of a training step on a CPU.
    for name, parameter in backbone.named_parameters():
        parameter.requires_grad = "conv_dw" not in name and "body.head" not in name
    return backbone
