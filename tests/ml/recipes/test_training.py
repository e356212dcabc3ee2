"""Who is trained on and who is scored, seen through a user's own recipe."""

from importlib.metadata import EntryPoint

import pytest

from ml.answers import Choice, Kind, Mask
from ml.dataset.manifest import Target
from ml.dataset.samples import Prediction
from ml.messages import Refusal
from ml.recipes import table
from ml.recipes.card import Card
from ml.recipes.contract import Budget, Recipe
from ml.recipes.model import Model
from ml.recipes.training import train

EVERYWHERE = Mask(200, 150, (0, 200 * 150))


class Constant(Recipe):
    settings = {"weights": "none", "depth": 3}
    tasks = []

    def __init__(self, answer):
        self.answer = answer

    @classmethod
    def fit(cls, task):
        cls.tasks.append(task)
        task.progress.advance(1, "Fitted")
        return cls(Choice("red"))

    def predict(self, samples):
        return [Prediction(self.answer, 0.5) for _ in samples]

    def save(self, folder):
        (folder / "answer.txt").write_text(self.answer.option)

    @classmethod
    def load(cls, folder, target, settings, device):
        return cls(Choice((folder / "answer.txt").read_text()))


@pytest.fixture
def run(monkeypatch, tmp_path):
    """Train, and return the card and the task that the recipe was given."""
    point = EntryPoint("choice.constant", f"{__name__}:Constant", "glossa.recipes")
    monkeypatch.setattr(table, "entry_points", lambda group: [point])

    def run(dataset, out="model", **options):
        card = train(dataset, "choice", tmp_path / out, recipe="constant", device="cpu", **options)
        return card, Constant.tasks.pop()

    return run


def splits(examples):
    return [example.sample.patient.split("-")[0] for example in examples]


def test_test_patients_are_scored_and_never_reach_the_recipe(run, drawn):
    card, task = run(drawn(train=4, validation=5, test=6))
    assert splits(task.train) == ["train"] * 4
    assert splits(task.validation) == ["validation"] * 5
    assert (card.validation.headline.n, card.test.headline.n, card.provisional) == (5, 6, False)


def test_under_five_validation_patients_are_trained_on_however_many_photos(run, drawn, progress):
    card, task = run(drawn(train=4, validation=8, test=8, photos_each=2), progress=progress)
    assert splits(task.train) == ["train"] * 4 + ["validation"] * 8
    assert not task.validation
    assert (card.provisional, card.test, card.photos, card.patients) == (True, None, 12, 6)
    assert "provisional" in progress.lines[0]
    assert "not yet scored" in progress.lines[1]


def test_an_observer_sees_each_scored_prediction_once(run, drawn):
    seen = []
    run(drawn(train=3, validation=5, test=6), observe=lambda example, _: seen.append(example))
    assert splits(seen) == ["validation"] * 5 + ["test"] * 6


def test_three_labels_are_trained_on_with_a_warning(run, drawn, progress):
    run(drawn(train=3), progress=progress)
    assert any("only 3 labels" in line for line in progress.lines)
    assert progress.shares == sorted(progress.shares)
    assert progress.shares[-1] == 1


def test_labels_on_test_patients_alone_are_refused(run, drawn):
    with pytest.raises(Refusal, match="No photo outside the test patients"):
        run(drawn(train=0, test=6))


def test_the_card_traces_the_model(run, drawn, tmp_path):
    dataset = drawn(train=3, validation=5)
    card, task = run(dataset, seed=7, budget=Budget.FULL)
    trace = card.trace
    assert (task.seed, task.budget) == (trace.seed, trace.budget) == (7, "full")
    assert (trace.fingerprint, trace.recipe, trace.weights) == (dataset.name, "constant", "none")
    assert trace.settings["depth"] == 3
    assert {"python", "torch", "numpy"} <= trace.versions.keys()
    assert trace.device.startswith("cpu")
    assert Card.read(tmp_path / "model") == card


@pytest.mark.parametrize(("validation", "continues"), [(5, True), (4, False)])
def test_a_provisional_model_is_never_started_from(run, drawn, tmp_path, validation, continues):
    run(drawn(train=3, validation=validation), out="first")
    _, task = run(drawn(train=6, validation=6), earlier=tmp_path / "first")
    assert task.earlier == (tmp_path / "first" if continues else None)


def test_the_mask_model_stands_in_only_where_there_is_no_final_mask(run, drawn):
    dataset = drawn(train=3)
    (dataset / "masks" / "mask" / "1.png").unlink()
    _, task = run(dataset, within=Model(Target("mask", Kind.MASK), Constant(EVERYWHERE)))
    assert [example.sample.within == EVERYWHERE for example in task.train] == [False, True, False]


def test_a_mask_model_that_finds_nothing_costs_no_label(run, drawn):
    dataset = drawn(train=3)
    (dataset / "masks" / "mask" / "1.png").unlink()
    blind = Model(Target("mask", Kind.MASK), Constant(Mask(200, 150, (200 * 150,))))
    _, task = run(dataset, within=blind)
    assert task.train[1].sample.within is None


@pytest.mark.usefixtures("run")
def test_an_installed_recipe_is_listed_after_the_default_of_its_own_kind():
    assert table.choose_recipe(Kind.CHOICE, None) == "color-and-texture"
    assert table.recipe_names(Kind.CHOICE)[-1] == "constant"
    with pytest.raises(Refusal, match='no recipe "constant" for a mask question'):
        table.choose_recipe(Kind.MASK, "constant")
