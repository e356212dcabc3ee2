"""What the classical recipes do beyond the contract."""

from dataclasses import replace

import pytest

from ml.answers import Choice, Kind, Mask
from ml.dataset.manifest import Target
from ml.dataset.samples import Example, Sample
from ml.imaging.synthetic import BODY_COLORS, draw_tongue
from ml.messages import Refusal
from ml.recipes.contract import Budget, Task
from ml.recipes.genetic_svm import GeneticSvmRecipe
from ml.recipes.lip_svm import LipSvm
from ml.recipes.two_stage_color import TwoStageColor

DIABETES = Target("diabetes", Kind.CHOICE, ("no", "yes"), within="mask")


@pytest.fixture(scope="module")
def tongues(png):
    def example(seed):
        tongue = draw_tongue(seed, 200, 150)
        content = png(tongue.pixels)
        sample = Sample(str(seed), lambda: content, str(seed), Mask.from_array(tongue.mask))
        return Example(sample, Choice(tongue.body_color))

    return [example(seed) for seed in range(40)]


def test_the_genetic_svm_learns_an_attribute_from_attributes(tongues, progress, tmp_path):
    def patient(sample, ill):
        return replace(sample, attributes={"bmi": 32.0 if ill else 21.0, "glucose": 4.0 + 5 * ill})

    examples = [
        Example(patient(each.sample, ill), Choice(DIABETES.options[ill]))
        for each in tongues[:12]
        for ill in (0, 1)
    ]
    fitted = GeneticSvmRecipe.fit(Task(DIABETES, examples, budget=Budget.QUICK, progress=progress))
    fitted.save(tmp_path)
    model = GeneticSvmRecipe.load(tmp_path, DIABETES, fitted.settings, "cpu")
    assert list(model.settings["attributes"]) == ["bmi"]
    assert "no patient has a value for them: sex, age" in progress.lines[0]

    photo = tongues[3].sample
    well, ill, unknown = model.predict([patient(photo, 0), patient(photo, 1), photo])
    assert (well.answer, ill.answer) == (Choice("no"), Choice("yes"))
    assert ill.confidence > 0.5
    assert unknown.confidence == 0


def test_options_of_other_names_become_the_two_reds_by_their_lightness(tongues):
    names = {"red": "first", "dark_red": "second", "light_red": "third"}
    examples = [
        replace(each, label=Choice(names[each.label.option]))
        for each in tongues
        if each.label.option in names
    ]
    model = TwoStageColor.fit(Task(Target("color", Kind.CHOICE, tuple(names.values())), examples))
    assert model.settings["second_stage"]["reds"] == {"red": 0, "light_red": 2, "count": 3}
    answers = model.predict([each.sample for each in examples])
    assert [each.answer for each in answers] == [each.label for each in examples]


@pytest.mark.parametrize(
    ("recipe", "ill", "cause"),
    [(LipSvm, 2, "need 3 patients each"), (TwoStageColor, 4, "needs labels of three colors")],
)
def test_too_little_to_learn_from_is_refused(tongues, recipe, ill, cause):
    examples = [
        Example(each.sample, Choice("yes" if number < ill else "no"))
        for number, each in enumerate(tongues[:8])
    ]
    with pytest.raises(Refusal, match=cause):
        recipe.fit(Task(DIABETES, examples))


def test_a_photo_that_cannot_be_measured_is_named_with_the_reason(tongues, progress):
    empty = replace(tongues[0].sample, within=Mask(200, 150, (200 * 150,)))
    examples = [Example(empty, tongues[0].label), *tongues[1:16]]
    target = Target("color", Kind.CHOICE, tuple(BODY_COLORS), within="mask")
    model = TwoStageColor.fit(Task(target, examples, progress=progress))
    assert progress.lines[0].startswith("Photo 0 is left out. The mask is empty")
    assert sum(count for _, count in model.settings["labels"]) == 15
