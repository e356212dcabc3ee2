"""Random changes to a whole batch at once, on its device."""

import math

import torch
from torch import Tensor


def spread(like: Tensor, reach: float, *shape: int) -> Tensor:
    """(B, *shape) uniform from -reach to reach."""
    return torch.empty(len(like), *shape, device=like.device).uniform_(-reach, reach)


def chance(like: Tensor, probability: float, *shape: int) -> Tensor:
    return torch.rand(len(like), *shape, device=like.device) < probability


def whole(count: int, device: str | torch.device) -> Tensor:
    """(count, 4) windows that each show all of a canvas."""
    return torch.tensor([0.0, 0, 1, 1], device=device).expand(count, 4)


def frames(windows: Tensor, zoom: float, shift: float, degrees: float) -> Tensor:
    """Move, stretch, turn and mirror (B, 4) centers and half sizes, into (B, 2, 3) affine maps."""
    center, half = windows.chunk(2, dim=1)
    center = center + half * spread(windows, shift, 2)
    half = half * (spread(windows, zoom, 1) + spread(windows, zoom / 2, 2)).exp()
    angle = spread(windows, math.radians(degrees))
    mirror = 1 - 2 * chance(windows, 0.5).float()
    turn = torch.stack([angle.cos() * mirror, -angle.sin(), angle.sin() * mirror, angle.cos()], 1)
    return torch.cat([half[:, :, None] * turn.view(-1, 2, 2), center[:, :, None]], dim=2)


def expose(photos: Tensor, reach: float) -> Tensor:
    """More or less light on (B, 3, H, W) photos. Hue and saturation stay as they are."""
    gain = spread(photos, reach, 1, 1, 1).exp()
    # A channel that clips alone would shift the hue, so a pixel stops at its brightest channel.
    return photos * torch.minimum(gain, 1 / photos.amax(dim=1, keepdim=True).clamp(min=1e-3))


def recolor(photos: Tensor) -> Tensor:
    """Another camera's white balance, saturation and tone curve. Never for a color target."""
    gray = photos.mean(dim=1, keepdim=True)
    photos = gray + (photos - gray) * spread(photos, 0.5, 1, 1, 1).exp()
    photos = (photos * spread(photos, 0.1, 3, 1, 1).exp()).clamp(1e-3, 1)
    return (photos.log() * spread(photos, 0.45, 1, 1, 1).exp()).exp()
