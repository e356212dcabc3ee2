import pytest
import torch
from safetensors.torch import load_file, save_file

from ml.dataset.manifest import Split, Target
from ml.dataset.read import Dataset
from ml.nn import augment
from ml.nn.backbone import Backbone
from ml.nn.weights import CONVNEXT
from ml.recipes import network_recipe
from ml.recipes.contract import Budget, Task
from ml.recipes.network_recipe import STATE
from ml.recipes.table import load_recipe
from ml.recipes.training import train

pytestmark = pytest.mark.usefixtures("pretrained")


@pytest.fixture
def briefly(drawn, tmp_path, monkeypatch):
    """Train a mask model for two steps, and return its trace and its weights."""
    monkeypatch.setitem(network_recipe.MOST_STEPS, Budget.STANDARD, 2)

    def run(out, **options):
        card = train(drawn(train=2, validation=5), "mask", tmp_path / out, device="cpu", **options)
        return card.trace, load_file(tmp_path / out / STATE)

    return run


def test_a_seed_gives_one_model_and_the_next_goes_on_from_it(briefly, tmp_path):
    trace, first = briefly("first", seed=1)
    _, again = briefly("again", seed=1)
    torch.testing.assert_close(again, first, rtol=0, atol=0)

    later, second = briefly("second", seed=2, earlier=tmp_path / "first")
    torch.testing.assert_close(second, first, rtol=0, atol=0.003)
    assert later.settings["continued_from"] == trace.fingerprint
    assert later.settings["steps"] < trace.settings["steps"]


def test_a_given_backbone_takes_the_place_of_the_public_weights(briefly, tmp_path):
    state = Backbone(CONVNEXT).body.state_dict()
    state["stem.0.bias"] += 1
    save_file(state, tmp_path / "own.safetensors")
    trace, trained = briefly("model", backbone=tmp_path / "own.safetensors")
    assert trace.weights.startswith("own.safetensors sha256:")
    torch.testing.assert_close(
        trained["backbone.body.stem.0.bias"], state["stem.0.bias"], rtol=0, atol=0.003
    )


@pytest.mark.parametrize(
    ("key", "within", "recolored"),
    [("mask", None, True), ("mask", "mask", False), ("boxes", None, False)],
    ids=["tongue", "coating", "spots"],
)
def test_colors_are_changed_only_for_an_outline(drawn, monkeypatch, key, within, recolored):
    calls = []
    monkeypatch.setattr(augment, "recolor", lambda photos: calls.append(1) or photos)
    dataset = Dataset(drawn(train=4))
    target = Target(key, dataset.target(key).kind, within=within)
    task = Task(target, dataset.examples(target, Split.TRAIN))
    recipe = load_recipe(target.kind, None)
    network, lessons = recipe.build(task, recipe.plan(task))
    for index, example in enumerate(task.train):
        lessons.add(index, example)
    for step in range(2):
        assert lessons.loss(network, step, 2).isfinite()
    assert bool(calls) == recolored
