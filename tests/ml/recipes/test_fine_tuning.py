from contextlib import nullcontext
from dataclasses import replace
from types import SimpleNamespace

import pytest
import torch
from safetensors.torch import load_file, save_file

from ml.answers import Kind
from ml.dataset.manifest import Split, Target
from ml.dataset.read import Dataset
from ml.evaluation.scores import Scores
from ml.nn import augment, export
from ml.nn.backbone import Backbone
from ml.nn.weights import CONVNEXT
from ml.recipes import network_recipe, segtongue
from ml.recipes.contract import Budget, Task
from ml.recipes.model import Model
from ml.recipes.network_recipe import STATE
from ml.recipes.table import load_recipe
from ml.recipes.training import train
from tests.ml.protocols.tiny_networks import use_tiny_networks

pytestmark = pytest.mark.usefixtures("pretrained")


@pytest.fixture
def briefly(drawn, tmp_path, monkeypatch):
    """Train a mask model for two steps, and return its trace and its weights."""
    monkeypatch.setitem(network_recipe.MOST_STEPS, Budget.STANDARD, 2)
    # Exporting takes longer than the training, and the contract tests cover it.
    monkeypatch.setattr(export, "to_onnx", lambda *arguments, **options: b"")
    monkeypatch.setattr(network_recipe, "Network", lambda onnx: SimpleNamespace(onnx=onnx))
    monkeypatch.setattr(Model, "score", lambda *arguments: Scores("dice", {}, {}))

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


def test_a_model_whose_layers_had_other_names_is_not_started_from(briefly, tmp_path, progress):
    trace, state = briefly("first")
    state["backbone.body.old_name"] = state.pop("backbone.body.stem.0.bias")
    save_file(state, tmp_path / "first" / STATE)
    later, _ = briefly("second", earlier=tmp_path / "first", progress=progress)
    assert later.settings == trace.settings
    assert any("starts afresh" in line for line in progress.lines)


def test_segtongue_goes_on_only_from_a_model_with_the_same_resnet(briefly, tmp_path, monkeypatch):
    use_tiny_networks(monkeypatch, tmp_path / "weights")
    for budget, effort in segtongue.EFFORT.items():
        monkeypatch.setitem(segtongue.EFFORT, budget, replace(effort, most_steps=1))
    briefly("first", recipe="segtongue", budget=Budget.QUICK)
    for budget, continued in ((Budget.QUICK, True), (Budget.STANDARD, False)):
        trace, _ = briefly(budget, recipe="segtongue", budget=budget, earlier=tmp_path / "first")
        assert ("continued_from" in trace.settings) == continued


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
    losses = first_losses(drawn(train=4), Target(key, Kind(key), within=within), "cpu")
    assert losses.isfinite().all()
    assert bool(calls) == recolored


@pytest.mark.parametrize("key", ["mask", "boxes"])
def test_a_training_step_stays_on_its_device(drawn, monkeypatch, key):
    """Meta tensors stand in for a card: they refuse to mix with the host's, or to be read."""
    monkeypatch.setattr(torch.cuda, "mem_get_info", lambda device: (2**33, 2**33))
    monkeypatch.setattr(torch, "autocast", lambda *arguments, **options: nullcontext())
    assert first_losses(drawn(train=4), Target(key, Kind(key)), "meta").is_meta


def first_losses(folder, target, device):
    task = Task(target, Dataset(folder).examples(target, Split.TRAIN), device=device)
    recipe = load_recipe(target.kind, None)
    network, lessons = recipe.build(task, recipe.plan(task))
    for index, example in enumerate(task.train):
        lessons.add(index, example)
    return torch.stack([lessons.loss(network.to(device), step, 2) for step in range(2)])
