"""The masks that the protocols about a tongue take."""

from ml.answers import Kind
from ml.messages import Message
from ml.protocols.outline import BOUNDING, Input

TONGUE = Input(BOUNDING, Kind.MASK, Message("the outline of the tongue"), "tongue_mask")
COATING = Input(
    "coating",
    Kind.MASK,
    Message("the coating, where people have corrected it"),
    "coating_mask",
    optional=True,
)
