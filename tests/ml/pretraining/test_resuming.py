import json

import pytest
import torch
from safetensors import safe_open
from safetensors.torch import load_file

from ml.dataset.manifest import Split
from ml.dataset.read import Dataset
from ml.messages import Refusal
from ml.pretraining.plan import Plan
from ml.pretraining.training import pretrain
from ml.recipes.card import Trace
from ml.resuming import resumable
from tests.ml.nn.keepers import FolderKeeper, Killed

PLAN = Plan("quick", side=64, steps=15, batch=2)


@pytest.fixture(scope="module")
def run(drawn, untrained, tmp_path_factory):
    samples = Dataset(drawn(train=6)).samples(Split.TRAIN)

    def run(plan=PLAN, **options):
        out = tmp_path_factory.mktemp("run") / "backbone.safetensors"
        options |= {"fingerprint": "ab12", "start": untrained, "device": "cpu"}
        return out, pretrain(samples, plan, out, **options)[1]

    return run


@pytest.fixture(scope="module")
def unbroken(run):
    return run()


def test_a_resumed_run_gives_the_very_weights_of_an_unbroken_one(run, unbroken, tmp_path, progress):
    with pytest.raises(Killed), resumable(FolderKeeper(tmp_path, killed_after=10)):
        run()
    with resumable(FolderKeeper(tmp_path)):
        file, curve = run(progress=progress)
    assert progress.lines == ["Going on from the last checkpoint."]
    assert [share for share in progress.shares if share > 0.1] == [1]
    assert curve == unbroken[1]
    torch.testing.assert_close(load_file(file), load_file(unbroken[0]), rtol=0, atol=0)


def test_the_file_carries_its_trace(unbroken):
    with safe_open(unbroken[0], "pt") as file:
        stored = json.loads(file.metadata()["trace"])
    trace = Trace.from_json(stored)
    assert (trace.fingerprint, trace.seed, trace.settings["steps"]) == ("ab12", 0, 15)
    assert trace.weights.startswith("random.safetensors sha256:")
    assert trace.versions["torch"]
    assert trace.device.startswith("cpu")
    with pytest.raises(Refusal, match="newer Glossa"):
        Trace.from_json(stored | {"format": stored["format"] + 1})
