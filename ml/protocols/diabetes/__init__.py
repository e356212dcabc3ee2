"""Diabetes from the tongue's body and coating, by an SVM that a genetic search tunes."""

from ml.answers import Kind
from ml.evaluation.folds import Folding
from ml.messages import Message
from ml.protocols.outline import Input, Plan, Protocol, Role
from ml.protocols.tongue_inputs import COATING, TONGUE
from ml.recipes.contract import Budget

SPLIT = Folding(share=0.2)

PROTOCOL = Protocol(
    name="diabetes",
    title=Message("Diabetes by a genetic SVM"),
    about=Message(
        "Color and texture of body and coating, with sex, age and BMI, go into an SVM that a "
        "genetic search tunes. It is compared with kNN, naive Bayes, a neural network, and "
        "sex, age and BMI alone."
    ),
    paper="Diagnostic Method of Diabetes Based on Support Vector Machine and Tongue Images",
    inputs=(
        Input(
            "target",
            Kind.CHOICE,
            Message("a diagnosis or a choice with two values"),
            "diabetes",
            attribute=True,
        ),
        TONGUE,
        COATING,
    ),
    roles=(
        Role("negative", Message("the value of those without the condition"), "no"),
        Role("positive", Message("the value of those with the condition"), "yes"),
    ),
    plans={
        Budget.QUICK: Plan(
            SPLIT,
            15,
            0.07,
            Message(
                "The genetic search has 10 members, 8 generations and three folds, in place of "
                "20, 100 and ten."
            ),
        ),
        Budget.STANDARD: Plan(
            SPLIT,
            15,
            0.08,
            Message(
                "The genetic search has 30 generations and five folds, in place of 100 and ten."
            ),
        ),
        Budget.FULL: Plan(SPLIT, 15, 0.13),
    },
    procedure="ml.protocols.diabetes.procedure:Diabetes",
)
