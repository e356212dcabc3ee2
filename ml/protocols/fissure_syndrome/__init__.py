"""A syndrome from the whole tongue and its fissured region together."""

from dataclasses import replace

from ml.answers import Kind
from ml.messages import Message
from ml.protocols.fissure_detection import BOXES, DETECTOR_CUTS, PAPER, SPLIT
from ml.protocols.outline import Input, Plan, Protocol
from ml.protocols.tongue_inputs import TONGUE
from ml.recipes.contract import Budget

PROTOCOL = Protocol(
    name="fissure-syndrome",
    title=Message("Syndromes from fissured tongues"),
    about=Message(
        "TongueNet, ResNet-18 and InceptionV3 each classify the whole tongue (G) and the fissured "
        "region that SSD300 finds (L). TongueNet's G and L features are joined, for boosted trees, "
        "an SVM and a small network."
    ),
    paper=PAPER,
    inputs=(
        Input("target", Kind.CHOICE, Message("the syndrome"), "syndrome", attribute=True),
        TONGUE,
        replace(BOXES, sparse=True),
    ),
    plans={
        Budget.QUICK: Plan(
            SPLIT,
            330,
            0.3,
            Message(
                "The classifiers see 128 pixels in place of 300. TongueNet trains for 60 epochs in "
                "place of 500, on a grid of 2 settings. ResNet-18 and InceptionV3 train only their "
                "last stage, for 10 epochs. {detector}",
                detector=DETECTOR_CUTS[Budget.QUICK],
            ),
        ),
        Budget.STANDARD: Plan(
            SPLIT,
            1200,
            5,
            Message(
                "The classifiers see 192 pixels in place of 300. TongueNet trains for 150 epochs "
                "in place of 500, on a grid of 4 settings. ResNet-18 and InceptionV3 train only "
                "their last stage, for 20 epochs. {detector}",
                detector=DETECTOR_CUTS[Budget.STANDARD],
            ),
            Budget.STANDARD,
        ),
        Budget.FULL: Plan(SPLIT, 1_200_000, 250, default=Budget.STANDARD),
    },
    procedure="ml.protocols.fissure_syndrome.procedure:FissureSyndrome",
    fewest_patients=6,
    deep=True,
)
