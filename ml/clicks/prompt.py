"""What a person points at. Coordinates are pixels of the upright photo."""

from dataclasses import dataclass

from ml.answers import Box, Mask


@dataclass(frozen=True, slots=True)
class Click:
    x: float
    y: float
    inside: bool


@dataclass(frozen=True, slots=True)
class Prompt:
    """A box alone starts a mask. The last click changes `mask`; all before it is context.

    `mask` is what the person sees, whoever made it, and is blank before the first step.
    """

    mask: Mask
    box: Box | None = None
    clicks: tuple[Click, ...] = ()
