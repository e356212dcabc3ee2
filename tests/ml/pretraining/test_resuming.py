import json
from dataclasses import replace

import pytest
import torch
from safetensors import safe_open
from safetensors.torch import load_file

from ml.dataset.manifest import Split
from ml.dataset.read import Dataset
from ml.pretraining.checkpoints import Keeper
from ml.pretraining.plan import Plan
from ml.pretraining.training import pretrain

PLAN = Plan("quick", side=64, steps=15, batch=2)


class Killed(Exception):
    pass


def die(file):
    raise Killed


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


@pytest.fixture
def checkpoint(run, tmp_path, monkeypatch):
    """What a run leaves that is killed after ten steps."""
    monkeypatch.setattr("ml.pretraining.checkpoints.SECONDS_BETWEEN", 0)
    with pytest.raises(Killed):
        run(keeper=Keeper(tmp_path / "checkpoint.safetensors", die))
    return tmp_path / "checkpoint.safetensors"


def test_a_resumed_run_gives_the_very_weights_of_an_unbroken_one(
    run, unbroken, checkpoint, progress
):
    file, curve = run(keeper=Keeper(checkpoint), progress=progress)
    assert progress.lines == ["Going on from the last checkpoint."]
    assert [share for share in progress.shares if share > 0.1] == [1]
    assert curve == unbroken[1]
    torch.testing.assert_close(load_file(file), load_file(unbroken[0]), rtol=0, atol=0)


def test_the_checkpoint_of_another_run_is_not_used(run, checkpoint, progress):
    run(replace(PLAN, steps=1), keeper=Keeper(checkpoint), progress=progress)
    assert "starts over" in progress.lines[0]


def test_a_checkpoint_that_is_cut_short_is_not_used(run, unbroken, checkpoint, progress):
    checkpoint.write_bytes(checkpoint.read_bytes()[:-100])
    _, curve = run(keeper=Keeper(checkpoint), progress=progress)
    assert "starts over" in progress.lines[0]
    assert curve == unbroken[1]


def test_the_file_carries_its_trace(unbroken):
    with safe_open(unbroken[0], "pt") as file:
        trace = json.loads(file.metadata()["trace"])
    assert (trace["fingerprint"], trace["seed"], trace["settings"]["steps"]) == ("ab12", 0, 15)
    assert trace["weights"].startswith("random.safetensors sha256:")
    assert trace["versions"]["torch"]
    assert trace["device"].startswith("cpu")
