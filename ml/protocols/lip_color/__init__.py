"""Lip color from 84 measures, with three ways to select among them and five classifiers."""

from ml.answers import Kind
from ml.evaluation.folds import Folding
from ml.messages import Message
from ml.protocols.outline import BOUNDING, Input, Plan, Protocol
from ml.recipes.contract import Budget

PROTOCOL = Protocol(
    name="lip-color",
    title=Message("Lip color by feature selection and SVM"),
    about=Message(
        "SVM-RFE, mRMR and information gain each select among 84 measures of color, texture and "
        "shape, for two SVMs, MAPLSC, naive Bayes and kNN."
    ),
    paper=(
        "Computer-assisted lip diagnosis on traditional Chinese medicine using multi-class "
        "support vector machines"
    ),
    inputs=(
        Input("target", Kind.CHOICE, Message("the color of the lips"), "lip_color"),
        Input(BOUNDING, Kind.MASK, Message("the outline of the lips"), "lip_mask", optional=True),
    ),
    plans={
        Budget.QUICK: Plan(
            Folding(3, repeats=2), 15, 0.08, Message("Three folds twice, in place of ten 50 times.")
        ),
        Budget.STANDARD: Plan(
            Folding(5, repeats=10),
            20,
            0.19,
            Message("Five folds ten times, in place of ten 50 times."),
        ),
        Budget.FULL: Plan(Folding(10, repeats=50), 30, 1.3),
    },
    procedure="ml.protocols.lip_color.procedure:LipColor",
    fewest_patients=3,
)
