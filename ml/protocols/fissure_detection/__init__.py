"""The fissured region of a tongue, found by SSD300."""

from ml.answers import Kind
from ml.evaluation.folds import Folding
from ml.messages import Message
from ml.protocols.outline import Input, Plan, Protocol
from ml.protocols.tongue_inputs import TONGUE
from ml.recipes.contract import Budget

PAPER = "Classification of fissured tongue images using deep neural networks"
SPLIT = Folding(share=0.3)
BOXES = Input("boxes", Kind.BOXES, Message("a box around the fissured region"), "fissures")

DETECTOR_CUTS = {
    Budget.QUICK: Message(
        "SSD sees 192 pixels in place of 300, keeps its layers up to conv4_3 frozen, and takes at "
        "most 600 steps of 8 photos in place of 50,000 of 50."
    ),
    Budget.STANDARD: Message(
        "SSD keeps its layers up to conv4_3 frozen, and takes at most 2,000 steps of 8 photos in "
        "place of 50,000 of 50."
    ),
}

PROTOCOL = Protocol(
    name="fissure-detection",
    title=Message("Fissure detection by SSD300"),
    about=Message(
        "SSD300 on VGG-16 finds the fissured region on the masked tongue. It is scored by "
        "precision, recall and average precision."
    ),
    paper=PAPER,
    inputs=(BOXES, TONGUE),
    plans={
        Budget.QUICK: Plan(SPLIT, 250, 0.4, DETECTOR_CUTS[Budget.QUICK]),
        Budget.STANDARD: Plan(SPLIT, 1300, 1.5, DETECTOR_CUTS[Budget.STANDARD], Budget.STANDARD),
        Budget.FULL: Plan(SPLIT, 1_200_000, 5, default=Budget.STANDARD),
    },
    procedure="ml.protocols.fissure_detection.procedure:FissureDetection",
    deep=True,
)
