"""Tongue color in two stages, from k-means identifiers."""

from ml.answers import Kind
from ml.evaluation.folds import Folding
from ml.messages import Message
from ml.protocols.outline import Input, Plan, Protocol, Role
from ml.protocols.tongue_inputs import COATING, TONGUE
from ml.recipes.contract import Budget

PROTOCOL = Protocol(
    name="color-kmeans",
    title=Message("Tongue color by k-means and SVM"),
    about=Message(
        "An SVM on two k-means clusters finds deep red tongues, and a rule on lightness tells "
        "red from light red. It is compared with SVMs and a neural network on raw pixels."
    ),
    paper=(
        "A Fast SVM-Based Tongue's Colour Classification Aided by k-Means Clustering Identifiers "
        "and Colour Attributes as Computer-Assisted Tool for Tongue Diagnosis"
    ),
    inputs=(
        Input("target", Kind.CHOICE, Message("the color of the tongue's body"), "body_color"),
        TONGUE,
        COATING,
    ),
    roles=(
        Role("light_red", Message("the lightest of the three colors"), "light_red"),
        Role("red", Message("the middle one of the three colors"), "red"),
        Role("deep_red", Message("the darkest of the three colors"), "dark_red"),
    ),
    plans={
        Budget.QUICK: Plan(Folding(3), 15, 0.06, Message("Three folds in place of ten.")),
        Budget.STANDARD: Plan(Folding(5), 15, 0.07, Message("Five folds in place of ten.")),
        Budget.FULL: Plan(
            Folding(10),
            15,
            0.085,
            Message("The paper gives no split, so ten folds are Glossa's choice."),
        ),
    },
    procedure="ml.protocols.color_kmeans.procedure:ColorKmeans",
    fewest_patients=3,
)
