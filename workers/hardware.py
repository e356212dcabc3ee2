"""What a worker has to work with.

Only PyTorch knows whether it can use a graphics card. It is asked in a process of its own,
`python -m workers.hardware DEVICE`, so that an idle worker holds no memory on the card.
"""

import json
import logging
import shutil
import subprocess
import sys
from contextlib import suppress
from dataclasses import asdict, dataclass
from pathlib import Path

import psutil

SECONDS_TO_ASK = 120
CONTAINER_LIMIT = Path("/sys/fs/cgroup/memory.max")

logger = logging.getLogger(__name__)


@dataclass(frozen=True, slots=True)
class Device:
    """Named as the columns of `Worker`."""

    device: str = "cpu"
    gpu: str = ""
    gpu_name: str = ""
    gpu_memory: int = 0


@dataclass(frozen=True, slots=True)
class Load:
    """Named as the columns of `Worker`."""

    cores: int
    memory: int
    memory_used: int
    disk_free: int


def find_device(requested: str) -> Device:
    """A card that cannot be used counts as none. Each job's log then says what is wrong with it."""
    if requested == "cpu" or (requested == "auto" and not shutil.which("nvidia-smi")):
        return Device()
    command = [sys.executable, "-P", "-m", "workers.hardware", requested]
    try:
        answer = subprocess.check_output(command, timeout=SECONDS_TO_ASK)
    except subprocess.SubprocessError as error:
        logger.warning("This worker counts as one without a graphics card: %s", error)
        return Device()
    return Device(**json.loads(answer.splitlines()[-1]))


def measure_load(folder: Path) -> Load:
    this, used, memory = psutil.Process(), 0, psutil.virtual_memory().total
    for process in [this, *this.children(recursive=True)]:
        with suppress(psutil.NoSuchProcess):
            used += process.memory_info().rss
    # The file is missing outside a container, and says "max" where there is no limit.
    with suppress(OSError, ValueError):
        memory = min(memory, int(CONTAINER_LIMIT.read_text(encoding="ascii")))
    return Load(psutil.cpu_count() or 1, memory, used, shutil.disk_usage(folder).free)


def _ask_torch(requested: str) -> Device:
    import torch

    from ml.nn.device import choose_device
    from ml.progress import Silent

    if (device := choose_device(requested, Silent())) == "cpu":
        return Device()
    card = torch.cuda.get_device_properties(device)
    return Device(device, str(card.uuid), card.name, card.total_memory)


if __name__ == "__main__":
    print(json.dumps(asdict(_ask_torch(sys.argv[1]))))
