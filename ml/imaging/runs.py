"""Work on a mask's run lengths, which costs as much as its border and not as its photo's area."""

import numpy as np
from numpy.typing import NDArray

from ml.answers import Mask


def transposed(mask: Mask) -> Mask:
    """The mask with rows for columns, so its runs go down the photo."""
    width, height = mask.width, mask.height
    edges = np.cumsum(mask.runs)[: len(mask.runs) // 2 * 2]
    # The stretches in which a pixel differs from the one above it, down to one row past the last.
    starts, stops = np.setxor1d(edges, edges + width, assume_unique=True).reshape(-1, 2).T
    lengths = stops - starts
    changed = np.arange(lengths.sum()) + np.repeat(stops - lengths.cumsum(), lengths)
    y, x = np.divmod(changed, width)
    # A region that ends at the foot of one column and starts at the top of the next goes on.
    places, times = np.unique(x * height + y, return_counts=True)
    changes = places[(times == 1) & (places < width * height)]
    return Mask(height, width, tuple(np.diff(changes, prepend=0, append=width * height).tolist()))


def sampled(mask: Mask, step: int) -> NDArray[np.bool_]:
    """As `mask.to_array()[::step, ::step]`."""
    rows, columns = -(-mask.height // step), -(-mask.width // step)
    y, x = np.divmod(np.cumsum(mask.runs), mask.width)
    # How many of the sampled pixels come before each run's end. Negating rounds a division up.
    ends = -(-y // step) * columns + np.where(y % step, 0, -(-x // step))
    inside = np.arange(len(ends)) % 2 == 1
    return np.repeat(inside, np.diff(ends, prepend=0)).reshape(rows, columns)


def row_span(mask: Mask) -> tuple[int, int]:
    """The first row that has a pixel, and the one after the last. Zeros for an empty mask."""
    if len(mask.runs) < 2:
        return 0, 0
    blank_end = mask.runs[-1] if len(mask.runs) % 2 else 0
    return mask.runs[0] // mask.width, mask.height - blank_end // mask.width
