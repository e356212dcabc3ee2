"""The network in torch: it embeds photos, and exports the part that answers prompts."""

import torch
from safetensors import SafetensorError
from safetensors.torch import load_file
from timm.data import IMAGENET_DEFAULT_MEAN, IMAGENET_DEFAULT_STD
from torch import Tensor, nn
from torchvision.transforms.v2 import functional
from transformers import Sam2Config, Sam2Model

from ml.clicks.embedding import GRID, LEVELS, SIDE, pack
from ml.dataset.samples import Pixels
from ml.messages import Refusal
from ml.nn.device import half_precision
from ml.nn.export import export
from ml.nn.weights import SAM, weights_file


class Sam:
    def __init__(self, device: str = "cpu") -> None:
        self._device = torch.device(device)
        self._model = _pretrained().to(self._device)

    def embed(self, pixels: Pixels) -> bytes:
        photo = functional.resize(torch.from_numpy(pixels).permute(2, 0, 1), [SIDE, SIDE])
        photo = functional.normalize(
            photo.to(self._device) / 255, IMAGENET_DEFAULT_MEAN, IMAGENET_DEFAULT_STD
        )
        half = half_precision(self._device)
        with torch.inference_mode(), torch.autocast(self._device.type, half, half is not None):
            levels = self._model.get_image_embeddings(photo[None])
        return pack([level[0].float().cpu().numpy() for level in levels])


def export_decoder() -> bytes:
    """The ONNX file that `ml.clicks.decoder.Decoder` runs."""
    inputs = {name: torch.zeros(shape) for name, shape in LEVELS.items()} | {
        "points": torch.zeros(3, 2),
        "labels": torch.zeros(3, dtype=torch.int64),
        "hint": torch.zeros(GRID, GRID),
    }
    count = {0: torch.export.Dim.DYNAMIC}
    free = {name: count if name in ("points", "labels") else None for name in inputs}
    return export(_Decoder(_pretrained()).eval(), inputs, ["logits", "scores"], free)


class _Decoder(nn.Module):
    def __init__(self, model: Sam2Model) -> None:
        super().__init__()
        self.model = model
        self.positions = nn.Buffer(model.get_image_wide_positional_embeddings())

    def forward(
        self,
        fine: Tensor,
        middle: Tensor,
        coarse: Tensor,
        points: Tensor,
        labels: Tensor,
        hint: Tensor,
    ) -> tuple[Tensor, Tensor]:
        """A hint of all zeros is none. See `Decoder.candidates` for the rest."""
        encode = self.model.prompt_encoder
        sparse, hinted = encode(points[None, None], labels[None, None], None, hint[None, None])
        dense = torch.where(hint.abs().sum() > 0, hinted, encode(None, None, None, None)[1])
        given = (coarse[None], self.positions, sparse, dense)
        # The exporter merges what the two calls share, which is all but their last step.
        one = self.model.mask_decoder(*given, False, [fine[None], middle[None]])
        three = self.model.mask_decoder(*given, True, [fine[None], middle[None]])
        logits, scores = (torch.cat([one[part][0, 0], three[part][0, 0]]) for part in (0, 1))
        return logits, scores


def _pretrained() -> Sam2Model:
    path = weights_file(SAM)
    # The defaults are those of the tiny network.
    config = Sam2Config(mask_decoder_config={"dynamic_multimask_via_stability": False})
    with torch.device("meta"):
        model = Sam2Model(config)
    try:
        # The file also holds the parts that follow an object through a video.
        stored = load_file(path)
        model.load_state_dict({name: stored[name] for name in model.state_dict()}, assign=True)
    except (KeyError, RuntimeError, SafetensorError) as error:
        raise Refusal(
            "{file} holds no weights for {name}. Delete it, and fetch it again.",
            file=str(path),
            name=SAM,
        ) from error
    model.train(False).requires_grad_(False)
    return model
