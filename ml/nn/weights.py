"""Public pretrained weights, by name: the only thing that Glossa ever downloads."""

import hashlib
import os
import shutil
import tempfile
from http.client import HTTPException
from pathlib import Path
from urllib.request import urlopen

from huggingface_hub import constants, get_hf_file_metadata, hf_hub_download, hf_hub_url
from huggingface_hub import try_to_load_from_cache as cached_file

from ml.messages import Refusal
from ml.progress import Progress, Silent

CONVNEXT = "timm/convnext_atto.d2_in1k"
DINO = "timm/vit_small_patch14_dinov2.lvd142m"
SAM = "facebook/sam2.1-hiera-tiny"
DENSENET_121 = "timm/densenet121.tv_in1k"
INCEPTION_V3 = "timm/inception_v3.tv_in1k"
RESNET_18 = "timm/resnet18.a1_in1k"
RESNET_50 = "timm/resnet50.a1_in1k"
RESNET_101 = "timm/resnet101.a1_in1k"
VGG_16 = "timm/vgg16.tv_in1k"
ALEXNET = "torchvision/alexnet"
PUBLIC = (CONVNEXT, DINO, SAM)
FOR_PAPERS = (RESNET_18, RESNET_50, VGG_16, DENSENET_121, INCEPTION_V3)
OPTIONAL = (RESNET_101, ALEXNET)
"""Also for the papers. Not every network reaches them, and every protocol can run without."""

FILE = "model.safetensors"
ALEXNET_URL = "https://download.pytorch.org/models/alexnet-owt-7be5be79.pth"
"""The hub has no AlexNet. The name of a torchvision file ends with the start of its SHA-256."""
PATIENCE_SECONDS = 8


class UnfitBackbone(Refusal):
    """A file that is to replace the public weights is damaged, or holds other layers."""


def weights_file(name: str) -> Path:
    """The file from the folder GLOSSA_WEIGHTS where that is set, and else from its publisher."""
    if not (folder := os.environ.get("GLOSSA_WEIGHTS")):
        return _download(name)
    if not (path := _place(Path(folder), name)).is_file():
        raise Refusal(
            "The pretrained weights {name} are not in GLOSSA_WEIGHTS ({folder}). On a machine "
            "with internet, run: {command}. Then copy that folder here.",
            name=name,
            folder=folder,
            command=_command(name),
        )
    return path


def fetch_weights(
    folder: Path, *, papers: bool = False, progress: Progress | None = None
) -> list[Path]:
    """Fill a folder that a machine with no internet can use as GLOSSA_WEIGHTS."""
    paths = []
    for name in PUBLIC + FOR_PAPERS + OPTIONAL if papers else PUBLIC:
        try:
            source = _download(name)
        except Refusal as refusal:
            if name not in OPTIONAL:
                raise
            (progress or Silent()).log(refusal.message)
            continue
        path = _place(folder, name)
        path.parent.mkdir(parents=True, exist_ok=True)
        paths.append(shutil.copyfile(source, path.with_suffix(".part")).replace(path))
    return paths


def identify(name: str, path: Path) -> str:
    """A name may come to mean other weights; the checksum cannot."""
    return f"{name} sha256:{_checksum(path)[:16]}"


def _checksum(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _place(folder: Path, name: str) -> Path:
    return folder / name / ("model.pth" if name == ALEXNET else FILE)


def _command(name: str) -> str:
    return "glossa weights FOLDER" + ("" if name in PUBLIC else " --papers")


def _download(name: str) -> Path:
    return _from_torchvision() if name == ALEXNET else _from_hub(name)


def _from_torchvision() -> Path:
    """`torch.hub` would do this too, but has no time limit where nobody answers."""
    if (path := _place(Path(constants.HF_ASSETS_CACHE, "glossa"), ALEXNET)).is_file():
        return path
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=path.parent) as scratch:
            part = Path(scratch, path.name)
            with urlopen(ALEXNET_URL, timeout=PATIENCE_SECONDS) as answer, part.open("wb") as file:
                shutil.copyfileobj(answer, file)
            if not _checksum(part).startswith(ALEXNET_URL.removesuffix(".pth").rpartition("-")[2]):
                raise OSError("wrong checksum")
            return part.replace(path)
    except (OSError, HTTPException) as error:
        raise Refusal(
            "The pretrained weights {name} could not be downloaded from {endpoint} ({cause}). "
            "On a machine that reaches it, run: {command}, copy that folder here, and set "
            "GLOSSA_WEIGHTS to it.",
            name=ALEXNET,
            endpoint=ALEXNET_URL,
            cause=str(error),
            command=_command(ALEXNET),
        ) from error


def _from_hub(name: str) -> Path:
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
            "Set HF_ENDPOINT to a mirror. Or, on a machine with internet, run: {command}, "
            "copy that folder here, and set GLOSSA_WEIGHTS to it.",
            name=name,
            endpoint=endpoint,
            cause=str(error).partition("\n")[0] or type(error).__name__,
            command=_command(name),
        ) from error
