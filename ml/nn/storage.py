"""Room for a whole study's pictures or features."""

import math
import tempfile

import numpy as np
import torch
from torch import Tensor

MOST_BYTES_IN_MEMORY = 2**29


def allocate(shape: tuple[int, ...], dtype: torch.dtype, device: str) -> Tensor:
    """On the graphics card where it fits, else in memory, else in a file."""
    needed = math.prod(shape) * dtype.itemsize
    if device != "cpu" and needed < torch.cuda.mem_get_info(device)[0] / 4:
        return torch.empty(shape, dtype=dtype, device=device)
    if needed < MOST_BYTES_IN_MEMORY:
        return torch.empty(shape, dtype=dtype)
    # The system pages a large study in and out, and the file goes with the process.
    with tempfile.TemporaryFile() as file:
        mapped = np.memmap(file, np.uint8, "w+", shape=(needed,))
    return torch.from_numpy(mapped).view(dtype).view(shape)
