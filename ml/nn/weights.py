"""Public pretrained weights, by name: the only thing that Glossa ever downloads."""

import hashlib
import os
import shutil
from pathlib import Path

from huggingface_hub import constants, get_hf_file_metadata, hf_hub_download, hf_hub_url
from huggingface_hub import try_to_load_from_cache as cached_file

from ml.messages import Refusal

CONVNEXT = "timm/convnext_atto.d2_in1k"
DINO = "timm/vit_small_patch14_dinov2.lvd142m"
SAM = "facebook/sam2.1-hiera-tiny"
DENSENET_121 = "timm/densenet121.tv_in1k"
INCEPTION_V3 = "timm/inception_v3.tv_in1k"
RESNET_18 = "timm/resnet18.a1_in1k"
RESNET_50 = "timm/resnet50.a1_in1k"
RESNET_101 = "timm/resnet101.a1_in1k"
VGG_16 = "timm/vgg16.tv_in1k"
PUBLIC = (CONVNEXT, DINO, SAM)

FILE = "model.safetensors"
PATIENCE_SECONDS = 8


def weights_file(name: str) -> Path:
    """The file from the folder GLOSSA_WEIGHTS where that is set, and else from Hugging Face."""
    if not (folder := os.environ.get("GLOSSA_WEIGHTS")):
        return _download(name)
    if not (path := Path(folder, name, FILE)).is_file():
        raise Refusal(
            "The pretrained weights {name} are not in GLOSSA_WEIGHTS ({folder}). On a machine "
            "with internet, run: glossa weights FOLDER. Then copy that folder here.",
            name=name,
            folder=folder,
        )
    return path


def fetch_weights(folder: Path) -> list[Path]:
    """Fill a folder that a machine with no internet can use as GLOSSA_WEIGHTS."""
    paths = [folder / name / FILE for name in PUBLIC]
    for name, path in zip(PUBLIC, paths, strict=True):
        source = _download(name)
        path.parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(source, path.with_suffix(".part")).replace(path)
    return paths


def identify(name: str, path: Path) -> str:
    """A name may come to mean other weights; the checksum cannot."""
    with path.open("rb") as file:
        return f"{name} sha256:{hashlib.file_digest(file, 'sha256').hexdigest()[:16]}"


def _download(name: str) -> Path:
    if isinstance(cached := cached_file(name, FILE), str):
        return Path(cached)
    if mirror := os.environ.get("HF_ENDPOINT", "").rstrip("/"):
        # Xet transfers go to Hugging Face's own servers, past the mirror.
        constants.HF_HUB_DISABLE_XET = True
    endpoint = mirror or constants.ENDPOINT
    try:
        # The download itself retries for minutes when nobody answers.
        get_hf_file_metadata(
            hf_hub_url(name, FILE, endpoint=endpoint), timeout=PATIENCE_SECONDS, endpoint=endpoint
        )
        return Path(hf_hub_download(name, FILE, endpoint=endpoint))
    except Exception as error:
        # The errors come from the hub's HTTP client, which differs between its versions.
        raise Refusal(
            "The pretrained weights {name} could not be downloaded from {endpoint} ({cause}). "
            "Set HF_ENDPOINT to a mirror. Or, on a machine with internet, run: glossa weights "
            "FOLDER, copy that folder here, and set GLOSSA_WEIGHTS to it.",
            name=name,
            endpoint=endpoint,
            cause=str(error).partition("\n")[0] or type(error).__name__,
        ) from error
