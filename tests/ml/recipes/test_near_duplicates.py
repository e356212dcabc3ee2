import numpy as np

from ml.answers import Choice, Kind
from ml.dataset.manifest import Target
from ml.dataset.samples import Example, Sample
from ml.recipes.color_and_texture import ColorAndTexture
from ml.recipes.contract import Task


def test_a_near_duplicate_under_another_patient_does_not_vouch_for_its_twin():
    """Labels are random, so a judge can only be right by remembering the twin."""
    random = np.random.default_rng(0)
    looks = random.normal(size=(40, 50)).repeat(2, axis=0)
    labels = random.choice(["a", "b"], 40).repeat(2).tolist()
    examples = [
        Example(Sample(str(row), bytes, str(row), group=f"g{row // 2}"), Choice(label))
        for row, label in enumerate(labels)
    ]
    task = Task(Target("q", Kind.CHOICE, ("a", "b")), examples)
    model = ColorAndTexture.from_descriptions(task, [{"overall": row} for row in looks], None, {})
    assert model.committee.probabilities({"overall": looks}).max() < 0.9
