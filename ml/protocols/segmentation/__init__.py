"""SegTongue against four stock networks, at outlining the tongue."""

from ml.answers import Kind
from ml.evaluation.folds import Folding
from ml.messages import Message
from ml.protocols.outline import Input, Plan, Protocol, Setting
from ml.recipes.contract import Budget

PAPER = "Tongue Segmentation and Color Classification Using Deep Convolutional Neural Networks"

PROTOCOL = Protocol(
    name="segmentation",
    title=Message("Tongue outlines by SegTongue"),
    about=Message(
        "SegTongue, a ResNet with an atrous pyramid on every stage, is compared with FCN, U-Net, "
        "SegNet and DeepLabV3+."
    ),
    paper=PAPER,
    inputs=(Input("mask", Kind.MASK, Message("the outline of the tongue"), "tongue_mask"),),
    settings=(
        Setting(
            "backbone",
            Message("the ResNet under SegTongue, FCN, U-Net and DeepLabV3+"),
            ("resnet18", "resnet50", "resnet101"),
        ),
    ),
    plans={
        Budget.QUICK: Plan(
            Folding(2),
            300,
            0.7,
            Message(
                "Two folds in place of ten, 128×96 pixels in place of 512×384, at most 80 steps "
                "in place of 100 epochs, and ResNet-18 in place of ResNet-101 unless another "
                "backbone was chosen. So short a schedule favors networks that learn fast."
            ),
        ),
        Budget.STANDARD: Plan(
            Folding(5),
            300,
            100,
            Message(
                "Five folds in place of ten, 256×192 pixels in place of 512×384, 16 epochs in "
                "place of 100, and ResNet-50 in place of ResNet-101 unless another backbone was "
                "chosen."
            ),
            default=Budget.STANDARD,
        ),
        Budget.FULL: Plan(Folding(10), 600, 3000, default=Budget.STANDARD),
    },
    procedure="ml.protocols.segmentation.procedure:Segmentation",
    deep=True,
)
