"""Reading photos into the pictures that the paper's networks see."""

from collections.abc import Sequence

from ml.answers import Box
from ml.dataset.samples import Sample
from ml.nn.letterbox import Letterbox
from ml.nn.views import Pictures
from ml.nn.windows import Window
from ml.progress import Progress, reading


def read_tongues(
    samples: Sequence[Sample],
    side: int,
    device: str,
    progress: Progress,
    parts: Sequence[Box | None] | None = None,
) -> tuple[Pictures, list[Window]]:
    """Each masked tongue or, given `parts`, that part of it; and where each lies in its photo."""
    pictures, regions = Pictures(len(samples), side, device), []
    for index, sample in reading(samples, progress):
        tongue = Letterbox.of(sample).part(parts[index] if parts else None)
        pictures[index] = tongue.picture(side)
        regions.append(tongue.region)
    return pictures, regions
