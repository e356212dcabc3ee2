"""Where to compute, and in what precision."""

import platform
import shutil

import torch

from ml.messages import Message, Refusal
from ml.progress import Progress


def choose_device(requested: str, progress: Progress) -> str:
    """Turn "auto", "cpu", "cuda" or "cuda:N" into a device that works."""
    if requested == "cpu":
        return requested
    if requested == "auto":
        if not torch.cuda.is_available() and not shutil.which("nvidia-smi"):
            return "cpu"
        if problem := _problem_with("cuda:0"):
            progress.log(Message("Training runs on the CPU. {problem}", problem=problem))
            return "cpu"
        return "cuda:0"
    kind, _, index = requested.partition(":")
    if kind != "cuda" or not (index or "0").isdecimal():
        raise Refusal('"{device}" is not a device. Use auto, cpu or cuda:N.', device=requested)
    if problem := _problem_with(requested):
        raise Refusal("{device} cannot be used. {problem}", device=requested, problem=problem)
    return requested


def _problem_with(card: str) -> Message | None:
    if not torch.backends.cuda.is_built():  # type: ignore[no-untyped-call]
        return Message(
            "This PyTorch was built without CUDA, so it cannot use a graphics card. "
            "Install a CUDA build from pytorch.org."
        )
    try:
        # A card that is too old or too new for this build shows only when a kernel runs.
        torch.ones(1, device=card).add(1).item()
    except RuntimeError as error:
        return Message(
            "PyTorch {version} cannot run on the graphics card: {cause} Update the NVIDIA driver, "
            "or install the build for your card from pytorch.org.",
            version=str(torch.__version__),
            cause=str(error).splitlines()[0],
        )
    return None


def describe_device(device: str) -> str:
    if device == "cpu":
        return f"cpu ({platform.machine()}, {torch.get_num_threads()} threads)"
    return f"{device} ({torch.cuda.get_device_name(device)})"


def half_precision(device: torch.device) -> torch.dtype | None:
    """The 16-bit type that the device computes in natively. Emulating one is slower than none."""
    if device.type == "cuda":
        native = torch.cuda.is_bf16_supported(including_emulation=False)
        return torch.bfloat16 if native else torch.float16
    return torch.bfloat16 if torch.cpu.get_capabilities().get("avx512_bf16") else None
