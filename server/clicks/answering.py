"""Answering a box or a click in the web process, where no queue stands before it."""

from functools import cache
from typing import TYPE_CHECKING

from ml.answers import Mask
from ml.clicks.embedding import FORMAT
from ml.clicks.prompt import Prompt
from ml.messages import Refusal
from server.clicks.embeddings import has_decoder
from server.clicks.models import Embedding, PromptDecoder
from server.clicks.sights import Sight
from server.labeling.checks import check_answer
from server.labeling.conflicts import Conflict

if TYPE_CHECKING:
    from ml.clicks.decoder import Decoder


def answer(sight: Sight, prompt: Prompt) -> Mask:
    from ml.clicks.masking import mask_for  # Slow to import, and many servers never need it.

    _check(sight, prompt)
    embedding = Embedding.objects.filter(scene__in=sight.scene).first()
    if embedding is None or not has_decoder():
        raise Conflict("This photo is not ready for click to mask. Ask for its embedding first.")
    mask = mask_for(_decoder(), bytes(embedding.content), prompt)
    if sight.within is None:
        return mask
    # The blank is flat gray, on which the network's border is a guess. Brush strokes there stay.
    return Mask.from_array(mask.to_array() & (sight.within.to_array() | prompt.mask.to_array()))


def _check(sight: Sight, prompt: Prompt) -> None:
    photo, box = sight.photo, prompt.box
    check_answer(sight.question, photo, prompt.mask)
    points = [(click.x, click.y) for click in prompt.clicks]
    if box and box.width >= 1 and box.height >= 1:
        points += [(box.x, box.y), (box.x + box.width, box.y + box.height)]
    elif box or not points:
        raise Refusal("Give a box that is at least one pixel wide and high, or a click.")
    if not all(0 <= x <= photo.width and 0 <= y <= photo.height for x, y in points):
        raise Refusal(
            "The box or a click lies off the photo, which is {size} pixels.",
            size=f"{photo.width}×{photo.height}",
        )


@cache
def _decoder() -> "Decoder":
    from ml.clicks.decoder import Decoder

    return Decoder(bytes(PromptDecoder.objects.get(format=FORMAT).onnx))
