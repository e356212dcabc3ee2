"""The learner that suits a question."""

from collections.abc import Iterable, Sequence

from ml.answers import Boxes, Choice, Kind, Mask
from ml.dataset.manifest import Target
from ml.dataset.samples import Label
from ml.selection.choices import ChoiceLearner
from ml.selection.drawings import DrawingLearner
from ml.selection.learner import Evidence, Learner


def stand_in(
    target: Target, evidence: Evidence, labels: Iterable[Label], patients: Sequence[str]
) -> Learner:
    """`evidence` is from `describe` for a choice, and from `describe_patches` for a drawing."""
    if target.kind is Kind.CHOICE:
        options = [label.option for label in labels if isinstance(label, Choice)]
        return ChoiceLearner(target, evidence, options, patients)
    drawings = [label for label in labels if isinstance(label, Mask | Boxes)]
    return DrawingLearner(evidence, drawings, patients)
