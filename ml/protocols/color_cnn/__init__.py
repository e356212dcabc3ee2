"""Tongue color by four stock networks, with and without masking and center loss."""

from ml.answers import Kind
from ml.evaluation.folds import Folding
from ml.messages import Message
from ml.protocols.outline import Input, Plan, Protocol
from ml.protocols.segmentation import PAPER
from ml.protocols.tongue_inputs import TONGUE
from ml.recipes.contract import Budget

PROTOCOL = Protocol(
    name="color-cnn",
    title=Message("Tongue color with center loss"),
    about=Message(
        "AlexNet, VGG-16, ResNet-18 and DenseNet-121 learn with and without masking and center "
        "loss. Softmax, an SVM and a random forest answer from their features."
    ),
    paper=PAPER,
    inputs=(
        Input("target", Kind.CHOICE, Message("the color of the tongue's body"), "body_color"),
        TONGUE,
    ),
    plans={
        Budget.QUICK: Plan(
            Folding(3),
            220,
            0.6,
            Message(
                "Three folds in place of ten, 112 pixels in place of 224, and 15 epochs in place "
                "of 100. The convolutions are frozen, and only the dense layers learn."
            ),
        ),
        Budget.STANDARD: Plan(
            Folding(5),
            200,
            4,
            Message(
                "Five folds in place of ten, and 30 epochs in place of 100. The convolutions are "
                "frozen, and only the dense layers learn."
            ),
            default=Budget.STANDARD,
        ),
        Budget.FULL: Plan(Folding(10), 600, 6000, default=Budget.FULL),
    },
    procedure="ml.protocols.color_cnn.procedure:ColorCnn",
    fewest_patients=5,
    deep=True,
)
